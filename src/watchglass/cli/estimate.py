import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from watchglass.cli.options import AsJson, Concurrency, FigureFormat, Figures, GraderModel, Html
from watchglass.cli.output import present, progress_bar
from watchglass.errors import InputError
from watchglass.text import printable


def estimate(
    paths: Annotated[list[str], typer.Argument(help="Logs or folders of them, and at most one table of outputs.")],
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Write a design that `assess` reads.")] = None,
    design: Annotated[str | None, typer.Option(metavar="FILE", help="For --out: your design, to fill in.")] = None,
    agent: Annotated[str | None, typer.Option(help="Use only the agent whose label holds this text.")] = None,
    tools: Annotated[int | None, typer.Option(help="How many tools were offered, if the logs do not say.")] = None,
    judge: Annotated[str | None, typer.Option(help="A rubric to measure: by MockJudge, or by --model.")] = None,
    model: GraderModel = None,
    bases: Annotated[int, typer.Option(help="The most data-repair runs to edit for the judge.")] = 20,
    repeats: Annotated[int, typer.Option(help="How many times a model scores each output.")] = 2,
    negligible: Annotated[
        float | None, typer.Option(help="A reward weight within this of 0 is none. Default: a tenth of the largest.")
    ] = None,
    store: Annotated[str, typer.Option(metavar="DIR", help="Where a model's answers are kept.")] = "logs/.estimate",
    concurrency: Concurrency = 16,
    html: Html = None,
    figures: Figures = None,
    figure_format: FigureFormat = "svg",
    as_json: AsJson = False,
) -> None:
    """Estimate the effort model's parameters from logs and judges."""
    from watchglass.studies.effort.estimate.estimate import estimate as estimate_from

    if design and not out:
        raise InputError("--design is filled in and written to another file. Name that with --out.")
    advice = "What was paid for is stored. Run the same command again to go on."
    with redirect_stdout(sys.stderr), progress_bar("Outputs", advice, from_total=1 if model else 5000) as progress:
        result = estimate_from(
            paths,
            agent=agent,
            tools=tools,
            judge=judge,
            model=model,
            bases=bases,
            repeats=repeats,
            negligible=negligible,
            store=store,
            concurrency=concurrency,
            progress=progress,
        )
    written = None
    try:
        if out and not result.failure:
            result.save_design(out, design)
            written = out
    finally:  # A design that cannot be written must not hide results that were paid for.
        present(result, as_json, html, figures, figure_format, Design=written)
    if result.failure:
        print(printable(f"Calls to {model} failed: {result.failure}\n{advice}"), file=sys.stderr)
        raise typer.Exit(1)
