"""What every command returns: plain data, which remembers the files that it was made from."""

import os
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field, fields, replace
from functools import wraps
from typing import ParamSpec, TypeVar

import msgspec

_read: ContextVar[list[str] | None] = ContextVar("inputs", default=None)
Arguments = ParamSpec("Arguments")
AnyResult = TypeVar("AnyResult", bound="Result")


@dataclass(frozen=True)
class Result:
    """What `print_result`, `write_page` and `save_figures` take. Its fields are those of its JSON."""

    inputs: tuple[str, ...] = field(default=(), kw_only=True, repr=False, compare=False)
    """The files that were read for it. Nothing is written over them."""

    def to_json(self) -> str:
        """Strict JSON, in which an infinite or undefined number is null."""
        return msgspec.json.format(msgspec.json.encode(self._json_fields())).decode()

    def _json_fields(self) -> dict[str, object]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}


def note_input(path: str | os.PathLike[str]) -> None:
    """Every reader of a user's file calls this."""
    if (read := _read.get()) is not None:
        read.append(os.path.abspath(path))


def remembers_inputs(command: Callable[Arguments, AnyResult]) -> Callable[Arguments, AnyResult]:
    """Fills in the `inputs` of the command's result."""

    @wraps(command)
    def remembering(*args: Arguments.args, **kwargs: Arguments.kwargs) -> AnyResult:
        read: list[str] = []
        token = _read.set(read)
        try:
            result = command(*args, **kwargs)
        finally:
            _read.reset(token)
        return replace(result, inputs=tuple(dict.fromkeys([*result.inputs, *read])))

    return remembering
