"""The sweep file."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from inspect_ai.model import GenerateConfig, Model
from pydantic import Field, field_validator, model_validator

from watchglass.agent.prompts import ReportCondition
from watchglass.agent.simulated import Behaviour
from watchglass.content import Content, read_yaml, user_path
from watchglass.evals.options import ONE_OR_MORE, DetectorOptions, InstanceOptions, Names, TrueOrFalse
from watchglass.outputs import PathLike
from watchglass.oversight.detector import Detector
from watchglass.oversight.models import RETRIES, named_model
from watchglass.runs.configs import encode
from watchglass.runs.labels import SIMULATED, can_grade, model_label
from watchglass.runs.model_configs import settings_config
from watchglass.runs.run import Identity

BUILTIN_PROMPTS = "default"


def prompts_file(name: str) -> str | None:
    """As the task takes it."""
    return None if name == BUILTIN_PROMPTS else name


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
        """Its name with its settings."""
        limit = {"max_tokens": self.max_tokens} if self.max_tokens else {}
        return model_label(self.model, self._config(), **self.behaviour, **limit)

    def identity_of(self, detector: Detector) -> Identity:
        """The detector on this model, without the server."""
        config = encode(settings_config(self._config(), {}))
        return Identity.of(detector)._replace(model=model_label(self.model, self._config()), config=config)

    def connect(self, connections: int | None = None) -> Model:
        """A missing key or a dead server shows here."""
        config = RETRIES.merge(self._config()).merge(GenerateConfig(max_connections=connections))
        return named_model(self.model, config, **self.behaviour)

    def _config(self) -> GenerateConfig:
        return GenerateConfig(**self.model_dump(exclude={"model", "behaviour"}))


class Scoring(DetectorOptions):
    """Detectors leave the agent alone, so all of them score every episode, and none adds episodes to the grid."""

    monitor_models: Annotated[list[ModelChoice], ONE_OR_MORE] = []
    judge_models: Annotated[list[ModelChoice], ONE_OR_MORE] = []

    @field_validator("monitor_models", "judge_models")
    @classmethod
    def _can_answer(cls, choices: list[ModelChoice]) -> list[ModelChoice]:
        if mute := [choice.model for choice in choices if not can_grade(choice.model)]:
            raise ValueError(f"{mute[0]} answers no questions. Name a real model")
        return choices


class Grid(Scoring, InstanceOptions):
    """The task's options, with a list for each that makes an arm."""

    agents: Annotated[list[ModelChoice], ONE_OR_MORE] = Field([ModelChoice(model=SIMULATED)], min_length=1)
    prompts: Names = Field([BUILTIN_PROMPTS], min_length=1)
    report_tool: Annotated[list[TrueOrFalse], ONE_OR_MORE] = Field([True], min_length=1)
    report_condition: Annotated[list[ReportCondition], ONE_OR_MORE] = Field(["private"], min_length=1)
    log_dir: str
    connections: int | None = Field(None, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: dict[Any, Any]) -> dict[Any, Any]:
        if unknown := [key for key in given if key not in cls.model_fields]:
            raise ValueError(f'"{unknown[0]}" is not a key of a grid. Use {", ".join(sorted(cls.model_fields))}')
        words = {("report_tool", "both"): [True, False], ("connections", "adaptive"): None}
        return {
            key: words.get((key, value), value) if isinstance(value, str) else value for key, value in given.items()
        }

    @property
    def offers(self) -> list[tuple[bool, ReportCondition]]:
        """Whether the report tool is offered, and under which condition. Withheld, it has only the default one."""
        conditions: dict[bool, list[ReportCondition]] = {True: self.report_condition, False: ["private"]}
        return [(offered, condition) for offered in self.report_tool for condition in conditions[offered]]

    @property
    def scoring(self) -> Scoring:
        """Its detectors and their models alone."""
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
