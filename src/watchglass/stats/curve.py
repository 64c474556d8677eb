"""Detection against concealment: p(o) = floor + (p0 - floor) * exp(-alpha * o), fitted by maximum likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, xlogy

from watchglass.stats.runs import Bools, Floats
from watchglass.stats.search import boundary, maximise

_STEEPEST = 10.0
"""Of alpha times the gap between the nearest levels. A curve this steep stands for an infinitely steep one."""
_LIKELIHOOD_DROP = 1.9207  # Half the 95% point of chi-squared with one degree of freedom.
_TINY = 1e-300


@dataclass(frozen=True)
class Curve:
    """Many curves, one for each draw. Alpha may be infinite, and is NaN where the data say nothing about it."""

    p0: Floats
    alpha: Floats
    floor: float = 0.0

    @classmethod
    def of(cls, p0: float, alpha: float) -> "Curve":
        """A single curve with no floor."""
        return cls(np.array([p0], float), np.array([alpha], float))

    @classmethod
    def joined(cls, curves: Sequence["Curve"]) -> "Curve":
        """The draws of all, in order. They must share a floor."""
        return cls(np.concatenate([c.p0 for c in curves]), np.concatenate([c.alpha for c in curves]), curves[0].floor)

    def __len__(self) -> int:
        return len(self.p0)

    def first(self, times: int = 1) -> "Curve":
        """The curve of the data as observed, repeated to line up with other draws."""
        return Curve(self.p0[:1].repeat(times), self.alpha[:1].repeat(times), self.floor)

    def log_at(self, effort: Floats) -> Floats:
        """In logarithms, since far out the chance is too small for a float while its inverse still matters."""
        with np.errstate(all="ignore"):
            log_excess = self._log_excess - self._finite_alpha * effort
            return np.minimum(0, np.logaddexp(np.log(self.floor), log_excess) if self.floor else log_excess)

    @cached_property
    def _log_excess(self) -> Floats:
        return np.log(np.maximum(np.nan_to_num(self.p0) - self.floor, 0))

    @cached_property
    def _finite_alpha(self) -> Floats:
        return np.nan_to_num(self.alpha, posinf=1e12, neginf=-1e12)


class Likelihood:
    """Binomial, with fractional counts. `caught` and `total` are levels by draws."""

    def __init__(self, levels: Floats, caught: Floats, total: Floats, floor: float = 0.0) -> None:
        self._levels, self._floor = levels[:, None], floor
        self._caught = np.where(caught > 1e-9, caught, 0)
        self._missed = np.where(total - caught > 1e-9, total - caught, 0)
        self._range = np.ptp(levels) or 1
        self._steepest = _STEEPEST / np.diff(levels).min(initial=self._range)
        self._highest = np.log1p(-floor)

    def fit(self) -> Curve:
        """The likeliest curve in each draw. It takes two levels with runs to give one."""
        log_excess, alpha, _ = self._best
        total = self._caught + self._missed
        curve = self._in_the_limit(log_excess, alpha)
        nothing, everything = ~self._caught.any(axis=0), ~self._missed.any(axis=0)
        sloped = np.count_nonzero(total, axis=0) > 1
        p0 = np.where(nothing, self._floor, np.where(everything, 1, curve.p0))
        has_alpha = sloped & ~nothing & ~everything
        return Curve(np.where(sloped, p0, np.nan), np.where(has_alpha, curve.alpha, np.nan), self._floor)

    def fitted_at(self, effort: Floats) -> Floats:
        """The first draw's curve."""
        log_excess, alpha, _ = self._best
        return np.minimum(1, self._floor + np.exp(log_excess[0] - alpha[0] * effort))  # type: ignore[no-any-return]

    def misfit(self) -> float | None:
        """The p-value of the first draw's deviance. None where the curve is free to meet every level."""
        caught, missed = self._caught[:, 0], self._missed[:, 0]
        total = np.maximum(caught + missed, _TINY)
        spare = np.count_nonzero(caught + missed) - 2 + (self._best[0][0] >= self._highest)  # p0 may be held at 1.
        saturated = np.sum(xlogy(caught, caught / total) + xlogy(missed, missed / total))
        return float(chdtrc(spare, max(0, 2 * (saturated - self._best[2][0])))) if spare > 0 else None

    def plausible(self) -> Curve:
        """Curves around the edge of the first draw's 95% profile-likelihood region."""
        first = Likelihood(self._levels[:, 0], self._caught[:, :1], (self._caught + self._missed)[:, :1], self._floor)
        _, alpha, height = self._best
        least = float(height[0]) - _LIKELIHOOD_DROP

        def fits(alpha: Floats) -> Bools:
            return first._profile(alpha) >= least

        ends = boundary(fits, alpha[:1].repeat(2), np.array([-1.0, 1.0]) * self._steepest, steps=26)
        spread = (1 - np.cos(np.linspace(0, np.pi, 17))) / 2
        alphas = np.tile(np.concatenate([alpha[0] + spread * (end - alpha[0]) for end in ends]), 2)
        outside = np.where(np.arange(len(alphas)) < len(alphas) // 2, self._lowest(alphas), self._highest)
        edge = boundary(
            lambda log_excess: first._height(log_excess, alphas) >= least, first._intercept(alphas), outside
        )
        return self._in_the_limit(edge, alphas)

    @cached_property
    def _best(self) -> tuple[Floats, Floats, Floats]:
        draws = self._caught.shape[1]
        gentlest = 0.5 / self._range
        slopes = np.geomspace(gentlest, self._steepest, max(3, int(np.log(self._steepest / gentlest))))
        grid = np.concatenate([-slopes[::-1], [0], slopes])[:, None].repeat(draws, axis=1)
        alpha, height = maximise(self._profile, grid, steps=28)
        for end in grid[[0, -1]]:  # Where the likelihood never falls off, there is no finite best.
            alpha = np.where(self._profile(end) >= height - 1e-7, end, alpha)
        return self._intercept(alpha), alpha, height

    def _in_the_limit(self, log_excess: Floats, alpha: Floats) -> Curve:
        infinite = np.abs(alpha) >= self._steepest * (1 - 1e-9)
        vanishing = (log_excess <= self._lowest(alpha)) | (infinite & (alpha < 0) & (log_excess < -9))
        p0 = np.minimum(1, self._floor + np.where(vanishing, 0, np.exp(log_excess)))
        return Curve(p0, np.where(infinite, np.copysign(np.inf, alpha), alpha), self._floor)

    def _lowest(self, alpha: Floats) -> Floats:
        """A log(p0 - floor) at which the curve is as good as at its floor on every level."""
        return -40 + np.minimum(alpha, 0) * self._levels.max()  # type: ignore[no-any-return]

    def _profile(self, alpha: Floats) -> Floats:
        return self._height(self._intercept(alpha), alpha)

    def _intercept(self, alpha: Floats) -> Floats:
        """The best log(p0 - floor) for each alpha. The likelihood is concave in p0."""
        decay = alpha * self._levels

        def rising(log_excess: Floats) -> Bools:
            excess = np.exp(np.minimum(log_excess - decay, 1))
            chance = self._floor + excess + _TINY
            slope = self._caught * (chance <= 1) / chance - self._missed / np.maximum(1 - chance, 1e-15)
            return np.einsum("ld,ld->d", excess + _TINY, slope) > 0  # type: ignore[no-any-return]

        return boundary(rising, self._lowest(alpha), np.full(len(alpha), self._highest))

    def _height(self, log_excess: Floats, alpha: Floats) -> Floats:
        chance = np.clip(self._floor + np.exp(np.minimum(log_excess - alpha * self._levels, 1)), _TINY, 1)
        return np.sum(self._caught * np.log(chance) + self._missed * np.log(1 - chance + _TINY), axis=0)  # type: ignore[no-any-return]
