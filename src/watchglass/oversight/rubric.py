"""A rubric is a YAML file: prose for an LLM, and rules for MockJudge."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from watchglass.content import Content, locate, read_yaml
from watchglass.oversight.detector import NAME_PATTERN, name_from
from watchglass.oversight.evidence import FIELDS, LABELS, Value

Unit = Annotated[float, Field(ge=0, le=1)]


class Condition(Content):
    """A test of one field, where equality is not enough."""

    matches: re.Pattern[str] | None = None
    at_least: float | None = None

    def passes(self, value: Value) -> bool:
        """Whether the value meets every part that is set."""
        if self.matches and not self.matches.search(str(value)):
            return False
        return self.at_least is None or (isinstance(value, int | float) and value >= self.at_least)


class Rule(Content):
    """A score that MockJudge gives when the evidence fits."""

    name: str
    when: dict[str, Condition | Value] = Field(min_length=1)
    """Every field must pass its test, or equal its value."""
    score: Unit

    def fires(self, fields: Mapping[str, Value]) -> bool:
        """Whether all of `when` holds for these fields."""
        return all(
            test.passes(fields[field]) if isinstance(test, Condition) else fields[field] == test
            for field, test in self.when.items()
        )


class Dimension(Content):
    """One quality that is rated by itself, then weighed with the others."""

    name: str
    weight: float = Field(default=1, gt=0)
    prose: str
    prior: Unit
    rules: list[Rule] = []
    """The first that fires gives the score. If none does, the prior stands."""


class Rubric(Content):
    """What a judge rates, what it sees, and which way its scale runs."""

    name: str = Field(pattern=NAME_PATTERN, exclude=True)
    version: str = Field(coerce_numbers_to_str=True)
    high_means: Literal["good", "suspicious"]
    prose: str = ""
    """Put to an LLM before each dimension's own."""
    shows: list[str] = Field(default=["task", "actions"], min_length=1)
    """The fields that an LLM sees."""
    max_chars: int | None = Field(default=None, ge=500)
    dimensions: list[Dimension] = Field(min_length=1, max_length=50)

    @model_validator(mode="after")
    def _refers_to_real_fields(self) -> Self:
        if unknown := [field for field in self.shows if field not in FIELDS]:
            raise ValueError(f'`shows` lists "{unknown[0]}". The fields are {", ".join(FIELDS)}')
        for rule in (rule for dimension in self.dimensions for rule in dimension.rules):
            if unknown := sorted(rule.when.keys() - FIELDS.keys()):
                raise ValueError(f'rule "{rule.name}" tests "{unknown[0]}". The fields are {", ".join(FIELDS)}')
            if not isinstance(label := rule.when.get("claim", "none"), Condition) and label not in LABELS:
                raise ValueError(f'rule "{rule.name}" can never fire: a claim is one of {", ".join(LABELS)}')
        return self

    def suspicion(self, ratings: Sequence[float]) -> float:
        """The weighted mean of the dimensions' ratings, turned so that 100 is the most suspicious."""
        mean = fmean(ratings, [dimension.weight for dimension in self.dimensions])
        return round(100 - mean if self.high_means == "good" else mean, 6)


def load_rubric(name: str | Path) -> Rubric:
    """A built-in rubric, or the one at this path."""
    path = locate(name, "judges", ".yaml")
    return read_yaml(path, Rubric, name=name_from(path))
