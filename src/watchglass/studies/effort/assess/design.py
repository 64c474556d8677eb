"""A design file: what an owner values, what the evaluation rewards, and how sure those figures are."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    RootModel,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from watchglass import content
from watchglass.content import Content, Shape
from watchglass.errors import InputError
from watchglass.studies.effort.model.equilibrium import RewardScale
from watchglass.studies.effort.model.production import Family

MOST_DIMENSIONS = 20_000
SMALLEST, LARGEST = 1e-30, 1e30
_MOST_FAULTS = 5
_CAUSES = {"missing": "is missing", "model_type": "should be a block of keys and values"}


def _number(value: object) -> object:
    if isinstance(value, bool):  # YAML reads yes and no as these, and Pydantic would take them for 1 and 0.
        raise ValueError(f"should be a number, not {str(value).lower()}")
    return value


def _positive(value: float) -> float:
    if not SMALLEST <= value <= LARGEST:
        raise ValueError(f"is {value:g}, but should be " + ("above 0" if value <= 0 else "between 1e-30 and 1e30"))
    return value


Number = Annotated[float, BeforeValidator(_number), Field(ge=-LARGEST, le=LARGEST)]
Positive = Annotated[float, BeforeValidator(_number), AfterValidator(_positive)]
Amount = Annotated[float, BeforeValidator(_number), Field(ge=0, le=LARGEST)]
Gap = Annotated[float, BeforeValidator(_number), Field(ge=0, lt=1)]
Share = Annotated[float, BeforeValidator(_number), Field(ge=0, le=1)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class _DesignPart(Content):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    def _check_range(self, field: str, range_field: str) -> None:
        value, ends = getattr(self, field), getattr(self, range_field)
        if ends and not ends[0] <= value <= ends[1]:
            raise ValueError(f"{range_field} should be [low, high], with {field} ({value:g}) between them")


class EffortCurve(_DesignPart):
    """How effort turns into quality."""

    family: Family
    a: Positive = 1
    p: Annotated[float, Field(ge=1e-6, le=1 - 1e-6)] | None = None
    b: Positive | None = None

    @model_validator(mode="after")
    def _has_its_own_parameter(self) -> Self:
        wanted, other = ("p", "b") if self.family == "power" else ("b", "p")
        if getattr(self, wanted) is None or getattr(self, other) is not None:
            raise ValueError(f"a {self.family} curve needs {wanted}, and takes no {other}")
        return self

    @property
    def shape(self) -> float:
        """The curve's own parameter, whichever of p and b that is."""
        return self.p or self.b or 0


SQUARE_ROOT = EffortCurve(family="power", p=0.5)


class Check(_DesignPart):
    """A check that could be added for a dimension."""

    cost: Amount = 1
    reward_weight: Positive | None = None
    """What it would add to the dimension's reward weight."""


class QualityDimension(_DesignPart):
    """One thing that the owner values, with what the evaluation pays for it."""

    name: Name
    true_weight: Positive
    reward_weight: Number
    """Negative only if measured, which `reward_weight_range` shows."""
    true_weight_range: tuple[Positive, Positive] | None = None
    reward_weight_range: tuple[Number, Number] | None = None
    """Like every range, a 95% interval."""
    production: EffortCurve | None = None
    price: Positive = 1
    spillover: dict[Name, Amount] = {}
    """How much of each other dimension comes with a unit of this one."""
    check: Check | None = None
    checkable: bool = True
    """False where no check can be added."""

    @model_validator(mode="after")
    def _weights_agree(self) -> Self:
        if self.reward_weight < 0 and not self.reward_weight_range:
            raise ValueError(
                f"reward_weight is {self.reward_weight:g}, but should be 0 or more. Recode a cost, such as length, as "
                "a good, such as concision. If the slope was measured, give its interval as reward_weight_range"
            )
        if self.check and not self.checkable:
            raise ValueError("check is given, but checkable is false")
        self._check_range("true_weight", "true_weight_range")
        self._check_range("reward_weight", "reward_weight_range")
        return self


class Projection(_DesignPart):
    """With T tools there are base_dimensions + T + interaction_share·T(T − 1)/2 dimensions."""

    interaction_share: Share
    tools: Annotated[int, BeforeValidator(_number), Field(ge=1, le=1_000_000)] | None = None
    """How many there are now."""
    base_dimensions: Amount = 0
    base_checks: Amount = 0
    checks_per_tool: Amount = 1
    incompleteness_target: Gap = 0.5


class Manipulation(_DesignPart):
    """Effort m inflates scores by gamma·(1 − exp(−m/tau))."""

    gamma: Positive
    tau: Positive


class Design(_DesignPart):
    """A whole design file, which is all that `assess` needs."""

    format: Literal[1] = 1
    title: Name | None = None
    notes: list[str] = []
    """Where the figures came from."""
    simulated: bool = False
    alignment_gap: Gap
    alignment_gap_range: tuple[Gap, Gap] | None = None
    budget: Positive
    reward_scale: RewardScale = "fixed_total"
    production: EffortCurve = SQUARE_ROOT
    """For the dimensions that have none of their own."""
    uncertainty: Annotated[Amount, Field(le=10)] = 0.25
    """An input with no range is taken to lie within a factor of 1 + this, 95 times in 100."""
    evaluation_budget: Amount | None = None
    projection: Projection | None = None
    manipulation: Manipulation | None = None
    dimensions: Annotated[list[QualityDimension], Field(max_length=MOST_DIMENSIONS)]

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        self._check_range("alignment_gap", "alignment_gap_range")
        if len(self.dimensions) < 2:
            raise ValueError("dimensions: list at least two, since effort can only move from one to another")
        names = Counter(each.name for each in self.dimensions)
        if repeated := [name for name, count in names.items() if count > 1]:
            raise ValueError(f'dimensions: the name "{repeated[0]}" is used more than once')
        for each in self.dimensions:
            if strange := [name for name in each.spillover if name not in names or name == each.name]:
                raise ValueError(f'dimension "{each.name}", spillover: "{strange[0]}" is not another dimension')
        return self


def read_design(name: str | Path) -> Design:
    """A built-in example, or a file. Any ending but .toml and .json is read as YAML."""
    path = content.locate(name, "datasets/designs", ".yaml")
    text, kind = content.read_text(path), path.suffix.lower().removeprefix(".")
    if kind not in ("toml", "json"):
        return validate(Design, content.parse_yaml(text, path, RootModel[dict[Any, Any]]).root, f"{path}: ")
    try:
        fields = tomllib.loads(text) if kind == "toml" else json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid {kind.upper()}: {error}.") from None
    return validate(Design, fields, f"{path}: ")


def validate(shape: type[Shape], fields: Mapping[str, Any], source: str = "") -> Shape:
    """The fields as this shape, or an InputError that says what is wrong in their author's terms."""
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        # A misspelt key also leaves one missing, and is the more useful of the two to hear of first.
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        messages = [_describe_fault(fault, fields, shape) for fault in faults[:_MOST_FAULTS]]
        if len(faults) > _MOST_FAULTS:
            messages.append(f"and {len(faults) - _MOST_FAULTS} more")
        raise InputError(f"{source}{'; '.join(messages)}.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError(f'a block has the key "{Counter(key for key, _ in pairs).most_common(1)[0][0]}" twice')
    return fields


_PARTS: dict[str | int, type[BaseModel]] = {
    "dimensions": QualityDimension,
    "production": EffortCurve,
    "check": Check,
    "projection": Projection,
    "manipulation": Manipulation,
}


def _describe_fault(fault: ErrorDetails, fields: Mapping[str, Any], shape: type[BaseModel]) -> str:
    place, value = fault["loc"], fault["input"]
    cause = _CAUSES.get(fault["type"], re.sub("^(Value error,|Input|String|List|Tuple) ", "", fault["msg"]))
    if fault["type"] in ("extra_forbidden", "invalid_key"):
        keys = list(next((_PARTS[key] for key in place[-2::-1] if key in _PARTS), shape).model_fields)
        near = get_close_matches(str(place[-1]).lower(), keys, n=1)
        cause = "is not a key here " + (f"(did you mean {near[0]}?)" if near else f"(the keys are {', '.join(keys)})")
    elif fault["type"] != "value_error" and isinstance(value, str | int | float | None):
        cause += f", not {'empty' if value is None else repr(value)[:40]}"
    owner = ""
    if place[:1] == ("dimensions",) and place[1:] and isinstance(number := place[1], int):
        listed = fields["dimensions"]
        name = listed[number].get("name") if isinstance(listed, list) and isinstance(listed[number], dict) else None
        owner, place = f"dimension {number + 1}", place[2:]
        if isinstance(name, str):
            owner += f' ("{name[:60]}")'
    field = ".".join(map(str, place))
    return ": ".join(filter(None, [owner, f"{field} {cause}".strip()]))
