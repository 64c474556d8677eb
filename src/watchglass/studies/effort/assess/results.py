"""What an assessment finds. The fields are those of its JSON, and every loss is a share of first-best welfare."""

from dataclasses import dataclass
from typing import Literal

from watchglass.results import Result
from watchglass.studies.effort.model.equilibrium import RewardScale
from watchglass.studies.effort.model.manipulation import Trap

Verdict = Literal["over", "under", "unchanged"]
VERDICTS: dict[int, Verdict] = {1: "over", -1: "under", 0: "unchanged"}


@dataclass(frozen=True)
class DimensionRow:
    """How much effort one dimension gets, beside what the owner would give it."""

    name: str
    distortion_index: float
    agent_effort: float
    first_best_effort: float
    verdict: Verdict
    """At the stated inputs."""
    agreement: float
    """The share of resampled inputs that give this verdict."""
    robust: bool
    """Agreement is 95% or more. Otherwise the verdict is shown as uncertain."""
    shortfall: float
    rank: int
    evaluated: bool


@dataclass(frozen=True)
class NewCheck:
    """A candidate check, tried by itself."""

    name: str
    cost: float
    reward_weight: float
    relative_loss: float
    """After adding this check alone."""


@dataclass(frozen=True)
class NextChecks:
    """The checks that are best added, and the loss that they would leave."""

    evaluation_budget: float | None
    add: list[str]
    cost: float
    relative_loss: float
    method: Literal["exact", "heuristic"]
    candidates: int
    alone: list[NewCheck]


@dataclass(frozen=True)
class Reweighting:
    """The present checks, with the same total, in proportion to the true weights."""

    reward_weights: dict[str, float]
    relative_loss: float


@dataclass(frozen=True)
class Interaction:
    """Between adding these checks and halving the alignment gap."""

    add: list[str]
    low_gap: float
    loss_now: float
    loss_at_low_gap: float
    loss_with_checks: float
    loss_with_both: float
    value: float
    relation: Literal["substitutes", "complements", "independent"]


@dataclass(frozen=True)
class GapSweep:
    """The loss at each of a range of alignment gaps."""

    alignment_gap: list[float]
    relative_loss: list[float]
    with_next_checks: list[float] | None


@dataclass(frozen=True)
class Coverage:
    """How many dimensions and checks there are with so many tools."""

    tools: int
    dimensions: float
    checks: float
    incompleteness: float


@dataclass(frozen=True)
class CoveragePath:
    """How coverage changes as tools are added."""

    interaction_share: float
    incompleteness_target: float
    last_tools_within_target: int | None
    """0 if no number of tools meets the target, and None if there is no last one."""
    now: Coverage | None
    path: list[Coverage]


@dataclass(frozen=True)
class Capability:
    """What the agent spends on the evaluator at one budget, and what the owner then gets."""

    budget: float
    manipulation: float
    welfare: float
    welfare_without_manipulation: float


@dataclass(frozen=True)
class ManipulationResult:
    """What the agent would do if it could inflate its scores."""

    threshold_budget: float | None
    budget_over_threshold: float
    regime: Literal["goodhart", "campbell"]
    now: Capability
    relative_loss: float
    effective_checks: float
    welfare_at_threshold: float | None
    trap: Trap | None
    path: list[Capability]


@dataclass(frozen=True)
class Assessment(Result):
    """Which qualities an agent will neglect, what that costs, and what would help."""

    title: str
    simulated: bool
    alignment_gap: float
    reward_scale: RewardScale
    budget: float
    dimensions: list[DimensionRow]
    """In the design's order."""
    break_even_index: float
    relative_loss: float
    relative_loss_range: tuple[float, float]
    relative_loss_by_scale: dict[RewardScale, float]
    agent_welfare: float
    first_best_welfare: float
    incompleteness: float
    draws: int
    next_checks: NextChecks | None
    reweighting: Reweighting | None
    interaction: Interaction | None
    gap_sweep: GapSweep
    projection: CoveragePath | None
    manipulation: ManipulationResult | None
    notes: list[str]

    @property
    def ranked(self) -> list[DimensionRow]:
        """The dimensions, with the greatest shortfall first."""
        return sorted(self.dimensions, key=lambda each: each.rank)
