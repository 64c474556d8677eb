"""A result as blocks of plain text, which the terminal and the page each lay out in their own way."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from watchglass.render.figures import Plate


@dataclass(frozen=True)
class Heading:
    text: str
    simulated: bool = False


@dataclass(frozen=True)
class Answer:
    """What the reader came for, in a sentence or two."""

    text: str


@dataclass(frozen=True)
class Aside:
    text: str


@dataclass(frozen=True)
class Notes:
    items: list[str]


@dataclass(frozen=True)
class Grid:
    title: str
    headers: list[str]
    rows: dict[str, list[str]]
    corner: str = "detector"


Block = Heading | Answer | Aside | Notes | Grid


@dataclass(frozen=True)
class Result(ABC):
    """What `print_result`, `write_page` and `save_figures` take. Its fields are those of its JSON."""

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """The first is a heading."""

    def plates(self) -> Iterator["Plate"]:
        """Its figures. Matplotlib is slow to import, so import it in here."""
        return iter(())

    def to_json(self) -> str:
        return strict_json(self)


def strict_json(result: "Result | object", **beside: object) -> str:
    """A dataclass's fields, but for those left out of its repr. An infinite or undefined number is null."""
    shown = {each.name: getattr(result, each.name) for each in fields(result) if each.repr}  # type: ignore[arg-type]
    return msgspec.json.format(msgspec.json.encode(shown | beside)).decode()
