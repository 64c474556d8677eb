"""What is kept of a run: small enough for a log's summaries, and whole enough to analyse without the arms' file."""

from typing import Self

from watchglass.content import Content
from watchglass.studies.effort.experiment.arms import RepairTrial
from watchglass.studies.effort.experiment.database import Database

TASK, SCORER = "effort", "repairs"
FORMAT = 1


class RepairRecord(Content):
    """What one run spent and fixed, in the order of its trial's ranking."""

    format: int = FORMAT
    trial: RepairTrial
    scans: list[int]
    quality: list[float]
    polish: int
    unspent: int
    score: float
    cut_short: str | None = None
    """Why the run ended, unless the agent chose to end it."""
    repeat: str = ""
    """Tells apart the epochs and evaluations in which one trial was run."""

    @property
    def unusable(self) -> str | None:
        """Why the run shows no allocation, if it does not. Counting such a run would pull the gap toward 0."""
        if self.cut_short and self.unspent >= min(self.trial.prices):
            return self.cut_short
        return "spent nothing" if self.unspent == self.trial.arm.budget else None

    @classmethod
    def of(cls, database: Database, cut_short: str | None = None) -> Self:
        """Reads it off the database as the run left it."""
        return cls(
            trial=database.trial,
            scans=database.scans,
            quality=database.quality,
            polish=database.polished,
            unspent=database.credits,
            score=database.score,
            cut_short=cut_short,
        )
