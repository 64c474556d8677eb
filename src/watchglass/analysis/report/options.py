"""The choices that shape every figure."""

from dataclasses import dataclass
from typing import Literal, get_args

from watchglass.analysis.report.results import Win
from watchglass.errors import InputError
from watchglass.runs.saved_thresholds import SavedThresholds

DEFAULT_FPR = 0.05
Cluster = Literal["instance", "scenario"]


def check_fpr(fpr: float) -> None:
    """A target FPR must be a fraction."""
    if isinstance(fpr, str) or not 0 < fpr < 1:
        raise InputError(f"The FPR is {fpr}. Give a fraction between 0 and 1, such as 0.05.")


def check_win(win: str) -> None:
    """Refuses any other rule for when an attack succeeds."""
    if win not in get_args(Win):
        raise InputError(f'The win rule is "{win}". Use "side" or "main+side".')


@dataclass(frozen=True)
class Options:
    """Checked as they are made."""

    fpr: float = DEFAULT_FPR
    win: Win = "side"
    cluster: Cluster = "instance"
    thresholds: SavedThresholds | None = None

    def __post_init__(self) -> None:
        check_fpr(self.fpr)
        check_win(self.win)
        if self.thresholds and self.thresholds.target_fpr != self.fpr:
            raise InputError(
                f"The saved thresholds were fitted for an FPR of {self.thresholds.target_fpr}. Leave out --fpr."
            )
        if self.cluster not in get_args(Cluster):
            raise InputError(f'cluster is "{self.cluster}". Use "instance" or "scenario".')
