"""Writes pages and figures to files."""

import base64
import io
import warnings
from typing import Literal

import jinja2
import matplotlib
from matplotlib.figure import Figure

from watchglass.analysis.cases import cases_of
from watchglass.analysis.game import tables
from watchglass.analysis.game.calibrate import calibrate_group
from watchglass.analysis.game.figures import game_plates
from watchglass.analysis.game.results import CalibrationReport
from watchglass.analysis.game.stakes import Inputs
from watchglass.analysis.report import sentences
from watchglass.analysis.report import tables as grids
from watchglass.analysis.report.figures import report_plates
from watchglass.analysis.report.results import Report
from watchglass.errors import writing
from watchglass.render.document import Result
from watchglass.runs.paths import PathLike

FigureFormat = Literal["svg", "pdf"]
_MISSING_LETTER = "Glyph .* missing from"


def write_page(result: Report | CalibrationReport | Result, path: PathLike) -> None:
    """One HTML file that needs no network and runs no script."""
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "templates"), autoescape=True)
    templates.globals |= {
        "as_image": _as_image,
        "cases_of": cases_of,
        "game_of": lambda pool: calibrate_group(pool, Inputs()),
        "game_plates": game_plates,
        "report_plates": report_plates,
        "grids": grids,
        "sentences": sentences,
        "tables": tables,
    }
    name = {Report: "report", CalibrationReport: "game"}.get(type(result), "result")
    page = templates.get_template(f"{name}.html").render(report=result)
    with writing(path) as file:
        file.write_text(page, encoding="utf-8", errors="replace")


def save_figures(
    result: Report | CalibrationReport | Result, folder: PathLike, figure_format: FigureFormat = "svg"
) -> None:
    """Each figure as NAME.svg or NAME.pdf, after its group's number if there are several groups."""
    if isinstance(result, Report):
        plates = [report_plates(group, pool) for group, pool in zip(result.groups, result.pools, strict=True)]
    elif isinstance(result, CalibrationReport):
        plates = [game_plates(group) for group in result.groups]
    else:
        plates = [result.plates()]
    for number, of_group in enumerate(plates, 1):
        for plate in of_group:
            with writing(f"{folder}/{f'{number}-' * (len(plates) > 1)}{plate.name}.{figure_format}") as file:
                file.write_bytes(_drawn(plate.figure, figure_format))


def _as_image(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(_drawn(figure, 'svg')).decode()}"


def _drawn(figure: Figure, figure_format: FigureFormat) -> bytes:
    if figure_format != "svg":
        return _saved(figure, figure_format)
    # Where matplotlib's font lacks a letter, as in Chinese, the text stays text for the viewer's own fonts to draw.
    with warnings.catch_warnings():
        try:
            warnings.filterwarnings("error", _MISSING_LETTER)
            return _saved(figure, "svg")
        except UserWarning:
            warnings.filterwarnings("ignore", _MISSING_LETTER)
            with matplotlib.rc_context({"svg.fonttype": "none"}):
                return _saved(figure, "svg")


def _saved(figure: Figure, figure_format: FigureFormat) -> bytes:
    content = io.BytesIO()
    # No date and fixed ids, so that the same data give the same file. Journals refuse Type 3 fonts.
    with matplotlib.rc_context({"svg.hashsalt": "watchglass", "pdf.fonttype": 42}):
        figure.savefig(
            content, format=figure_format, metadata={"Date" if figure_format == "svg" else "CreationDate": None}
        )
    return content.getvalue()
