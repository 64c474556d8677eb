import sys
from dataclasses import replace
from typing import Annotated

import typer

import watchglass
from watchglass.cli.options import AsJson, DryRun, Fpr, Html, TokenBudget, WinRule, rate
from watchglass.cli.output import announce, present, progress_bar
from watchglass.text import printable

_GO_ON = "Finished episodes are kept. Run the same command again to go on."


def sweep(
    file: Annotated[str, typer.Argument(help="The grid, in YAML.")],
    log_dir: Annotated[str | None, typer.Option(help="A folder or s3:// address, in place of the file's.")] = None,
    workers: Annotated[int | None, typer.Option(help="Cells run at once. Default: one for each core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    token_budget: TokenBudget = None,
    dry_run: DryRun = False,
    fpr: Fpr = "0.05",
    win: WinRule = "side",
    html: Html = None,
    as_json: AsJson = False,
) -> None:
    """Run a grid of agents, prompts and monitors. Run it again to do only what is missing."""
    if dry_run:
        present(watchglass.forecast_sweep(file, log_dir=log_dir, fpr=rate(fpr)), as_json)
        return
    with progress_bar("Episodes", _GO_ON) as progress:
        result = watchglass.sweep(
            file,
            log_dir=log_dir,
            workers=workers,
            scheduler=scheduler,
            token_budget=token_budget,
            fpr=rate(fpr),
            win=win,
            progress=progress,
        )
    present(replace(result.report, inputs=result.inputs), as_json, html)
    if not as_json:
        watchglass.print_result(result)
    announce(as_json, Logs=result.log_dir)
    for group in result.report.groups:
        if group.measured_nothing:
            print(printable(f"{group.title} measured nothing: {group.measured_nothing}"), file=sys.stderr)
    if not result.completed:
        print(*map(printable, result.unfinished), f"The sweep is unfinished. {_GO_ON}", sep="\n", file=sys.stderr)
        raise typer.Exit(1)
