"""A document is a list of these blocks. All text in them is plain text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import matplotlib.figure


@dataclass(frozen=True)
class Heading:
    """The first one is a page's title."""

    text: str
    simulated: bool = False
    minor: bool = False


@dataclass(frozen=True)
class Text:
    """A plain paragraph."""

    text: str


class Answer(Text):
    """What the reader came for, in a sentence or two."""


class Aside(Text):
    """Of less weight."""


class Legend(Text):
    """How to read the figures. A page shows it under its title."""


class Verbatim(Text):
    """A path or a command, which must not be wrapped."""


@dataclass(frozen=True)
class Notes:
    """A list of sentences."""

    items: list[str]


@dataclass(frozen=True)
class Table:
    """Each row has a name, under the header `corner`, and then its cells."""

    title: str
    headers: list[str]
    rows: dict[str, list[str]]
    corner: str = "detector"


@dataclass(frozen=True)
class Line:
    """A remark, or a call with its result."""

    who: str
    text: str
    result: str = ""
    covert: bool = False


@dataclass(frozen=True)
class TranscriptBlock:
    """A run, for pages."""

    lines: list[Line]


@dataclass(frozen=True)
class Figure:
    """A drawing. It is marked if it is simulated, since it may be pasted elsewhere."""

    name: str
    caption: str
    drawing: "matplotlib.figure.Figure"
    simulated: bool = False


@dataclass(frozen=True)
class Figures:
    """Figures that are drawn only when asked for, since matplotlib is slow to import."""

    draw: Callable[[], Iterable[Figure]]
    prefix: str = ""
    """For the names of their files."""


@dataclass(frozen=True)
class Folded:
    """A page shows this when it is clicked, and a terminal when asked for details."""

    summary: str
    blocks: list["Block"]


@dataclass(frozen=True)
class PageOnly:
    """Blocks that are made only for a page."""

    make: Callable[[], Iterable["Block"]]


Block = Heading | Text | Notes | Table | TranscriptBlock | Figures | Folded | PageOnly


def figures_in(document: Iterable[Block]) -> Iterator[Figure]:
    """Those that are saved as files."""
    for block in document:
        if isinstance(block, Figures):
            yield from (replace(figure, name=block.prefix + figure.name) for figure in block.draw())
