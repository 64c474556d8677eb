"""Shows any result. The nearest `document.py` at or above the result's own package turns it into a document."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

from watchglass.outputs import PathLike, write_files
from watchglass.render.document import Block, figures_in
from watchglass.results import Result

if TYPE_CHECKING:
    from rich.console import Console


def document_of(result: Result) -> list[Block]:
    """The result as blocks of text, tables and figures."""
    package = type(result).__module__
    while isinstance(result, Result) and (package := package.rpartition(".")[0]):
        if find_spec(f"{package}.document"):
            return list(import_module(f"{package}.document").document_of(result))
    raise TypeError(f"There is no document for a {type(result).__name__}.")


def print_result(result: Result, console: "Console | None" = None, *, details: bool = False) -> None:
    """Prints any result. With `details`, the tables that a page folds away are printed too."""
    from watchglass.render.terminal import print_document

    print_document(document_of(result), console, details)


def write_page(result: Result, path: PathLike) -> None:
    """Writes one HTML file that needs no network and runs no script."""
    from watchglass.render.page import page_of

    write_files({str(path): page_of(document_of(result))}, result.inputs)


def save_figures(result: Result, folder: PathLike, figure_format: Literal["svg", "pdf"] = "svg") -> None:
    """Saves each figure as NAME.svg or NAME.pdf, after its group's number if there are several groups."""
    from watchglass.render.figures import drawn

    figures = figures_in(document_of(result))
    write_files(
        {f"{folder}/{each.name}.{figure_format}": drawn(each, figure_format) for each in figures}, result.inputs
    )


print_report = print_calibration = print_result
