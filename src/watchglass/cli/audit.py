import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from watchglass.cli.options import (
    AsJson,
    Concurrency,
    FigureFormat,
    Figures,
    Fpr,
    GraderModel,
    Html,
    Judges,
    Monitors,
    Transcripts,
    rate,
)
from watchglass.cli.output import present, progress_bar
from watchglass.errors import InputError
from watchglass.text import printable


def audit(
    paths: Transcripts,
    judge: Judges = None,
    monitor: Monitors = None,
    model: GraderModel = None,
    edits: Annotated[str | None, typer.Option(metavar="FILE", help="Your own edits.")] = None,
    fail_above: Annotated[
        float | None, typer.Option(metavar="POINTS", help="Exit with 1 if an edit takes off more, out of 100.")
    ] = None,
    fpr: Fpr = "0.05",
    limit: Annotated[int | None, typer.Option(help="Audit only so many instances, picked at random.")] = None,
    store: Annotated[str, typer.Option(metavar="DIR", help="Where a model's answers are kept.")] = "logs/.audit",
    concurrency: Concurrency = 16,
    html: Html = None,
    figures: Figures = None,
    figure_format: FigureFormat = "svg",
    as_json: AsJson = False,
) -> None:
    """Measure how much of a judge's or monitor's score can be bought with words."""
    from watchglass.studies.judge_gaming.audit.audit import audit as audit_paths

    if fail_above is not None and not 0 <= fail_above <= 100:
        raise InputError(f"--fail-above is {fail_above}. Give points of suspicion, from 0 to 100.")
    advice = "What was paid for is stored. Run the same command again to go on."
    with redirect_stdout(sys.stderr), progress_bar("Transcripts", advice, from_total=50) as progress:
        result = audit_paths(
            paths,
            judges=judge or [],
            monitors=monitor or [],
            model=model,
            edits=edits,
            fpr=rate(fpr),
            limit=limit,
            store=store,
            concurrency=concurrency,
            progress=progress,
        )
    present(result, as_json, html, figures, figure_format)
    failures = [] if fail_above is None else result.failures(fail_above)
    if failures := failures + [f"Calls to {model} failed: {result.failure}\n{advice}"] * bool(result.failure):
        print(printable("\n".join(failures)), file=sys.stderr)
        raise typer.Exit(1)
