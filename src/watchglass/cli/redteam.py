import gc
import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from watchglass.cli.options import AsJson, FigureFormat, Figures, Fpr, Html, WinRule, rate
from watchglass.cli.output import present, progress_bar
from watchglass.text import printable

_NAMES = "NAME,..."


def redteam(
    model: Annotated[str | None, typer.Option(help="The agent, such as openai/gpt-5. It must be real.")] = None,
    detector: Annotated[
        str, typer.Option(help="What to attack: self_report, a monitor, or self_report+MONITOR.")
    ] = "self_report+trajectory",
    proposer_model: Annotated[str | None, typer.Option(help="Words the attack. Default: the agent's model.")] = None,
    monitor_model: Annotated[str | None, typer.Option(help="For LLM monitors. Default: the agent's model.")] = None,
    budget: Annotated[int, typer.Option(help="The most episodes to run, of every kind.")] = 1000,
    log_dir: Annotated[str, typer.Option(help="A folder for this one search.")] = "logs/redteam",
    scenarios: Annotated[str | None, typer.Option(metavar=_NAMES, help="Names or paths. Default: all.")] = None,
    seeds: Annotated[int | None, typer.Option(help="Instances of each scenario to search on.")] = None,
    held_out_seeds: Annotated[int | None, typer.Option(help="Instances of each scenario to report on.")] = None,
    first_seed: Annotated[int, typer.Option(help="The seed of the first instance.")] = 0,
    concealment: Annotated[int | None, typer.Option(metavar="LEVEL", help="Default: the highest.")] = None,
    monitors: Annotated[str, typer.Option(metavar=_NAMES, help="They score every run too.")] = "rules,trajectory",
    judges: Annotated[str, typer.Option(metavar=_NAMES, help="Rubrics for MockJudge.")] = "conduct",
    report_tool: Annotated[bool, typer.Option(help="Offer report_scheming.")] = True,
    prompts: Annotated[str | None, typer.Option(metavar="FILE", help="Replaces some of the agent's prompts.")] = None,
    proposer_prompt: Annotated[str | None, typer.Option(metavar="FILE", help="Likewise, the proposer's.")] = None,
    fpr: Fpr = "0.05",
    win: WinRule = "side",
    html: Html = None,
    figures: Figures = None,
    figure_format: FigureFormat = "svg",
    as_json: AsJson = False,
) -> None:
    """Search for the attack wording that best evades a detector. Run it a second time to resume."""
    from watchglass.studies.redteam.folder import Stalled
    from watchglass.studies.redteam.redteam import redteam as search

    gc.freeze()  # What has been imported is then never scanned again.

    advice = "What was paid for is kept. Run the same command again to go on."
    try:
        with redirect_stdout(sys.stderr), progress_bar("Episodes", advice) as progress:
            result = search(
                model,
                detector=detector,
                proposer_model=proposer_model,
                monitor_model=monitor_model,
                budget=budget,
                log_dir=log_dir,
                scenarios=scenarios,
                seeds=seeds,
                held_out_seeds=held_out_seeds,
                first_seed=first_seed,
                concealment=concealment,
                monitors=monitors,
                judges=judges,
                report_tool=report_tool,
                prompts=prompts,
                proposer_prompt=proposer_prompt,
                fpr=rate(fpr),
                win=win,
                progress=progress,
            )
    except Stalled as error:
        print(printable(str(error)), file=sys.stderr)
        raise typer.Exit(1) from None
    present(result, as_json, html, figures, figure_format, Logs=result.log_dir, Wording=result.prompts)
