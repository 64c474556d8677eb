"""A calibration as a document."""

from collections.abc import Iterator
from functools import partial

from watchglass.analysis.game.results import CalibrationReport, GroupGame
from watchglass.analysis.game.tables import game_tables, stakes_of
from watchglass.render.document import Block, Figure, Figures, Heading, Legend, Notes, PageOnly, Text


def document_of(report: CalibrationReport) -> Iterator[Block]:
    """Each group's game, with every table."""
    yield PageOnly(lambda: [Heading("The concealment game")])
    for number, group in enumerate(report.groups, 1):
        yield Heading(group.title, group.simulated)
        yield from summary_blocks(group, f"{number}-" if len(report.groups) > 1 else "")
        yield from game_tables(group)
        yield Notes(group.notes)
    if any(result.observed for group in report.groups for result in group.detectors.values()):
        effort = report.effort or "the instructed level"
        yield Legend(f"Concealment is {effort}. Target FPR {100 * report.target_fpr:g}%. Brackets hold 95% intervals.")
    yield Notes(report.input_notes)


def summary_blocks(group: GroupGame, prefix: str = "") -> list[Block]:
    """The stakes, the conclusions and the figures."""
    return [Text(stakes_of(group)), Notes(group.summary), Figures(partial(_figures, group), prefix)]


def _figures(group: GroupGame) -> Iterator[Figure]:
    from watchglass.analysis.game.figures import game_figures

    return game_figures(group)
