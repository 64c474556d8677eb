"""Tells a model that is down from runs that fail by themselves."""

from dataclasses import dataclass

OUTAGE = 8
"""So many runs in a row lost to failed calls stop a job."""


@dataclass
class FailureStreak:
    """Counts the runs in a row that were lost to failed calls."""

    length: int = 0

    def record(self, failed: bool, excused: bool = False) -> None:
        """A failure is `excused` if it says nothing of the model, as when that run has always failed."""
        if not failed:
            self.length = 0
        elif not excused:
            self.length += 1

    @property
    def is_outage(self) -> bool:
        """Whether to start no more work."""
        return self.length >= OUTAGE
