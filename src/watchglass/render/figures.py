"""What all figures share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from watchglass.text import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart. Lines differ in their dashes too.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_DASHES = ["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))]
GREY = "#555555"


@dataclass(frozen=True)
class Plate:
    name: str
    caption: str
    figure: Figure


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def line(index: int) -> dict[str, Any]:
    return {"color": colour(index), "linestyle": _DASHES[index % len(_DASHES)]}


def label(text: str) -> str:
    """Users' names stay text: matplotlib would read dollar signs as mathematics, and drop a leading underscore."""
    return " " * text.startswith("_") + printable(text if len(text) <= 40 else f"{text[:39]}…").replace("$", r"\$")


def plain(axes: Axes, x_label: str, y_label: str) -> Axes:
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def panels(count: int) -> tuple[Figure, list[Axes]]:
    columns = min(3, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(9, 0.6 + 2.3 * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def marked(plates: Iterator[Plate], simulated: bool) -> Iterator[Plate]:
    """A figure that is pasted elsewhere must still say that it is simulated."""
    for plate in plates:
        if simulated:
            plate.figure.suptitle("simulated", x=0.99, ha="right", color="#8a5a00", fontsize="small")
        yield plate
