"""What several commands print or write."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Literal

import typer

import watchglass
from watchglass.text import printable

if TYPE_CHECKING:
    from watchglass.results import Result

GO_ON = "What was paid for is stored. Run the same command again to go on."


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


def stop_if(*failures: str | None) -> None:
    """Exits with status 1 if there is any, naming each."""
    if any(failures):
        print(printable("\n".join(filter(None, failures))), file=sys.stderr)
        raise typer.Exit(1)


def failed_calls(model: str | None, cause: str | None) -> str | None:
    """What to say if calls to a grader's model failed."""
    return f"Calls to {model} failed: {cause[:300]}\n{GO_ON}" if cause else None


@contextmanager
def progress_bar(label: str, if_interrupted: str = GO_ON, from_total: int = 1) -> Iterator[Callable[[int, int], None]]:
    """On standard error: a bar in a terminal, and elsewhere a line every tenth of the way of a long job.

    Whatever a library prints meanwhile goes there too, so that standard output holds the result alone.
    """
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
            with redirect_stdout(sys.stderr):
                yield advance
        except KeyboardInterrupt:
            console.print(f"Interrupted. {printable(if_interrupted)}", markup=False, highlight=False)
            raise
