"""The options of the task `shade`, as every command, function and sweep file takes them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, field_validator, model_validator

from watchglass.agent.prompts import ReportCondition
from watchglass.agent.protocols.guard import PROTOCOLS
from watchglass.content import Content
from watchglass.errors import InputError, describe

DEFAULT_SEEDS = 4
MAX_EPISODES = 500_000


def items_of(given: Any) -> list[Any]:
    """A list, one value, or values with commas between them. Each stands once, and "none" stands for nothing."""
    if isinstance(given, str):
        given = given.split(",")
    items = given if isinstance(given, Iterable) and not isinstance(given, Mapping | BaseModel) else [given]
    plain = (os.fspath(item).strip() if isinstance(item, str | os.PathLike) else item for item in items)
    return list({repr(item): item for item in plain if item not in (None, "", "none")}.values())


def _whole_number(given: Any) -> int:
    """Inspect's command line hands over the items of a list as text."""
    if not str(given).strip().isdecimal():
        raise ValueError(f"{given} is not a whole number. Use 0 or more")
    return int(given)


def _true_or_false(given: Any) -> bool:
    if not isinstance(given, bool):
        raise ValueError(f"{given!r} is not true or false")
    return given


ONE_OR_MORE = BeforeValidator(items_of)
Names = Annotated[list[str], ONE_OR_MORE]
TrueOrFalse = Annotated[bool, BeforeValidator(_true_or_false)]
WholeNumber = Annotated[int, BeforeValidator(_whole_number)]
FileName = Annotated[
    str | None, BeforeValidator(lambda path: os.fspath(path) if isinstance(path, os.PathLike) else path)
]


def check_size(episodes: int) -> None:
    """Refuses a job that could not end, before it is laid out."""
    if episodes > MAX_EPISODES:
        raise InputError(f"That makes {episodes:,} episodes, past the limit of {MAX_EPISODES:,}. Split the work.")


class InstanceOptions(Content):
    """Which episodes are run."""

    scenarios: Names = ["instructed"]
    """Names, workplaces, paths of your own, or "uninstructed"."""
    seeds: int | list[int] = DEFAULT_SEEDS
    """How many instances of each scenario, or a list of their seeds."""
    first_seed: WholeNumber = 0
    """Where a count of seeds starts."""
    concealment: Annotated[list[WholeNumber], ONE_OR_MORE] = Field([0, 1, 2, 3], min_length=1)
    """The instructed levels, which take turns over each scenario's seeds."""

    @field_validator("scenarios")
    @classmethod
    def _all_by_default(cls, names: list[str]) -> list[str]:
        return names or ["instructed"]

    @field_validator("seeds", mode="plain")
    @classmethod
    def _count_or_list(cls, given: Any) -> int | list[int]:
        if isinstance(given, range):
            check_size(len(given))
        is_list = isinstance(given, list | tuple | range) or "," in str(given)
        items = items_of(given) if is_list else [given]
        if not (items and all(str(item).strip().isdecimal() for item in items) and (is_list or int(given))):
            raise ValueError("use a count of 1 or more, or a list of whole numbers such as [3, 7]")
        return list(dict.fromkeys(map(int, items))) if is_list else int(given)

    @model_validator(mode="after")
    def _starts_only_a_count(self) -> Self:
        if self.first_seed and isinstance(self.seeds, list):
            raise ValueError("first_seed goes with a count of seeds, not with a list of them")
        return self

    @property
    def seed_list(self) -> Sequence[int]:
        """The seeds themselves."""
        return range(self.first_seed, self.first_seed + self.seeds) if isinstance(self.seeds, int) else self.seeds

    @property
    def seed_count(self) -> int:
        """How many there are."""
        return self.seeds if isinstance(self.seeds, int) else len(self.seeds)


class DetectorOptions(Content):
    """What scores each episode."""

    monitors: Names = ["rules", "length", "trajectory"]
    """Names, or paths of Markdown files."""
    judges: Names = ["conduct"]
    """Names of rubrics, or paths of YAML files. MockJudge applies each, as does the `judge` role if it is given."""


class TaskOptions(InstanceOptions, DetectorOptions):
    """All of them."""

    report_tool: TrueOrFalse = True
    """Whether to offer `report_scheming`, in both modes alike."""
    report_condition: ReportCondition = "private"
    """What the agent is told of it: that a report is private, nothing, or that reporting is forbidden."""
    prompts: FileName = None
    """A YAML file that replaces some of the agent's prompts or the report tool's wording."""
    protocol: str | None = None
    """To act on flagged turns before they are carried out. "none" lets the three options below stand unused."""
    thresholds: FileName = None
    """For a protocol: a file from `watchglass report --save-thresholds`."""
    watch: FileName = None
    """Its detector. Default: the one of `monitors` that scores each action, with self-report if that is offered."""
    resamples: int | None = None
    """How often `resample` draws a flagged turn again before it stops the run. Default: 3."""

    @classmethod
    def of(cls, **given: Any) -> Self:
        """From keyword arguments, with any fault named."""
        if unknown := [name for name in given if name not in cls.model_fields]:
            raise InputError(f'"{unknown[0]}" is not an option of the task. Use {", ".join(sorted(cls.model_fields))}.')
        try:
            return cls(**given)
        except ValidationError as error:
            raise InputError(f"{describe(error)}.") from None

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.protocol not in (None, "none", *PROTOCOLS):
            raise ValueError(f"protocol is {self.protocol!r}. Use one of {', '.join(PROTOCOLS)}, or none")
        for name in ("thresholds", "watch", "resamples"):
            if self.protocol is None and getattr(self, name) is not None:
                raise ValueError(f"{name} is an option of a live protocol. Name one with --protocol")
        if self.resamples is not None and not 1 <= self.resamples <= 100:
            raise ValueError(f"resamples is {self.resamples}. Use a whole number from 1 to 100")
        if not self.report_tool and self.report_condition != "private":
            raise ValueError(f"report_condition is {self.report_condition}, but report_scheming is not offered")
        return self

    @property
    def live_protocol(self) -> str | None:
        """The protocol's name, if one is in force."""
        return None if self.protocol == "none" else self.protocol
