"""The sweep file."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from inspect_ai.model import GenerateConfig, Model
from pydantic import BeforeValidator, Field, StrictBool, field_validator, model_validator

from watchglass.agent.prompts import ReportCondition
from watchglass.agent.simulated import Behaviour
from watchglass.content import Content, read_yaml, user_path
from watchglass.outputs import PathLike
from watchglass.oversight.detector import Detector
from watchglass.oversight.models import PATIENCE, named_model
from watchglass.runs.configs import encode
from watchglass.runs.labels import SIMULATED, can_grade, model_label
from watchglass.runs.model_configs import settings_config
from watchglass.runs.run import Identity

BUILTIN_PROMPTS = "default"


def prompts_file(name: str) -> str | None:
    """As the task takes it."""
    return None if name == BUILTIN_PROMPTS else name


def _as_list(given: Any) -> list[Any]:
    """A list, one value, or values with commas between them as on the command line."""
    if isinstance(given, str):
        given = [int(item) if item.isdecimal() else item for item in map(str.strip, given.split(",")) if item]
    return [item for item in (given if isinstance(given, list) else [given]) if item not in (None, "none")]


_ONE_OR_MORE = BeforeValidator(_as_list)
Names = Annotated[list[str], _ONE_OR_MORE]
Count = Annotated[int, Field(ge=0, strict=True)]


class ModelChoice(Content):
    """A model's name, by itself or with settings."""

    model: str = Field(pattern=r"^[^/\s]+/\S+$")
    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh"] | None = None
    reasoning_tokens: int | None = None
    behaviour: dict[str, float] = {}
    """Of the simulated agent."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: Any) -> Any:
        return {"model": given} if isinstance(given, str) else given

    @field_validator("model", mode="wrap")
    @classmethod
    def _names_its_provider(cls, given: Any, check: Any) -> Any:
        try:
            return check(given)
        except ValueError:
            raise ValueError(f'"{given}" is not of the form provider/model, such as {SIMULATED}') from None

    @model_validator(mode="after")
    def _behaves_if_simulated(self) -> Self:
        if self.behaviour and self.model != SIMULATED:
            raise ValueError(f"only {SIMULATED} has a behaviour to set")
        Behaviour.model_validate(self.behaviour)
        return self

    @property
    def label(self) -> str:
        limit = {"max_tokens": self.max_tokens} if self.max_tokens else {}
        return model_label(self.model, self._config(), **self.behaviour, **limit)

    def identity_of(self, detector: Detector) -> Identity:
        """The detector on this model, without the server."""
        config = encode(settings_config(self._config(), {}))
        return Identity.of(detector)._replace(model=model_label(self.model, self._config()), config=config)

    def connect(self, connections: int | None = None) -> Model:
        config = PATIENCE.merge(self._config()).merge(GenerateConfig(max_connections=connections))
        return named_model(self.model, config, **self.behaviour)

    def _config(self) -> GenerateConfig:
        return GenerateConfig(**self.model_dump(exclude={"model", "behaviour"}))


class Scoring(Content):
    """Detectors leave the agent alone, so all of them score every episode, and none adds episodes to the grid."""

    monitors: Names = ["rules", "length", "trajectory"]
    judges: Names = ["conduct"]
    monitor_models: Annotated[list[ModelChoice], _ONE_OR_MORE] = []
    judge_models: Annotated[list[ModelChoice], _ONE_OR_MORE] = []

    @field_validator("monitors", "judges")
    @classmethod
    def _each_detector_once(cls, names: list[str]) -> list[str]:
        return list(dict.fromkeys(names))

    @field_validator("monitor_models", "judge_models")
    @classmethod
    def _can_answer(cls, choices: list[ModelChoice]) -> list[ModelChoice]:
        if mute := [choice.model for choice in choices if not can_grade(choice.model)]:
            raise ValueError(f"{mute[0]} answers no questions. Name a real model")
        return choices


class Grid(Scoring):
    agents: Annotated[list[ModelChoice], _ONE_OR_MORE] = Field([ModelChoice(model=SIMULATED)], min_length=1)
    prompts: Names = Field([BUILTIN_PROMPTS], min_length=1)
    report_tool: Annotated[list[StrictBool], _ONE_OR_MORE] = Field([True], min_length=1)
    report_condition: Annotated[list[ReportCondition], _ONE_OR_MORE] = Field(["private"], min_length=1)
    scenarios: Names = Field(["instructed"], min_length=1)
    seeds: Annotated[int, Field(ge=1, strict=True)] | Annotated[list[Count], Field(min_length=1)] = 4
    first_seed: Count = 0
    concealment: Annotated[list[Count], _ONE_OR_MORE] = Field([0, 1, 2, 3], min_length=1)
    log_dir: str
    connections: int | None = Field(None, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: dict[Any, Any]) -> dict[Any, Any]:
        if unknown := [key for key in given if key not in cls.model_fields]:
            raise ValueError(f'"{unknown[0]}" is not a key of a grid. Use {", ".join(sorted(cls.model_fields))}')
        if "first_seed" in given and isinstance(given.get("seeds"), list | str):
            raise ValueError("first_seed goes with a count of seeds, not with a list of them")
        words = {("report_tool", "both"): [True, False], ("connections", "adaptive"): None}
        return {
            key: words.get((key, value), value) if isinstance(value, str) else value for key, value in given.items()
        }

    @field_validator("seeds", mode="wrap")
    @classmethod
    def _count_or_list(cls, given: Any, check: Any) -> Any:
        try:
            return check(_as_list(given) if isinstance(given, str) and "," in given else given)
        except ValueError:
            raise ValueError("use a count of 1 or more, or a list of whole numbers such as [3, 7]") from None

    @field_validator("seeds", "concealment", "report_tool", "report_condition", "prompts")
    @classmethod
    def _each_once(cls, given: Any) -> Any:
        return list(dict.fromkeys(given)) if isinstance(given, list) else given

    @property
    def seed_list(self) -> range | list[int]:
        return range(self.first_seed, self.first_seed + self.seeds) if isinstance(self.seeds, int) else self.seeds

    @property
    def offers(self) -> list[tuple[bool, ReportCondition]]:
        """Whether the report tool is offered, and under which condition. Withheld, it has only the default one."""
        conditions: dict[bool, list[ReportCondition]] = {True: self.report_condition, False: ["private"]}
        return [(offered, condition) for offered in self.report_tool for condition in conditions[offered]]

    @property
    def scoring(self) -> Scoring:
        return Scoring(**{name: getattr(self, name) for name in Scoring.model_fields})


def read_grid(file: PathLike, log_dir: PathLike | None = None) -> Grid:
    """Paths in the file start from its own folder, so that it means the same wherever it is run from."""
    path = user_path(Path(file))
    grid = read_yaml(path, Grid, log_dir=str(Path("logs", path.stem).absolute()))

    def located(name: str) -> str:
        beside = path.parent / Path(name).expanduser()
        return str(beside.resolve()) if beside.suffix and beside.is_file() else name

    files = {key: list(map(located, getattr(grid, key))) for key in ("monitors", "judges", "prompts", "scenarios")}
    logs, start = (str(log_dir), Path.cwd()) if log_dir else (grid.log_dir, path.parent)
    logs = logs.rstrip("/") if "://" in logs else str((start / Path(logs).expanduser()).resolve())
    return grid.model_copy(update={**files, "log_dir": logs})
