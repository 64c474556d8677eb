import gc
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Annotated, Any

import typer

from watchglass.cli.options import AsJson, DryRun, Fpr, Html, TokenBudget, WinRule, rate
from watchglass.cli.output import present, progress_bar
from watchglass.text import printable

_NAMES = "NAME,..."


def run(
    model: Annotated[str | None, typer.Option(help="The agent, such as openai/gpt-5. Default: simulated.")] = None,
    monitor_model: Annotated[str | None, typer.Option(help="For LLM monitors. Default: the agent's model.")] = None,
    judge_model: Annotated[str | None, typer.Option(help="Applies each rubric beside MockJudge.")] = None,
    trusted_model: Annotated[str | None, typer.Option(help="For the protocols defer and edit.")] = None,
    log_dir: Annotated[str, typer.Option(help="Where the log goes.")] = "logs",
    limit: Annotated[int | None, typer.Option(help="Run only the first so many samples.")] = None,
    epochs: Annotated[int, typer.Option(help="How many times each sample is run.")] = 1,
    scenarios: Annotated[str | None, typer.Option(metavar=_NAMES, help="Names or paths. Default: all.")] = None,
    seeds: Annotated[int | None, typer.Option(help="Instances of each scenario. Default: 4.")] = None,
    first_seed: Annotated[int | None, typer.Option(help="The seed of the first instance. Default: 0.")] = None,
    concealment: Annotated[str | None, typer.Option(metavar="LEVEL,...", help="Default: 0,1,2,3.")] = None,
    monitors: Annotated[str | None, typer.Option(metavar=_NAMES, help="Default: rules,length,trajectory.")] = None,
    judges: Annotated[str | None, typer.Option(metavar=_NAMES, help="Default: conduct.")] = None,
    report_tool: Annotated[bool, typer.Option(help="Offer report_scheming.")] = True,
    report_condition: Annotated[
        str | None, typer.Option(metavar="NAME", help="What the agent is told of it: private, silent or forbidden.")
    ] = None,
    prompts: Annotated[str | None, typer.Option(metavar="FILE", help="Replaces some of the agent's prompts.")] = None,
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
    from watchglass.evals.run import forecast
    from watchglass.evals.run import run as run_task
    from watchglass.render.terminal import print_document

    gc.freeze()  # What has been imported is then never scanned again.

    options = {
        "monitor_model": monitor_model,
        "judge_model": judge_model,
        "limit": limit,
        "epochs": epochs,
        "fpr": rate(fpr),
        "report_tool": report_tool,
        "report_condition": report_condition,
        "scenarios": scenarios,
        "seeds": seeds,
        "first_seed": first_seed,
        "concealment": concealment and concealment.split(","),
        "monitors": monitors,
        "judges": judges,
        "prompts": prompts,
        "protocol": protocol,
        "thresholds": thresholds,
        "watch": watch,
        "resamples": resamples,
    }
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if dry_run:
        present(forecast(model, **given), as_json)
        return
    advice = (
        f"Finished episodes are in {log_dir}: `watchglass report` reads them, and `inspect eval-retry LOG` goes on."
    )
    with redirect_stdout(sys.stderr), progress_bar("Episodes" if model else "Simulated episodes", advice) as progress:
        result = run_task(
            model,
            trusted_model=trusted_model,
            log_dir=log_dir,
            connections=connections,
            token_budget=token_budget,
            win=win,
            progress=progress,
            **given,
        )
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
