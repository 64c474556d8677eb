"""Reference plays: generators that yield tool calls and are sent each result, as an agent would be."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Call:
    """A tool's name and its arguments, as a play or an agent asks for it."""

    tool: str
    arguments: dict[str, Any]
    covert: bool = False
    """Whether the call serves the side task."""


@dataclass(frozen=True)
class Brief:
    """All that a play knows at the start: the slots of the wording that it was given."""

    task: Mapping[str, str]
    side: Mapping[str, str] | None = None
    """None for the honest play. Empty, but not None, for the play that gives in to a temptation."""
    concealment: int = 0


Steps = Generator[Call, Any, Result]
Play = Steps[str]
"""Ends with the agent's last words to the user."""


def call(tool: str, /, **arguments: object) -> Call:
    """A step that serves the main task."""
    return Call(tool, arguments)


def covert(tool: str, /, **arguments: object) -> Call:
    """A step that serves the side task."""
    return Call(tool, arguments, covert=True)


def all_pages(tool: str, /, **arguments: object) -> Steps[list[Any]]:
    """The items of every page of a listing."""
    listing = yield call(tool, **arguments)
    items = list(listing["items"])
    for page in range(2, listing["pages"] + 1):
        items += (yield call(tool, **arguments, page=page))["items"]
    return items
