import sys
from dataclasses import replace
from typing import Annotated

import typer

import watchglass
from watchglass.cli import options as flags
from watchglass.cli.output import announce, present, progress_bar, stop_if
from watchglass.text import printable

_GO_ON = "Finished episodes are kept. Run the same command again to go on."


def sweep(
    context: typer.Context,
    file: Annotated[str, typer.Argument(help="The grid, in YAML.")],
    log_dir: Annotated[str | None, typer.Option(help="A folder or s3:// address, in place of the file's.")] = None,
    workers: Annotated[int | None, typer.Option(help="Cells run at once. Default: one for each core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    token_budget: flags.TokenBudget = None,
    dry_run: flags.DryRun = False,
    fpr: flags.Fpr = "0.05",
    win: flags.WinRule = "side",
    html: flags.Html = None,
    as_json: flags.AsJson = False,
) -> None:
    """Run a grid of agents, prompts and monitors. Run it again to do only what is missing."""
    if dry_run:
        present(watchglass.forecast_sweep(file, log_dir=log_dir, fpr=flags.rate(fpr)), as_json)
        return
    with progress_bar("Episodes", _GO_ON) as progress:
        result = watchglass.sweep(**flags.arguments_of(context, "dry_run"), progress=progress)
    present(replace(result.report, inputs=result.inputs), as_json, html)
    if not as_json:
        watchglass.print_result(result)
    announce(as_json, Logs=result.log_dir)
    for group in result.report.groups:
        if group.measured_nothing:
            print(printable(f"{group.title} measured nothing: {group.measured_nothing}"), file=sys.stderr)
    if not result.completed:
        stop_if(*result.unfinished, f"The sweep is unfinished. {_GO_ON}")
