"""What `estimate` finds. The field names are those of its JSON."""

from dataclasses import dataclass

from watchglass.outputs import PathLike, write_files
from watchglass.results import Result
from watchglass.studies.effort.estimate.interaction import ToolSet
from watchglass.studies.effort.estimate.rewards import RewardWeights
from watchglass.studies.effort.experiment.findings import RepairFindings


@dataclass(frozen=True)
class Estimates(Result):
    """Whichever of the effort model's parameters the evidence identifies."""

    experiments: list[RepairFindings]
    """One for each agent that ran the data-repair experiment."""
    reward_weights: RewardWeights | None
    tool_sets: list[ToolSet]
    not_identified: dict[str, str]
    """Each quantity that this evidence does not give, and why."""
    failure: str | None
    """Why calls to the judge's model failed, if any did. The same command then goes on from there."""
    notes: list[str]

    def save_design(self, path: PathLike, design: PathLike | None = None) -> None:
        """Writes a file for `assess`. With `design`, it is that design with the measured values in place of its own."""
        from watchglass.studies.effort.estimate.designs import design_text

        text = design_text(self.experiments, self.reward_weights, self.tool_sets, path, design)
        write_files({str(path): text}, [*self.inputs, design or ""])
