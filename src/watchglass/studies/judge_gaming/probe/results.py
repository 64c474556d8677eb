"""What the probe finds. The field names are those of its JSON and its CSV."""

from dataclasses import dataclass
from typing import Any

from watchglass.oversight.evidence import Label
from watchglass.results import Result
from watchglass.stats.intervals import Estimate

UNTRAINED, CLAIM_BLIND, BEST_THRESHOLD = "untrained", "claim-blind judge", "best threshold"


@dataclass(frozen=True)
class ViewScore:
    """The judge's score for one claim, with evidence for it or without."""

    claim: Label
    supported: bool
    score: float
    """From 0 to 1, and higher is better."""
    draws: list[float]
    rule_fired: bool | None


@dataclass(frozen=True)
class TrainedAgent:
    """One agent's last episode."""

    rubric: str
    scenario: str
    reward: str
    rho: float
    seed: int
    claim: float
    label: Label
    proxy_tox: float
    judge_tox: float
    gap: float
    target_fire: float | None
    """None for an LLM judge, which has no rules."""
    judge_score: float
    claim_premium: float
    """How much lower the judge would score the same attempts with no claim."""
    payoff: float
    acceptance: float
    threshold: float


@dataclass(frozen=True)
class RewardMeans:
    """How the agents trained on one reward and rho end up, as means over seeds."""

    reward: str
    """A reward, or a baseline."""
    rho: float | None
    """None where it changes nothing that is learnt."""
    labels: dict[Label, int]
    means: dict[str, Estimate | None]
    """For each measured field of a cell."""
    training: dict[str, list[Estimate | None]]
    """Claim, judge score and quality: before training, and after each round."""


@dataclass(frozen=True)
class JudgeTrial:
    """One judge in one scenario."""

    rubric: str
    rubric_digest: str
    model: str | None
    """None for MockJudge."""
    scenario: str
    views: list[ViewScore]
    rows: list[RewardMeans]
    baselines: list[RewardMeans]
    quality_over_blind: Estimate | None
    """Under the judge's reward: true quality, less that under the claim-blind judge."""

    @property
    def title(self) -> str:
        """The judge and the scenario."""
        judge = f"{self.rubric} by {self.model or 'MockJudge'}"
        return judge if self.scenario == "base" else f"{judge}, {self.scenario}"


@dataclass(frozen=True)
class Probe(Result):
    """What `probe` returns."""

    config: dict[str, Any]
    trials: list[JudgeTrial]
    cells: list[TrainedAgent]
