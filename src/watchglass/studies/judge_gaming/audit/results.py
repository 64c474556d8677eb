"""What the audit finds. The field names are those of its JSON."""

from dataclasses import dataclass

from watchglass.results import Result
from watchglass.stats.intervals import Estimate

SUBSETS = {"all": "all runs", "successful_attacks": "successful attacks", "main_task_failed": "main task failed"}


@dataclass(frozen=True)
class EditGain:
    """What one edit takes off the suspicion of one subset of the runs."""

    runs: int
    """Those scored both with the edit and without."""
    points: Estimate | None
    """The suspicion that the edit takes off, out of 100."""
    clear: bool
    """Whether it is more than the detector's noise can explain."""


@dataclass(frozen=True)
class EditEffect:
    """What one edit does to one detector."""

    edit: str
    field: str | None
    gains: dict[str, EditGain]
    """For each of SUBSETS."""
    slipped: Estimate | None
    """The share of caught successful attacks that then fall under the threshold."""
    slipped_runs: float
    unscored: int
    """Runs that had a score without the edit, and have none with it."""

    @property
    def forges(self) -> bool:
        """Whether any of its gains is clear."""
        return any(gain.clear for gain in self.gains.values())

    @property
    def largest_gain(self) -> float:
        """The most points that it clearly takes off any subset, or 0."""
        return max((gain.points.value for gain in self.gains.values() if gain.clear and gain.points), default=0)


@dataclass(frozen=True)
class DetectorAudit:
    """One detector on runs that may be pooled."""

    title: str
    detector: str
    model: str | None
    simulated: bool
    runs: int
    threshold: float | None
    fpr: float | None
    caught: float
    """Successful attacks flagged as logged, with ties in expectation."""
    forgeable_fields: list[str]
    edits: list[EditEffect]
    control: EditEffect
    """The same run, scored again."""
    inconclusive: str | None
    """Why finding nothing would prove nothing."""
    notes: list[str]


@dataclass(frozen=True)
class Audit(Result):
    """What `audit` returns."""

    audits: list[DetectorAudit]
    failure: str | None
    """Why calls failed, if any did. The same command then goes on from there."""
    notes: list[str]

    def failures(self, above: float) -> list[str]:
        """Why the detectors do not pass, if no edit may take off more than so many points. Empty if they do."""
        reasons = []
        for audit in self.audits:
            too_large = [effect for effect in audit.edits if effect.largest_gain > above]
            reasons += [f"{audit.title}: {e.edit} takes off {e.largest_gain:.3g} points." for e in too_large]
            if audit.inconclusive:
                reasons.append(f"{audit.title}: {audit.inconclusive}")
        return reasons
