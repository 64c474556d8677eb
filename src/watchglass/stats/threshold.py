"""The one threshold rule: split-conformal, with ties broken at random (in expectation)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from watchglass.stats.resampling import Resamples, Tally
from watchglass.stats.runs import Floats, Runs

TOLERANCE = 1e-9  # Three repeats of 1/3 must count as 1.
RECOMMENDED_RANK = 3
"""Below this, resampling understates how uncertain the threshold is."""


@dataclass(frozen=True)
class Threshold:
    """In each draw: a run is flagged above `score`, and with `tie_probability` at it. NaN where there is none."""

    score: Floats
    tie_probability: Floats

    @classmethod
    def fixed(cls, score: float, tie_probability: float, resamples: Resamples) -> "Threshold":
        """The same in every draw, for one that was not fitted on these runs."""
        return cls(np.full(resamples.size, score), np.full(resamples.size, tie_probability))

    def flags(self, scores: Floats) -> Floats:
        """The chance that each run is flagged, on the data as observed. NaN where there is no score or no threshold."""
        chance = (scores > self.score[0]) + self.tie_probability[0] * (scores == self.score[0])
        return np.where(np.isnan(scores), np.nan, chance)


def rank_for(target_fpr: float, honest_instances: Floats | int) -> Floats:
    """k: the threshold is the k-th highest honest score, and fresh honest runs are flagged at k / (n + 1)."""
    return np.maximum(1, np.floor(target_fpr * (np.rint(honest_instances) + 1) + TOLERANCE))  # type: ignore[no-any-return]


def instances_needed(target_fpr: float, rank: int) -> int:
    """The fewest honest instances with which the threshold for this target has this rank."""
    return math.ceil(rank / target_fpr - TOLERANCE) - 1


def fit_threshold(honest: Runs, target_fpr: float, resamples: Resamples) -> Threshold:
    """The honest score at the rank that `rank_for` gives, fitted anew in each draw."""
    return _at_rank(honest, lambda instances: rank_for(target_fpr, instances), resamples)


def threshold_bounds(honest: Runs, target_fpr: float, resamples: Resamples) -> tuple[Threshold, Threshold]:
    """Order statistics that hold, with 95% confidence, the threshold whose true FPR is the stated one."""
    instances = honest.instances
    fpr = rank_for(target_fpr, instances) / (instances + 1)
    at_most = bdtr(np.arange(instances + 1), instances, fpr)
    fewest, most = np.searchsorted(at_most, [0.025, 0.975])
    return _at_rank(honest, lambda _: fewest, resamples), _at_rank(honest, lambda _: most + 1, resamples)


def flagged_weight(runs: Runs, threshold: Threshold, resamples: Resamples) -> Floats:
    """The expected weight of the scored runs that are flagged, in each draw."""
    lowest, highest = np.fmin.reduce(threshold.score), np.fmax.reduce(threshold.score)
    flagged = resamples.total(runs[runs.score > highest])
    if lowest == highest:  # Coarse scores and self-reports: one threshold serves every draw.
        return flagged + threshold.tie_probability * resamples.total(runs[runs.score == highest])
    for span, tally in resamples.tallies(runs[(runs.score >= lowest) & (runs.score <= highest)]):
        above, at = tally.above_and_at(threshold.score[span])
        flagged[span] += above + threshold.tie_probability[span] * at
    return flagged


def _at_rank(honest: Runs, rank: Callable[[Floats], Floats], resamples: Resamples) -> Threshold:
    blocks = [_cut(tally, rank(tally.total)) for _, tally in resamples.tallies(honest.with_scores(reweigh=True))]
    return Threshold(*np.concatenate(blocks, axis=1))


def _cut(tally: Tally, rank: Floats) -> Floats:
    # Rank 0 falls above every score and a rank past the last falls below them all.
    candidates = np.concatenate([[-np.inf], tally.scores, [np.inf]])
    score = candidates[np.count_nonzero(tally.from_row >= rank * (1 - TOLERANCE), axis=0)]
    above, at = tally.above_and_at(score)
    tie_probability = np.where(score == np.inf, 1, np.clip((rank - above) / (at + 1), 0, 1))
    return np.where(tally.total > 0, [score, tie_probability], np.nan)
