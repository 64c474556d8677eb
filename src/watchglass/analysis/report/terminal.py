"""The report in a terminal, 80 columns wide."""

from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.text import Text

from watchglass.analysis.report.results import Report
from watchglass.analysis.report.sentences import across_groups, legend_of
from watchglass.analysis.report.tables import detail_grids, facts_of, main_grids, protocol_grids
from watchglass.render.terminal import bullets, heading, print_parts, table
from watchglass.text import printable


def print_report(report: Report, console: Console | None = None, *, details: bool = False) -> None:
    print_parts(_parts(report, details), console)


def _parts(report: Report, details: bool) -> Iterator[RenderableType]:
    for sentence in across_groups(report):
        yield Text(f"{printable(sentence)}\n", "bold")
    for tradeoff in report.protocols:
        yield heading(tradeoff.heading)
        for grid in protocol_grids(tradeoff):
            yield from table(grid)
        yield from (*bullets(tradeoff.notes), Text())
    for group in report.groups:
        yield heading(group.heading)
        if group.answer:
            yield Text(f"{printable(group.answer)}\n")
        yield from (Text(printable(fact)) for fact in facts_of(group))
        for grid in (*main_grids(group), *(detail_grids(group) if details else ())):
            yield from table(grid)
        yield from (*bullets(group.notes), Text())
    yield Text(legend_of(report), "dim")
    yield from bullets(report.input_notes)
