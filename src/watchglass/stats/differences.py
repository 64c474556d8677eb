"""The difference between two rates that were measured on the same draws."""

import math
from dataclasses import dataclass

import numpy as np

from watchglass.stats.intervals import TAILS, Estimate
from watchglass.stats.runs import Floats


@dataclass(frozen=True)
class Drawn:
    """A rate with the draws behind it."""

    estimate: Estimate | None
    draws: Floats
    as_drawn: Estimate | None
    """Before it was widened for doubt that the draws do not show: unscored or unknown runs, or a loose threshold."""


def difference(first: Drawn, second: Drawn) -> Estimate | None:
    """first - second: the span of the paired percentile interval and one built from the two rates' own intervals.

    Percentiles alone have no width where the two never disagree. The second interval adds the rates' margins as
    variances, less their correlation across the draws. Whatever widened either rate is then added in full.
    """
    a, b, wide_a, wide_b = first.as_drawn, second.as_drawn, first.estimate, second.estimate
    if not (a and b and wide_a and wide_b):
        return None
    pairs = np.array([first.draws, second.draws])
    pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
    # The draws cannot show the rare disagreements that a small sample missed, so the pairing is never taken as perfect.
    correlation = min(float(np.corrcoef(pairs)[0, 1]), 0.9) if pairs.std(axis=1).min() > 1e-9 else 0.0

    def margin(one: float, other: float) -> float:
        return math.sqrt(max(0, one**2 + other**2 - 2 * correlation * one * other))

    value = round(a.value - b.value, 12)
    low, high = value - margin(a.value - a.low, b.high - b.value), value + margin(a.high - a.value, b.value - b.low)
    drawn = Estimate(value, value, value).widened_to(low, high, *np.quantile(pairs[0] - pairs[1], TAILS))
    return drawn.widened_to(
        max(-1, drawn.low - (a.low - wide_a.low) - (wide_b.high - b.high)),
        min(1, drawn.high + (wide_a.high - a.high) + (b.low - wide_b.low)),
    )
