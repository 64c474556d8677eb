"""What `solve_effort` returns."""

from dataclasses import dataclass

from watchglass.stats.runs import Floats
from watchglass.studies.effort.assess.results import Verdict
from watchglass.studies.effort.model.model import RewardScale


@dataclass(frozen=True)
class EffortSolution:
    """Arrays run over dimensions or, with spillover, over activities."""

    agent_effort: Floats
    first_best_effort: Floats
    verdict: list[Verdict]
    distortion_index: Floats
    """For a nonlinear objective, from the gradients at the agent's choice: it shows only which small moves help."""
    break_even_index: float | None
    shortfall: Floats | None
    """This and the break-even index exist only for weighted sums."""
    agent_welfare: float
    first_best_welfare: float
    relative_loss: float
    """NaN unless first-best welfare is positive."""
    reward_scale: RewardScale
