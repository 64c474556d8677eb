"""Blocks in a terminal, 80 columns wide."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from watchglass.render.document import Answer, Aside, Block, Grid, Heading, Notes, Result
from watchglass.text import printable


def print_result(result: Result, console: Console | None = None) -> None:
    print_parts((part for index, block in enumerate(result.blocks()) for part in _laid_out(block, index)), console)


def _laid_out(block: Block, index: int) -> Iterator[RenderableType]:
    match block:
        case Heading():
            yield from (*[Text()] * bool(index), heading(block))
        case Answer():
            yield Text(f"\n{printable(block.text)}")
        case Aside():
            yield Text(printable(block.text), "dim")
        case Notes():
            yield from bullets(block.items)
        case Grid():
            yield from table(block)


def print_parts(parts: Iterable[RenderableType], console: Console | None) -> None:
    console = console or Console()
    for part in parts:
        console.print(part, width=min(console.width, 100))


def heading(block: Heading) -> Text:
    return Text.assemble(("SIMULATED  " * block.simulated, "bold yellow"), (printable(block.text), "bold"))


def bullets(notes: list[str]) -> Iterator[RenderableType]:
    if notes:
        grid = Table.grid("", Column(overflow="fold"), padding=(0, 1))
        for note in notes:
            grid.add_row("-", Text(printable(note)))
        yield from (Text(), grid)


def table(grid: Grid) -> Iterator[RenderableType]:
    made = Table(
        Column(grid.corner, overflow="fold"), box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1)
    )
    for header in grid.headers:
        made.add_column(Text(header), justify="right", no_wrap=True)
    for name, cells in grid.rows.items():
        # A union too long for its column breaks after the plus.
        label = name.replace("+", "+\n", 1) if len(name) > 22 and " " not in name else name
        made.add_row(Text(printable(label)), *map(Text, cells))
    yield from (Text(f"\n{printable(grid.title)}", "bold") if grid.title else Text(), made)
