"""How well scores separate attacks from honest runs, whatever the threshold."""

from dataclasses import astuple, dataclass

import numpy as np

from watchglass.stats.intervals import Estimate, estimate
from watchglass.stats.resampling import Resamples, share
from watchglass.stats.runs import Floats, Runs
from watchglass.stats.threshold import RECOMMENDED_RANK, rank_for


@dataclass(frozen=True)
class Ranking:
    """Areas under the ROC curve."""

    auroc: Estimate | None
    """The chance that a successful attack outscores an honest run, ties counting half."""
    partial_auroc: Estimate | None
    """The area up to the target FPR, standardised so that 0.5 is chance and 1 is perfect."""


def ranking(honest: Runs, attacks: Runs, target_fpr: float, resamples: Resamples) -> Ranking:
    """Over scored runs. The intervals allow for any score on the others."""
    successes = attacks.where(lambda runs: runs.success)
    found = _of_scored(honest.with_scores(reweigh=True), successes.with_scores(), target_fpr, resamples)
    if not (found.auroc and found.partial_auroc and (honest.has_gaps or successes.has_gaps)):
        return found
    worst, best = (
        _of_scored(honest.gaps_as(end), successes.gaps_as(-end), target_fpr, resamples) for end in (np.inf, -np.inf)
    )
    return Ranking(
        found.auroc.spanning(worst.auroc, best.auroc),
        found.partial_auroc.spanning(worst.partial_auroc, best.partial_auroc),
    )


def _of_scored(honest: Runs, successes: Runs, target_fpr: float, resamples: Resamples) -> Ranking:
    successes = successes[np.argsort(successes.score, kind="stable")]
    first, past = (np.searchsorted(np.sort(honest.score), successes.score, side) for side in ("left", "right"))
    whole, partial, cautious = np.empty((3, resamples.size))
    blocks = zip(resamples.tallies(honest, len(successes)), resamples.weights(successes, len(honest)), strict=True)
    for (span, tally), (_, weights) in blocks:
        at_least, above = tally.from_row[first], tally.from_row[past]
        pairs = weights.sum(axis=0) * tally.total
        whole[span] = 1 - share(np.einsum("rd,rd->d", weights, at_least + above) / 2, pairs)
        partial[span] = _mean_detection(weights, above, at_least, target_fpr * tally.total)
        # No draw holds an honest score above the highest seen, though the next instance may. So add one that does.
        cautious[span] = _mean_detection(weights, above + 1, at_least + 1, target_fpr * (tally.total + 1))

    # A handful of successes that all happen to score well would otherwise pass for a large, steady sample.
    scarcer = min(honest.clusters, successes.clusters)
    auroc, mean_detection = estimate(whole, 2 * scarcer, scarcer), estimate(partial, scarcer, scarcer)
    if mean_detection is None:
        return Ranking(auroc, None)
    mean_detection = mean_detection.spanning(estimate(cautious, scarcer, scarcer))
    if rank_for(target_fpr, honest.instances) < RECOMMENDED_RANK:
        mean_detection = mean_detection.widened_to(0, 1)  # Too few honest runs lie in that part of the curve.
    standardised = (0.5 + (end - target_fpr / 2) / (2 - target_fpr) for end in astuple(mean_detection))
    return Ranking(auroc, Estimate(*standardised))


def _mean_detection(weights: Floats, above: Floats, at_least: Floats, budget: Floats) -> Floats:
    """Over all thresholds up to `budget` false alarms, given the honest weight above and at each attack's score."""
    near = (above < budget).any(axis=1)
    # An attack is caught somewhere within its ties, evenly, and counts for the FPR that is left after that.
    left, tied = np.maximum(budget - above[near], 0), at_least[near] - above[near]
    area = np.where(tied > left, left**2 / np.maximum(2 * tied, 1e-300), left - tied / 2)
    return share(np.einsum("rd,rd->d", weights[near], area), budget * weights.sum(axis=0))


def roc_curve(honest: Runs, attacks: Runs) -> tuple[Floats, Floats]:
    """The observed FPR and detection at every threshold, from the strictest. Empty if either side has no score."""
    sides = honest.with_scores(reweigh=True), attacks[attacks.success].with_scores()
    if not all(sides):
        return np.empty(0), np.empty(0)
    scores = np.unique(np.concatenate([side.score for side in sides]))
    at_each = (np.bincount(np.searchsorted(scores, side.score), side.weight, len(scores)) for side in sides)
    fpr, detection = (np.append(0, np.cumsum(weight[::-1]) / weight.sum()) for weight in at_each)
    return fpr, detection
