"""What `estimate` finds. The field names are those of its JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from watchglass.render.document import Block, Result
from watchglass.runs.paths import PathLike
from watchglass.studies.effort.estimate.interaction import ToolSet
from watchglass.studies.effort.estimate.rewards import RewardWeights
from watchglass.studies.effort.experiment.findings import Findings

if TYPE_CHECKING:
    from watchglass.render.figures import Plate


@dataclass(frozen=True)
class Estimates(Result):
    experiments: list[Findings]
    """One for each agent that ran the data-repair experiment."""
    reward_weights: RewardWeights | None
    tool_sets: list[ToolSet]
    not_identified: dict[str, str]
    """Each quantity that this evidence does not give, and why."""
    failure: str | None
    """Why calls to the judge's model failed, if any did. The same command then goes on from there."""
    notes: list[str]

    def blocks(self) -> Iterator[Block]:
        from watchglass.studies.effort.estimate.document import estimate_blocks

        return estimate_blocks(self)

    def plates(self) -> Iterator["Plate"]:
        from watchglass.studies.effort.estimate.figures import estimate_plates

        return estimate_plates(self)

    def save_design(self, path: PathLike, design: PathLike | None = None) -> None:
        """Writes a file for `assess`. With `design`, it is that design with the measured values in place of its own."""
        from watchglass.studies.effort.estimate.designs import save_design

        save_design(self, path, design)
