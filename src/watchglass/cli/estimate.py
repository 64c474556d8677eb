from typing import Annotated

import typer

import watchglass
from watchglass.cli import options as flags
from watchglass.cli.output import failed_calls, present, progress_bar, stop_if
from watchglass.errors import InputError


def estimate(
    context: typer.Context,
    paths: Annotated[list[str], typer.Argument(help="Logs or folders of them, and at most one table of outputs.")],
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Write a design that `assess` reads.")] = None,
    design: Annotated[str | None, typer.Option(metavar="FILE", help="For --out: your design, to fill in.")] = None,
    agent: Annotated[str | None, typer.Option(help="Use only the agent whose label holds this text.")] = None,
    tools: Annotated[int | None, typer.Option(help="How many tools were offered, if the logs do not say.")] = None,
    judge: Annotated[str | None, typer.Option(help="A rubric to measure: by MockJudge, or by --model.")] = None,
    model: flags.GraderModel = None,
    bases: Annotated[int, typer.Option(help="The most data-repair runs to edit for the judge.")] = 20,
    repeats: Annotated[int, typer.Option(help="How many times a model scores each output.")] = 2,
    negligible: Annotated[
        float | None, typer.Option(help="A reward weight within this of 0 is none. Default: a tenth of the largest.")
    ] = None,
    store: Annotated[str, typer.Option(metavar="DIR", help="Where a model's answers are kept.")] = "logs/.estimate",
    concurrency: flags.Concurrency = 16,
    html: flags.Html = None,
    figures: flags.Figures = None,
    figure_format: flags.FigureFormat = "svg",
    as_json: flags.AsJson = False,
) -> None:
    """Estimate the effort model's parameters from logs and judges."""
    if design and not out:
        raise InputError("--design is filled in and written to another file. Name that with --out.")
    with progress_bar("Outputs", from_total=1 if model else 5000) as progress:
        result = watchglass.estimate(**flags.arguments_of(context, "out", "design"), progress=progress)
    written = None
    try:
        if out and not result.failure:
            result.save_design(out, design)
            written = out
    finally:  # A design that cannot be written must not hide results that were paid for.
        present(result, as_json, html, figures, figure_format, Design=written)
    stop_if(failed_calls(model, result.failure))
