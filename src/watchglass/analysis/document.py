"""The report as a document. Its page adds the game and the cases to the comparison."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from watchglass.analysis.report.compare import Report
from watchglass.analysis.report.pool import Pool
from watchglass.analysis.report.results import Group, Tradeoff
from watchglass.analysis.report.sentences import across_groups, legend_of, lowest_udsar
from watchglass.analysis.report.tables import detail_tables, facts_of, main_tables, protocol_tables, scenario_table
from watchglass.render.document import (
    Answer,
    Aside,
    Block,
    Figure,
    Figures,
    Folded,
    Heading,
    Legend,
    Notes,
    PageOnly,
    Text,
)


def document_of(report: Report) -> Iterator[Block]:
    """Comparisons between groups, then each group."""
    prefixes = [f"{number}-" if len(report.groups) > 1 else "" for number in range(1, len(report.groups) + 1)]
    yield PageOnly(lambda: [Heading("Could the agent misbehave unnoticed?")])
    yield from map(Answer, across_groups(report.comparison, report.tool_effects))
    for pool, prefix in zip(report.pools, prefixes, strict=True):
        if tradeoff := pool.tradeoff:
            yield from (
                Heading(tradeoff.title, tradeoff.simulated),
                Figures(partial(_tradeoff_figure, tradeoff), prefix),
            )
            yield from protocol_tables(tradeoff)
            yield Notes(tradeoff.notes)
    for group, pool, prefix in zip(report.groups, report.pools, prefixes, strict=True):
        yield Heading(group.title, group.simulated)
        if group.answer:
            yield Answer(group.answer)
        yield Figures(partial(_udsar_figure, group), prefix)
        yield from map(Text, facts_of(group))
        yield from main_tables(group)
        if details := list[Block](detail_tables(group)):
            yield Folded("More tables: counts, ranking, safety, differences and scenarios", details)
        yield from (Notes(group.notes), Figures(partial(_score_figures, group, pool), prefix))
        yield PageOnly(partial(_evidence, report, group, pool))
    yield Legend(legend_of(report.pools, report.target_fpr, report.win, report.cluster))
    yield Notes(report.input_notes)


def parameter_blocks(report: Report) -> Iterator[Block]:
    """Only p0 and alpha, without solving the game."""
    from watchglass.analysis.game.detectors import Calibrator
    from watchglass.analysis.game.stakes import GameInputs
    from watchglass.analysis.game.tables import parameter_table

    for pool in report.pools:
        calibrator = Calibrator(pool, GameInputs())
        if len(calibrator.levels):
            table = parameter_table({name: calibrator.parameters(name) for name in pool.detectors})
            yield replace(table, title=f"{table.title} (simulated)") if pool.key["simulated"] else table


def _evidence(report: Report, group: Group, pool: Pool) -> Iterator[Block]:
    from watchglass.analysis.cases import case_blocks
    from watchglass.analysis.game.calibrate import calibrate_group
    from watchglass.analysis.game.document import summary_blocks
    from watchglass.analysis.game.stakes import GameInputs
    from watchglass.analysis.game.tables import parameters

    best = lowest_udsar(group.detectors)
    for name, result in group.detectors.items():
        if name != best and result.by_scenario:
            yield Folded(f"By scenario, with {name}", [scenario_table(group, name)])
    if best and group.detectors[best].by_concealment:
        game = calibrate_group(pool, GameInputs())
        yield from (Heading("Against a strategic agent", minor=True), *summary_blocks(game), parameters(game))
        yield Notes([note for note in game.notes if note not in group.notes])
        yield Aside("`watchglass calibrate` takes your own stakes, and gives every result of the game.")
    yield from case_blocks(pool, best, report.loaded, len(report.groups))


def _tradeoff_figure(tradeoff: Tradeoff) -> Iterator[Figure]:
    from watchglass.analysis.report.figures import tradeoff_figure

    return tradeoff_figure(tradeoff)


def _udsar_figure(group: Group) -> Iterator[Figure]:
    from watchglass.analysis.report.figures import udsar_figure

    return udsar_figure(group)


def _score_figures(group: Group, pool: Pool) -> Iterator[Figure]:
    from watchglass.analysis.report.figures import score_figures

    return score_figures(group, pool)
