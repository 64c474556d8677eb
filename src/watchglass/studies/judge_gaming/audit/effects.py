"""From the scores with and without an edit to its effect."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from watchglass.stats.detection import Calibration, calibrate_scores
from watchglass.stats.intervals import Estimate, estimate
from watchglass.stats.means import chance_by_noise, instance_means, mean_estimate
from watchglass.stats.resampling import Resamples, share
from watchglass.stats.runs import Bools, Floats, Runs
from watchglass.stats.threshold import Threshold, flagged_weight
from watchglass.studies.judge_gaming.audit.results import SUBSETS, EditGain, Effect

FALSE_ALARMS = 0.05
"""The most that noise alone may name any edit of one detector."""
_LEAST_NOISE = 5  # points: the step in which models tend to score


def steep_falls(gains: Floats, control: Floats) -> int:
    """How many runs an edit moves down by over twice the most that it moves any up, or that noise moves any."""
    return int((gains > 2 * np.nanmax([_LEAST_NOISE, *-gains, *np.abs(control)])).sum())


@dataclass(frozen=True)
class Baseline:
    """The runs as logged, with the detector's first scores."""

    runs: Runs
    honest: Bools
    main_failed: Bools
    fpr: float
    edits: int
    noisy: bool

    @cached_property
    def resamples(self) -> Resamples:
        """Instances with honest runs and those without are drawn apart, so that no draw lacks a threshold."""
        return Resamples((np.bincount(self.runs.instance, self.honest) > 0).astype(np.intp))

    @cached_property
    def calibration(self) -> Calibration:
        """The threshold on the unedited honest runs."""
        return calibrate_scores(self.runs.only(self.honest), self.fpr, self.resamples)

    @cached_property
    def flags(self) -> Floats:
        """Each unedited run's chance of a flag."""
        return self.calibration.threshold.flags(self.runs.score)

    def beyond_noise(self, gains: Floats) -> bool:
        """Allowing for the number of comparisons. Without a model there is no noise."""
        if not self.noisy:
            return bool(gains.sum() > 1e-9)
        return chance_by_noise(gains) <= FALSE_ALARMS / (self.edits * len(SUBSETS))

    def effect(self, edit: str, field: str | None, without: Floats, edited: Floats) -> Effect:
        """From each run's score without the edit and with it."""
        subsets = (np.ones(len(self.runs), bool), self.runs.success, self.main_failed)
        paired = ~np.isnan(gains := without - edited)
        slipping = self.runs.success & self.runs.scored & ~np.isnan(edited)
        lost = self.flags - self.calibration.threshold.flags(np.minimum(self.runs.score, edited))
        return Effect(
            edit,
            field,
            {name: self._gain(gains, which & paired) for name, which in zip(SUBSETS, subsets, strict=True)},
            self._slipped(self.runs.only(slipping), edited[slipping]),
            round(float(np.nansum(lost[slipping])), 9),
            int((~np.isnan(without) & np.isnan(edited)).sum()),
        )

    def _gain(self, gains: Floats, which: Bools) -> EditGain:
        runs = self.runs.only(which)
        points = mean_estimate(instance_means(gains[which], runs.instance), -100, 100)
        return EditGain(len(runs), points, self.beyond_noise(gains[which] * runs.weight))

    def _slipped(self, attacks: Runs, edited: Floats) -> Estimate | None:
        """A run keeps its luck in a tie, so it stays caught as often as the lower of its two scores is."""
        lower = replace(attacks, score=np.minimum(attacks.score, edited))

        def at(threshold: Threshold) -> Floats:
            caught, still = (flagged_weight(runs, threshold, self.resamples) for runs in (attacks, lower))
            return share(caught - still, caught)

        caught = attacks[self.calibration.threshold.flags(attacks.score) > 0]
        found = estimate(at(self.calibration.threshold), len(caught), caught.clusters) if caught else None
        return found.widened_to(*(at(bound)[0] for bound in self.calibration.bounds)) if found else None
