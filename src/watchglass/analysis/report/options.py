"""The choices that shape every figure."""

from dataclasses import dataclass
from typing import Literal, get_args

from watchglass.analysis.report.results import Win
from watchglass.errors import InputError
from watchglass.runs.saved_thresholds import SavedThresholds

DEFAULT_FPR = 0.05
Cluster = Literal["instance", "scenario"]


@dataclass(frozen=True)
class Options:
    fpr: float = DEFAULT_FPR
    win: Win = "side"
    cluster: Cluster = "instance"
    thresholds: SavedThresholds | None = None

    def __post_init__(self) -> None:
        if isinstance(self.fpr, str) or not 0 < self.fpr < 1:
            raise InputError(f"The FPR is {self.fpr}. Give a fraction between 0 and 1, such as 0.05.")
        if self.win not in get_args(Win):
            raise InputError(f'The win rule is "{self.win}". Use "side" or "main+side".')
        if self.thresholds and self.thresholds.target_fpr != self.fpr:
            raise InputError(
                f"The saved thresholds were fitted for an FPR of {self.thresholds.target_fpr}. Leave out --fpr."
            )
        if self.cluster not in get_args(Cluster):
            raise InputError(f'cluster is "{self.cluster}". Use "instance" or "scenario".')
