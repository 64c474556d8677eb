"""A calibration in a terminal."""

from collections.abc import Iterator
from dataclasses import replace

from rich.console import Console, RenderableType
from rich.text import Text

from watchglass.analysis.game.detectors import Calibrator
from watchglass.analysis.game.results import CalibrationReport
from watchglass.analysis.game.stakes import Inputs
from watchglass.analysis.game.tables import grids, parameter_grid, stakes_of
from watchglass.analysis.report.results import Report
from watchglass.render.terminal import bullets, heading, print_parts, table


def print_calibration(report: CalibrationReport, console: Console | None = None) -> None:
    print_parts(_parts(report), console)


def print_parameters(report: Report, console: Console | None = None) -> None:
    """Only p0 and alpha, without solving the game."""
    for pool in report.pools:
        calibrator = Calibrator(pool, Inputs())
        if len(calibrator.levels):
            grid = parameter_grid({name: calibrator.parameters(name) for name in pool.detectors})
            print_parts(table(replace(grid, title=grid.title + " (simulated)" * pool.key["simulated"])), console)


def _parts(report: CalibrationReport) -> Iterator[RenderableType]:
    for group in report.groups:
        yield from (heading(group.heading), Text(stakes_of(group)), *bullets(group.summary))
        for grid in grids(group):
            yield from table(grid)
        yield from (*bullets(group.notes), Text())
    if any(result.observed for group in report.groups for result in group.detectors.values()):
        effort = report.effort or "the instructed level"
        yield Text(
            f"Concealment is {effort}. Target FPR {100 * report.target_fpr:g}%. Brackets hold 95% intervals.", "dim"
        )
    yield from bullets(report.input_notes)
