import shlex
import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from watchglass.cli.options import AsJson, Concurrency, GraderModel, Judges, Monitors, Transcripts
from watchglass.cli.output import present, progress_bar
from watchglass.text import printable


def rescore(
    paths: Transcripts,
    monitor: Monitors = None,
    judge: Judges = None,
    model: GraderModel = None,
    name: Annotated[str | None, typer.Option(help="What to call the detector in reports.")] = None,
    out: Annotated[str, typer.Option(help="The folder for the results.")] = "logs/rescored",
    concurrency: Concurrency = 16,
    as_json: AsJson = False,
) -> None:
    """Score stored transcripts again. Run it a second time to resume."""
    from watchglass.evals.scoring.rescore import rescore as rescore_paths

    advice = "What was paid for is stored. Run the same command again to go on."
    with redirect_stdout(sys.stderr), progress_bar("Transcripts", advice) as progress:
        result = rescore_paths(
            paths,
            monitors=monitor or [],
            judges=judge or [],
            model=model,
            name=name,
            out=out,
            concurrency=concurrency,
            progress=progress,
        )
    present(result, as_json)
    if not as_json:
        print(printable(f"To compare: watchglass report {shlex.join([*paths, out])}"))
    if result.failure:
        print(printable(f"Calls to {model} failed: {result.failure[:300]}\n{advice}"), file=sys.stderr)
        raise typer.Exit(1)
