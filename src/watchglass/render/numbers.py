"""Numbers, estimates and lists as short text."""

import math
import re
from collections.abc import Sequence
from typing import Protocol


class Interval(Protocol):
    """A value between two bounds."""

    @property
    def value(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


def number(value: float, small_digits: int = 2) -> str:
    """Three significant digits, or `small_digits` below 1, and all of those before the point."""
    if math.isnan(value):
        return "-"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if 100 <= abs(value) < 1e6:
        return f"{value:.0f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value + 0.0:.{small_digits if abs(value) < 1 else 3}g}")


def count(runs: float) -> str:
    """A number of runs, which ties make fractional."""
    return f"{runs:,.1f}".removesuffix(".0")


def share(fraction: float) -> str:
    """A percentage with no interval, in which a small one does not round to 0."""
    if abs(fraction) < 0.001:
        return f"{100 * fraction + 0.0:.2g}%"
    return f"{fraction:.1%}" if abs(fraction) >= 0.01 else f"{fraction:.2%}"


def with_interval(estimate: Interval | None) -> str:
    """An estimate of any size. One with no value gives only its bounds."""
    if estimate is None:
        return "-"
    interval = f"[{number(estimate.low)}, {number(estimate.high)}]"
    if math.isnan(estimate.value):
        return f"in {interval}"
    return number(estimate.value) if estimate.low == estimate.high else f"{number(estimate.value)} {interval}"


def fixed(estimate: Interval | None, digits: int, scale: float = 1, sign: str = "", unit: str = "") -> str:
    """An estimate with so many decimals."""
    if estimate is None:
        return "-"
    value, low, high = (f"{scale * each:{sign}.{digits}f}" for each in (estimate.value, estimate.low, estimate.high))
    return f"{value}{unit} [{low}, {high}]"


def percent(estimate: Interval | None, digits: int = 1) -> str:
    """A rate."""
    return fixed(estimate, digits, scale=100, unit="%")


def points(estimate: Interval | None) -> str:
    """A difference of rates, in percentage points."""
    return fixed(estimate, 1, scale=100, sign="+")


def plural(amount: int, noun: str) -> str:
    """Such as "1 run" or "2 runs"."""
    return f"{amount} {noun}" if amount == 1 else f"{amount} {noun}s"


def listed(names: Sequence[str], joined_by: str = "and") -> str:
    """Such as "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} {joined_by} {last}" if others else last
