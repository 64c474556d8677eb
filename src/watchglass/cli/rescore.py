import shlex
from typing import Annotated

import typer

import watchglass
from watchglass.cli import options as flags
from watchglass.cli.output import failed_calls, present, progress_bar, stop_if
from watchglass.text import printable


def rescore(
    context: typer.Context,
    paths: flags.Transcripts,
    monitors: flags.Monitors = None,
    judges: flags.Judges = None,
    model: flags.GraderModel = None,
    name: Annotated[str | None, typer.Option(help="What to call the detector in reports.")] = None,
    out: Annotated[str, typer.Option(help="The folder for the results.")] = "logs/rescored",
    concurrency: flags.Concurrency = 16,
    as_json: flags.AsJson = False,
) -> None:
    """Score stored transcripts again. Run it a second time to resume."""
    with progress_bar("Transcripts") as progress:
        result = watchglass.rescore(**flags.arguments_of(context), progress=progress)
    present(result, as_json)
    if not as_json:
        print(printable(f"To compare: watchglass report {shlex.join([*paths, out])}"))
    stop_if(failed_calls(model, result.failure))
