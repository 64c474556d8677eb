"""A document in a terminal. It fits 80 columns."""

from collections.abc import Iterable, Iterator

import rich.table
from rich import box
from rich.console import Console, RenderableType
from rich.table import Column
from rich.text import Text

from watchglass.render import document
from watchglass.render.document import Answer, Aside, Block, Folded, Heading, Legend, Notes, Table, Verbatim
from watchglass.text import printable


def print_document(blocks: Iterable[Block], console: Console | None = None, details: bool = False) -> None:
    """Prints all but figures and transcripts, and folded blocks only with `details`."""
    console, previous = console or Console(), None
    for block in _unfolded(blocks, details):
        if previous and _needs_space(previous, block):
            console.print()
        if isinstance(block, Verbatim):
            console.print(Text(printable(block.text)), soft_wrap=True)
        else:
            for part in _laid_out(block):
                console.print(part, width=min(console.width, 100))
        previous = block


def _unfolded(blocks: Iterable[Block], details: bool) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Folded) and details:
            yield from _unfolded(block.blocks, details)
        elif isinstance(block, Heading | document.Text | Notes | Table):
            yield block


def _needs_space(previous: Block, block: Block) -> bool:
    if isinstance(block, Answer):
        return not isinstance(previous, Heading)
    return isinstance(block, Heading | Legend) or (isinstance(previous, Answer) and isinstance(block, document.Text))


def _laid_out(block: Block) -> Iterator[RenderableType]:
    match block:
        case Heading():
            mark = "SIMULATED  " if block.simulated else ""
            yield Text.assemble((mark, "bold yellow"), (printable(block.text), "bold"))
        case document.Text():
            yield Text(printable(block.text), "dim" if isinstance(block, Aside | Legend) else "")
        case Notes():
            yield from _bullets(block.items)
        case Table():
            yield from _table(block)


def _bullets(notes: list[str]) -> Iterator[RenderableType]:
    if notes:
        grid = rich.table.Table.grid("", Column(overflow="fold"), padding=(0, 1))
        for note in notes:
            grid.add_row("-", Text(printable(note)))
        yield from (Text(), grid)


def _table(table: Table) -> Iterator[RenderableType]:
    made = rich.table.Table(
        Column(table.corner, overflow="fold"),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        padding=(0, 0, 0, 1),
    )
    for header in table.headers:
        made.add_column(Text(header), justify="right", no_wrap=True)
    for name, cells in table.rows.items():
        # A union too long for its column breaks after the plus.
        label = name.replace("+", "+\n", 1) if len(name) > 22 and " " not in name else name
        made.add_row(Text(printable(label)), *map(Text, cells))
    yield from (Text(f"\n{printable(table.title)}", "bold") if table.title else Text(), made)
