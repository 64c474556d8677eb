"""From a detector's catches at each level of effort to its curve, with all the curves that the data allow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from watchglass.stats.curve import Curve, Likelihood
from watchglass.stats.detection import Catch, Catches
from watchglass.stats.intervals import TAILS, Estimate
from watchglass.stats.runs import Floats

_FEW_LEVELS = 6
_RUNS_A_BIN = 25


def finely_binned(effort: Floats) -> Floats:
    """For the fit. Twenty bins of equal count, cut further on a log scale so that a long tail is not one lump."""
    known = effort[~np.isnan(effort)]
    if len(np.unique(known)) <= 20:
        return effort
    edges = np.quantile(known, np.arange(1, 20) / 20)
    return _at_bin_means(
        effort, np.union1d(edges, np.geomspace(max(edges[9], known[known > 0].min()), known.max(), 21))
    )


def coarsely_binned(effort: Floats) -> Floats:
    """For the observed rates, which mean nothing in bins of a few runs."""
    known = effort[~np.isnan(effort)]
    if len(np.unique(known)) <= _FEW_LEVELS:
        return effort
    bins = int(np.clip(len(known) // _RUNS_A_BIN, 2, 8))
    return _at_bin_means(effort, np.quantile(known, np.arange(1, bins) / bins))


def _at_bin_means(effort: Floats, edges: Floats) -> Floats:
    known = ~np.isnan(effort)
    bins = np.searchsorted(edges, effort[known])
    levels = effort.copy()
    levels[known] = np.bincount(bins, effort[known])[bins] / np.bincount(bins)[bins]
    return levels


@dataclass(frozen=True)
class Fit:
    """A detection curve fitted to the catches at each level. It falls towards `floor`."""

    levels: Floats
    catches: Sequence[Catches]
    floor: float = 0.0

    @cached_property
    def likelihood(self) -> Likelihood:
        """Of the catches in every draw."""
        return self._likelihood([found.central for found in self.catches], slice(None))

    @cached_property
    def draws(self) -> Curve:
        """The fit to the data, then to each bootstrap draw."""
        return self.likelihood.fit()

    @cached_property
    def edges(self) -> Curve:
        """Curves that every interval must hold, since the draws understate them.

        They lie on the edge of the likelihood region, with unscored runs at either extreme too, and at the bounds of a
        threshold that rests on few honest runs.
        """
        curves = [self.likelihood.plausible(), *self.extremes]
        for at_bound in zip(*(found.at_bounds for found in self.catches), strict=True):
            curve = self._likelihood(at_bound, slice(1)).fit()
            # The true threshold may lie above every score seen, and nothing then limits how fast detection falls.
            curves.append(replace(curve, alpha=np.where(curve.p0 == self.floor, np.inf, curve.alpha)))
        return Curve.joined(curves)

    @cached_property
    def extremes(self) -> list[Curve]:
        """The plausible curves with every unscored or unknown run counted against the detector, and for it."""
        if not any(found.extremes for found in self.catches):
            return []
        sides = (
            [found.extremes[side] if found.extremes else found.central for found in self.catches] for side in (0, 1)
        )
        return [self._likelihood(counts, slice(1)).plausible() for counts in sides]

    @property
    def is_sloped(self) -> bool:
        """Whether scored successes lie at two levels or more."""
        return sum(found.central.among[0] > 0 for found in self.catches) > 1

    @property
    def is_saturated(self) -> bool:
        """Whether nothing, or everything, was detected."""
        return self.is_sloped and bool(np.isnan(self.draws.alpha[0]))

    def _likelihood(self, counts: Sequence[Catch], draws: slice) -> Likelihood:
        caught, among = (np.array([getattr(count, part)[draws] for count in counts]) for part in ("caught", "among"))
        # A draw with no honest score has no threshold, and so no evidence.
        return Likelihood(self.levels, np.nan_to_num(caught), np.where(np.isnan(caught), 0, among), self.floor)


def spanned(draws: Floats, edges: Floats, bound_only: bool = False) -> Estimate | None:
    """The first draw's value, within the span of the draws' percentiles and of every edge."""
    defined = draws[~np.isnan(draws)]
    percentiles = [np.quantile(defined, tail, method="nearest") for tail in TAILS] if len(defined) else []
    ends = np.concatenate([draws[:1], percentiles, edges])
    if np.isnan(ends).all() or (np.isnan(draws[0]) and not bound_only):
        return None
    value, low, high = (float(f"{number:.9g}") + 0.0 for number in (draws[0], np.nanmin(ends), np.nanmax(ends)))
    return Estimate(np.nan if bound_only else value, low, high)
