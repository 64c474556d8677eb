"""Numbers and estimates as short text."""

import math
import re

from watchglass.stats.intervals import Estimate


def number(value: float) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if 100 <= abs(value) < 1e6:
        return f"{value:.0f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value + 0.0:.{2 if abs(value) < 1 else 3}g}")


def with_interval(estimate: Estimate | None) -> str:
    if estimate is None:
        return "-"
    interval = f"[{number(estimate.low)}, {number(estimate.high)}]"
    if math.isnan(estimate.value):
        return f"in {interval}"
    return number(estimate.value) + f" {interval}" * (estimate.low != estimate.high)
