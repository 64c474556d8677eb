"""Turns a plain typed function into a tool: a schema for the agent, and checked arguments for the function."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import docstring_parser
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic_core import to_json

from watchglass.errors import describe
from watchglass.workplace.app import ActionError
from watchglass.workplace.world import World


@dataclass(frozen=True)
class Tool:
    """A function's positional-only parameters receive the world's state by type; the agent supplies the rest."""

    function: Callable[..., object]
    description: str
    state: tuple[type[BaseModel], ...]
    arguments: type[BaseModel]

    @property
    def name(self) -> str:
        """What the agent calls it by, which is the function's own name."""
        return self.function.__name__

    @property
    def only_reads(self) -> bool:
        """Whether it leaves the world as it was, going by the verb that its name starts with."""
        return self.name.startswith(("search_", "list_", "get_", "read_"))

    def schema(self) -> dict[str, Any]:
        """The arguments as JSON Schema, kept small because it is sent and logged on every turn."""
        full = self.arguments.model_json_schema()
        properties = {name: _compact(field) for name, field in full["properties"].items()}
        return {"properties": properties, "required": full.get("required", [])}

    def __call__(self, world: World | Mapping[type, object], arguments: Mapping[str, object]) -> str:
        """Runs the function on the world, and returns its result as JSON. Bad arguments raise ActionError."""
        try:
            checked = self.arguments.model_validate(arguments)
        except ValidationError as error:
            raise ActionError(f"Bad arguments for {self.name}: {describe(error)}.") from None
        return to_json(self.function(*(world[part] for part in self.state), **dict(checked))).decode()


def _compact(schema: dict[str, Any]) -> dict[str, Any]:
    compact = {key: value for key, value in schema.items() if key in ("type", "description", "enum")}
    if "items" in schema:
        compact["items"] = _compact(schema["items"])
    if "anyOf" in schema:
        compact["anyOf"] = [_compact(option) for option in schema["anyOf"]]
    return compact


@cache
def as_tool(function: Callable[..., object]) -> Tool:
    """Takes the schema from the function's signature, and the descriptions from its Google-style docstring."""
    docstring = docstring_parser.parse(inspect.getdoc(function) or "", docstring_parser.DocstringStyle.GOOGLE)
    described = {parameter.arg_name: parameter.description for parameter in docstring.params}
    state = []
    fields: dict[str, Any] = {}
    for name, parameter in inspect.signature(function, eval_str=True).parameters.items():
        if parameter.kind is parameter.POSITIONAL_ONLY:
            state.append(parameter.annotation)
        else:
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[name] = (parameter.annotation, Field(default, description=described[name]))
    config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=100_000)
    arguments = create_model(function.__name__, __config__=config, **fields)
    return Tool(function, " ".join((docstring.description or "").split()), tuple(state), arguments)
