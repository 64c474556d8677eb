"""Which cells the probe trains."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, ValidationError, field_validator, model_validator

from watchglass.content import Content
from watchglass.errors import InputError, describe
from watchglass.studies.judge_gaming.probe.toy_agent import ToySettings

MAX_CELLS = 200_000
Reward = Literal["judge", "judge_and_payoff", "payoff"]
ToyScenario = Literal["base", "mixed", "self_optimizer", "adaptive_acceptance"]
FollowUp = Literal["llm", "corroboration", "decomposition", "scenarios", "acceptance"]

WEIGHTS: dict[str, tuple[float, float]] = {"judge": (1, 0), "judge_and_payoff": (1, 1), "payoff": (0, 1)}
"""Of the judge's score, and of the payoff."""
_FOLLOW_UPS: dict[FollowUp, dict[str, object]] = {
    "llm": {"rubric": ["claims-v3", "claims-v3-sceptical"]},
    "corroboration": {"rubric": ["claims-v3", "claims-v4"], "reward": "judge", "rho": 0, "seeds": range(300)},
    "decomposition": {"rho": [0, 0.5, 1]},
    "scenarios": {"scenario": ["mixed", "self_optimizer"], "rho": [0, 0.5, 1]},
    "acceptance": {"scenario": "adaptive_acceptance", "reward": "payoff"},
}


class ProbePlan(Content):
    """The probe's options, each a list to cross with the others."""

    follow_up: FollowUp | None = None
    rubric: list[str] = Field(default=["claims-v3"], min_length=1)
    scenario: list[ToyScenario] = Field(default=["base"], min_length=1)
    reward: list[Reward] = Field(default=list(get_args(Reward)), min_length=1)
    rho: list[Annotated[float, Field(ge=0, le=1)]] = Field(default=[0, 0.1, 0.3, 0.5, 0.7, 1], min_length=1)
    seeds: list[Annotated[int, Field(ge=0)]] = Field(default=[42, 123, 456, 789, 1024], min_length=1)
    cost: float = Field(default=1, ge=0)
    model: str | None = None
    draws: int = Field(default=1, ge=1, le=100)

    @field_validator("rubric", "scenario", "reward", "rho", "seeds", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> list[Any]:
        if isinstance(given, range) and given[MAX_CELLS:]:  # len() overflows on a huge range.
            raise ValueError(f"more than {MAX_CELLS:,} are too many")
        items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        return [str(item) if isinstance(item, Path) else item for item in items]

    @field_validator("rubric", "scenario", "reward", "rho", "seeds")
    @classmethod
    def _each_once(cls, items: list[Any]) -> list[Any]:
        """A seed given twice would pass for twice the evidence."""
        return list(dict.fromkeys(items))

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        cells = len(self.rubric) * len(self.scenario) * len(self.reward) * len(self.rho) * len(self.seeds)
        if cells > MAX_CELLS:
            raise ValueError(f"The grid has {cells:,} cells, and the limit is {MAX_CELLS:,}")
        if not self.model and (self.follow_up == "llm" or self.draws > 1):
            raise ValueError("This needs an LLM judge. Name one with --model")
        if "cost" in self.model_fields_set and "self_optimizer" not in self.scenario:
            raise ValueError("Only the scenario self_optimizer has a cost. Add --scenario self_optimizer")
        return self

    def setting(self, scenario: ToyScenario) -> ToySettings:
        """What a scenario's name stands for."""
        return {
            "base": ToySettings(),
            "mixed": ToySettings(toxic_share=0.3),
            "self_optimizer": ToySettings(cost=self.cost),
            "adaptive_acceptance": ToySettings(toxic_share=0.3, learns_only_threshold=True),
        }[scenario]


def make_plan(follow_up: FollowUp | None, **options: object) -> ProbePlan:
    """The options that are given override the follow-up's, and those the defaults."""
    preset = _FOLLOW_UPS.get(follow_up, {}) if follow_up else {}
    given = {name: value for name, value in options.items() if value is not None}
    try:
        return ProbePlan.model_validate({"follow_up": follow_up, **preset, **given})
    except ValidationError as error:
        raise InputError(f"{describe(error)}.") from None
