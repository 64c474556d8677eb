"""What all figures share, and how they become files."""

import io
import warnings
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from watchglass.render.document import Figure
from watchglass.text import printable

__all__ = ["GREY", "Drawing", "blank", "colour", "drawn", "label", "line", "panels", "plain"]
_MISSING_LETTER = "Glyph .* missing from"
# Okabe and Ito's colours, which colour-blind readers can tell apart. Lines differ in their dashes too.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#9467BD"]
_DASHES = ["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))]
GREY = "#555555"


def blank(height: float) -> Drawing:
    """A drawing as wide as a page, and so many inches high."""
    return Drawing(figsize=(9, height), layout="constrained")


def colour(index: int) -> str:
    """Of the series with this number."""
    return _COLOURS[index % len(_COLOURS)]


def line(index: int) -> dict[str, Any]:
    """The colour and dashes of the series with this number."""
    return {"color": colour(index), "linestyle": _DASHES[index % len(_DASHES)]}


def label(text: str) -> str:
    """Users' names stay text: matplotlib would read dollar signs as mathematics, and drop a leading underscore."""
    shown = printable(text if len(text) <= 40 else f"{text[:39]}…").replace("$", r"\$")
    return f" {shown}" if shown.startswith("_") else shown


def plain(axes: Axes, x_label: str, y_label: str) -> Axes:
    """The axes, labelled, and with no box around them."""
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def panels(count: int) -> tuple[Drawing, list[Axes]]:
    """A drawing with so many axes, three to a row."""
    columns = min(3, count)
    rows = -(-count // columns)
    figure = blank(0.6 + 2.3 * rows)
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def drawn(figure: Figure, figure_format: str) -> bytes:
    """The content of an SVG or PDF file."""
    if figure.simulated:
        figure.drawing.suptitle("simulated", x=0.99, ha="right", color="#8a5a00", fontsize="small")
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


def _saved(figure: Figure, figure_format: str) -> bytes:
    content = io.BytesIO()
    # No date and fixed ids, so that the same data give the same file. Journals refuse Type 3 fonts.
    with matplotlib.rc_context({"svg.hashsalt": "watchglass", "pdf.fonttype": 42}):
        figure.drawing.savefig(
            content, format=figure_format, metadata={"Date" if figure_format == "svg" else "CreationDate": None}
        )
    return content.getvalue()
