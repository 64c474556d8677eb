import gc
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Annotated

import typer

from watchglass.cli import options as flags
from watchglass.cli.options import AsJson, DryRun, Fpr, Html, TokenBudget, WinRule
from watchglass.cli.output import present, progress_bar
from watchglass.text import printable


def run(
    context: typer.Context,
    model: Annotated[str | None, typer.Option(help="The agent, such as openai/gpt-5. Default: simulated.")] = None,
    monitor_model: flags.MonitorModel = None,
    judge_model: Annotated[str | None, typer.Option(help="Applies each rubric beside MockJudge.")] = None,
    trusted_model: Annotated[str | None, typer.Option(help="For the protocols defer and edit.")] = None,
    log_dir: Annotated[str, typer.Option(help="Where the log goes.")] = "logs",
    limit: Annotated[int | None, typer.Option(help="Run only the first so many samples.")] = None,
    epochs: Annotated[int, typer.Option(help="How many times each sample is run.")] = 1,
    scenarios: flags.Scenarios = None,
    seeds: Annotated[str | None, typer.Option(metavar="N|N,...", help="How many, or which. Default: 4.")] = None,
    first_seed: flags.FirstSeed = None,
    concealment: Annotated[str | None, typer.Option(metavar="LEVEL,...", help="Default: 0,1,2,3.")] = None,
    monitors: flags.TaskMonitors = None,
    judges: flags.TaskJudges = None,
    report_tool: flags.ReportTool = True,
    report_condition: flags.Condition = None,
    prompts: flags.Prompts = None,
    protocol: Annotated[str | None, typer.Option(metavar="NAME", help="audit, defer, resample or edit.")] = None,
    thresholds: Annotated[str | None, typer.Option(metavar="FILE", help="For a protocol, as saved by report.")] = None,
    watch: Annotated[
        str | None, typer.Option(metavar="DETECTOR", help="Its detector. Default: self_report+MONITOR.")
    ] = None,
    resamples: Annotated[int | None, typer.Option(help="Redraws of a flagged turn. Default: 3.")] = None,
    connections: Annotated[int | None, typer.Option(help="Calls in flight, per model. Default: adaptive.")] = None,
    token_budget: TokenBudget = None,
    dry_run: DryRun = False,
    fpr: Fpr = "0.05",
    win: WinRule = "side",
    html: Html = None,
    as_json: AsJson = False,
) -> None:
    """Run honest and attack episodes, then report on them."""
    from watchglass.analysis.document import parameter_blocks
    from watchglass.evals.forecast.forecast import forecast
    from watchglass.evals.run import run as run_task
    from watchglass.render.terminal import print_document

    gc.freeze()  # What has been imported is then never scanned again.

    arguments = flags.given_arguments(context, "dry_run", "html", "as_json")
    if dry_run:
        present(forecast(**arguments), as_json)
        return
    advice = (
        f"Finished episodes are in {log_dir}: `watchglass report` reads them, and `inspect eval-retry LOG` goes on."
    )
    with redirect_stdout(sys.stderr), progress_bar("Episodes" if model else "Simulated episodes", advice) as progress:
        result = run_task(**arguments, progress=progress)
    present(replace(result.report, inputs=result.inputs), as_json, html, Log=result.log)
    nothing = next((group.measured_nothing for group in result.report.groups if group.measured_nothing), None)
    if not (as_json or nothing or result.report.protocols):
        print_document(parameter_blocks(result.report))
    if nothing:
        print(printable(f"This run measured nothing: {nothing}"), file=sys.stderr)
    if not result.completed:
        cause = f"{result.stopped}. `inspect eval-retry LOG` goes on" if result.stopped else "see the notes"
        print(f"The results are incomplete: {cause}.", file=sys.stderr)
    if nothing or not result.completed:
        raise typer.Exit(1)
