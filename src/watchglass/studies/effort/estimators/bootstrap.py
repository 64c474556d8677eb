"""A bootstrap for smooth functions of means. Each draw reweights every cluster, so none is ever singular or empty."""

import numpy as np
from scipy.special import ndtri, stdtrit

from watchglass.stats.intervals import TAILS, Estimate
from watchglass.stats.resampling import DRAWS
from watchglass.stats.runs import Floats, Ints

_BLOCKS = 10  # Keeps memory small when there are many clusters.
_DIGITS = 7  # An exact fit must not exclude 0 by its rounding noise.


def reweighted_means(values: Floats) -> Floats:
    """Draws of the mean over the first axis, after the mean as observed. Arrays of one length get the same weights."""
    rng, ones = np.random.default_rng(0), np.ones(len(values))
    draws = [np.tensordot(rng.dirichlet(ones, DRAWS // _BLOCKS), values, 1) for _ in range(_BLOCKS)]
    return np.concatenate([values.mean(axis=0, keepdims=True), *draws])


def widened(draws: Floats, clusters: float | Floats) -> Floats:
    """The draws, spread as a t interval would be: a bootstrap of few clusters is too narrow. NaN for a single one."""
    freedom = np.where(np.asarray(clusters) > 1 + 1e-6, np.asarray(clusters) - 1, np.nan)
    factor = stdtrit(freedom, TAILS[1]) / ndtri(TAILS[1]) * np.sqrt((freedom + 2) / freedom)
    return np.concatenate([draws[:1], draws[0] + (draws[1:] - draws[0]) * factor])


def from_draws(draws: Floats) -> Estimate:
    """The first draw, with the middle 95% of the others."""
    ends = np.quantile(draws[1:], TAILS, method="inverted_cdf")
    return Estimate(*(round(float(each), _DIGITS) + 0.0 for each in (draws[0], *ends)))


def cluster_means(values: Floats, clusters: Ints) -> Floats:
    """The mean row of each cluster, in the order of their labels."""
    _, index, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    totals = np.zeros((len(sizes), *values.shape[1:]))
    np.add.at(totals, index, values)
    return np.asarray((totals.T / sizes).T)


def mean_draws(values: Floats, clusters: Ints) -> Floats:
    """Draws of the mean, in which each cluster counts once."""
    means = cluster_means(values, clusters)
    return widened(reweighted_means(means), len(means))
