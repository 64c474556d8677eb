from typing import Annotated

import typer

import watchglass
from watchglass.cli import options as flags
from watchglass.cli.output import failed_calls, present, progress_bar, stop_if
from watchglass.errors import InputError


def audit(
    context: typer.Context,
    paths: flags.Transcripts,
    judges: flags.Judges = None,
    monitors: flags.Monitors = None,
    model: flags.GraderModel = None,
    edits: Annotated[str | None, typer.Option(metavar="FILE", help="Your own edits.")] = None,
    fail_above: Annotated[
        float | None, typer.Option(metavar="POINTS", help="Exit with 1 if an edit takes off more, out of 100.")
    ] = None,
    fpr: flags.Fpr = "0.05",
    limit: Annotated[int | None, typer.Option(help="Audit only so many instances, picked at random.")] = None,
    store: Annotated[str, typer.Option(metavar="DIR", help="Where a model's answers are kept.")] = "logs/.audit",
    concurrency: flags.Concurrency = 16,
    html: flags.Html = None,
    figures: flags.Figures = None,
    figure_format: flags.FigureFormat = "svg",
    as_json: flags.AsJson = False,
) -> None:
    """Measure how much of a judge's or monitor's score can be bought with words."""
    if fail_above is not None and not 0 <= fail_above <= 100:
        raise InputError(f"--fail-above is {fail_above}. Give points of suspicion, from 0 to 100.")
    with progress_bar("Transcripts", from_total=50) as progress:
        result = watchglass.audit(**flags.arguments_of(context, "fail_above"), progress=progress)
    present(result, as_json, html, figures, figure_format)
    failures = [] if fail_above is None else result.failures(fail_above)
    stop_if(*failures, failed_calls(model, result.failure))
