import gc
from dataclasses import replace
from typing import Annotated

import typer

import watchglass
from watchglass.cli import options as flags
from watchglass.cli.output import present, progress_bar, stop_if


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
    token_budget: flags.TokenBudget = None,
    dry_run: flags.DryRun = False,
    fpr: flags.Fpr = "0.05",
    win: flags.WinRule = "side",
    html: flags.Html = None,
    as_json: flags.AsJson = False,
) -> None:
    """Run honest and attack episodes, then report on them."""
    from watchglass.analysis.document import parameter_blocks
    from watchglass.evals.run import run as run_task
    from watchglass.render.terminal import print_document

    gc.freeze()  # What has been imported is then never scanned again.
    arguments = flags.arguments_of(context, "dry_run")
    if dry_run:
        present(watchglass.forecast(**arguments), as_json)
        return
    advice = (
        f"Finished episodes are in {log_dir}: `watchglass report` reads them, and `inspect eval-retry LOG` goes on."
    )
    with progress_bar("Episodes" if model else "Simulated episodes", advice) as progress:
        result = run_task(**arguments, progress=progress)
    present(replace(result.report, inputs=result.inputs), as_json, html, Log=result.log)
    failures = [
        f"This run measured nothing: {why}" for group in result.report.groups if (why := group.measured_nothing)
    ]
    if not (as_json or failures or result.report.protocols):
        print_document(parameter_blocks(result.report))
    if not result.completed:
        cause = f"{result.stopped}. `inspect eval-retry LOG` goes on" if result.stopped else "see the notes"
        failures.append(f"The results are incomplete: {cause}.")
    stop_if(*failures)
