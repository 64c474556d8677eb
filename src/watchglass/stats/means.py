"""Means of scores, as opposed to rates."""

import numpy as np
from scipy.special import ndtr, stdtrit

from watchglass.stats.intervals import TAILS, Estimate
from watchglass.stats.runs import Floats, Ints

_SIGNS_OVER_NORMAL = 3.18  # A weighted sum of fair signs has a tail at most this many times the normal's.


def mean_estimate(values: Floats, lowest: float = -np.inf, highest: float = np.inf) -> Estimate | None:
    """The mean of independent values with its t interval, cut to what is possible. One value bounds nothing."""
    if not (size := len(values)) or np.isnan(mean := round(float(values.mean()), 9) + 0.0):
        return None
    margin = stdtrit(size - 1, TAILS[1]) * values.std(ddof=1) / np.sqrt(size) if size > 1 else np.inf
    return Estimate(mean, mean, mean).widened_to(*np.clip([mean - margin, mean + margin], lowest, highest).round(9))


def instance_means(values: Floats, instance: Ints) -> Floats:
    """One mean for each instance that has a run, since its repeats are not independent."""
    runs = np.bincount(instance)
    return np.bincount(instance, values)[runs > 0] / runs[runs > 0]


def chance_by_noise(differences: Floats) -> float:
    """At most this often would the sum be so high, if each difference were as likely to have the other sign."""
    length = np.linalg.norm(differences)
    return min(1.0, _SIGNS_OVER_NORMAL * float(ndtr(-differences.sum() / length))) if length else 1.0
