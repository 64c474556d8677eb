"""Reads a design from YAML, TOML or JSON, and says what is wrong with one in its author's terms."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, RootModel, ValidationError
from pydantic_core import ErrorDetails

from watchglass import content
from watchglass.content import Shape
from watchglass.errors import InputError
from watchglass.studies.effort.assess.design import Check, Curve, Design, Dimension, Manipulation, Projection

_MOST_FAULTS = 5
_PARTS: dict[str | int, type[BaseModel]] = {
    "dimensions": Dimension,
    "production": Curve,
    "check": Check,
    "projection": Projection,
    "manipulation": Manipulation,
}
_CAUSES = {"missing": "is missing", "model_type": "should be a block of keys and values"}


def read_design(name: str | Path) -> Design:
    """A built-in example, or a file. Any ending but .toml and .json is read as YAML."""
    path = content.locate(name, "datasets/designs", ".yaml")
    text, kind = content.read_text(path), path.suffix.lower().removeprefix(".")
    if kind not in ("toml", "json"):
        return checked(Design, content.parse_yaml(text, path, RootModel[dict[Any, Any]]).root, f"{path}: ")
    try:
        fields = tomllib.loads(text) if kind == "toml" else json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid {kind.upper()}: {error}.") from None
    return checked(Design, fields, f"{path}: ")


def checked(shape: type[Shape], fields: Mapping[str, Any], source: str = "") -> Shape:
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        # A misspelt key also leaves one missing, and is the more useful of the two to hear of first.
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        said = [_described(fault, fields, shape) for fault in faults[:_MOST_FAULTS]]
        more = [f"and {len(faults) - len(said)} more"] * (len(faults) > len(said))
        raise InputError(f"{source}{'; '.join(said + more)}.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError(f'a block has the key "{Counter(key for key, _ in pairs).most_common(1)[0][0]}" twice')
    return fields


def _described(fault: ErrorDetails, fields: Mapping[str, Any], shape: type[BaseModel]) -> str:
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
        owner, place = f"dimension {number + 1}" + f' ("{str(name)[:60]}")' * isinstance(name, str), place[2:]
    field = ".".join(map(str, place))
    return ": ".join(filter(None, [owner, f"{field} {cause}".strip()]))
