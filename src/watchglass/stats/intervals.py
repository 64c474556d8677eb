"""The one interval method: the span of a percentile interval and a Clopper-Pearson interval at the effective size."""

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
