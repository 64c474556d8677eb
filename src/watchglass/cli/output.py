"""What several commands print or write."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

import watchglass
from watchglass.text import printable

if TYPE_CHECKING:
    from watchglass.results import Result


def present(
    result: "Result",
    as_json: bool,
    html: str | None = None,
    figures: str | None = None,
    figure_format: Literal["svg", "pdf"] = "svg",
    *,
    details: bool = False,
    **written: str | None,
) -> None:
    """Writes the page and the figures, prints the result, and names every file that was written."""
    try:  # Files come first, since a closed pipe ends the program.
        if html:
            watchglass.write_page(result, html)
        if figures:
            watchglass.save_figures(result, figures, figure_format)
    finally:  # A page that cannot be written must not hide results that were paid for.
        if as_json:
            print(result.to_json())
        else:
            watchglass.print_result(result, details=details)
    announce(as_json, **written, Figures=figures, Page=html)


def announce(as_json: bool, **written: str | None) -> None:
    """Names the files that were written, without spoiling JSON."""
    for what, path in written.items():
        if path:
            print(f"{what}: {printable(path)}", file=sys.stderr if as_json else sys.stdout)


@contextmanager
def progress_bar(label: str, if_interrupted: str, from_total: int = 1) -> Iterator[Callable[[int, int], None]]:
    """On standard error: a bar in a terminal, and elsewhere a line every tenth of the way of a long job."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    tenths = 0
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=None)

        def advance(done: int, total: int) -> None:
            nonlocal tenths
            bar.update(task, completed=done, total=total)
            if not console.is_terminal and total >= from_total and 10 * done // total > tenths:
                tenths = 10 * done // total
                console.print(f"{label}: {done}/{total}")

        try:
            yield advance
        except KeyboardInterrupt:
            console.print(f"Interrupted. {printable(if_interrupted)}", markup=False, highlight=False)
            raise
