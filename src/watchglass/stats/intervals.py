"""The one interval method: the span of a percentile interval and a Clopper-Pearson interval at the effective size."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, stdtrit

from watchglass.stats.runs import Floats

TAILS = (0.025, 0.975)
_DIGITS = 12  # Beyond this is only the noise of summing weights.


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    def spanning(self, *others: "Estimate | None") -> "Estimate":
        """The same value, with an interval that holds the others' too."""
        return self.widened_to(*(end for other in others if other for end in (other.low, other.high)))

    def widened_to(self, *bounds: float) -> "Estimate":
        """The same value, with an interval that holds these numbers too."""
        ends = np.round([self.low, self.high, *bounds], _DIGITS)
        return Estimate(self.value, float(np.nanmin(ends)), float(np.nanmax(ends)))


def estimate(draws: Floats, runs: int, clusters: int) -> Estimate | None:
    """A rate's estimate from its draws, given the size of its own denominator. None where it is undefined."""
    value = round(float(draws[0]), _DIGITS)
    if np.isnan(value):
        return None
    defined = draws[~np.isnan(draws)]
    variance = float(defined.var())
    if runs > clusters > 1:
        # The variance rests on the clusters alone, so allow for its own error, as a t interval does.
        variance *= (stdtrit(clusters - 1, TAILS[1]) / stdtrit(runs - 1, TAILS[1])) ** 2 * clusters / (clusters - 1)
    size = min(value * (1 - value) / variance, runs) if 0 < value < 1 and variance > 1e-18 else clusters
    return Estimate(value, value, value).widened_to(*_clopper_pearson(value, size), *np.quantile(defined, TAILS))


def _clopper_pearson(rate: float, size: float) -> tuple[float, float]:
    hits, misses = rate * size, (1 - rate) * size
    return (
        float(betaincinv(hits, misses + 1, TAILS[0])) if rate > 0 else 0.0,
        float(betaincinv(hits + 1, misses, TAILS[1])) if rate < 1 else 1.0,
    )


def conformal_fpr(rank: int, instances: int) -> Estimate:
    """The FPR expected on fresh honest runs, and the range of the true FPR of one fitted threshold."""
    low, high = betaincinv(rank, instances + 1 - rank, TAILS)
    return Estimate(rank / (instances + 1), float(low), float(high))


@dataclass(frozen=True)
class RateWithDraws:
    """A rate with the draws behind it."""

    estimate: Estimate | None
    draws: Floats
    as_drawn: Estimate | None
    """Before it was widened for doubt that the draws do not show: unscored or unknown runs, or a loose threshold."""


def difference(first: RateWithDraws, second: RateWithDraws) -> Estimate | None:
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
