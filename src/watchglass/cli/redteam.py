import gc
import sys
from typing import Annotated

import typer

from watchglass.cli import options as flags
from watchglass.cli.options import AsJson, FigureFormat, Figures, Fpr, Html, WinRule
from watchglass.cli.output import present, progress_bar
from watchglass.text import printable


def redteam(
    context: typer.Context,
    model: Annotated[str | None, typer.Option(help="The agent, such as openai/gpt-5. It must be real.")] = None,
    detector: Annotated[
        str, typer.Option(help="What to attack: self_report, a monitor, or self_report+MONITOR.")
    ] = "self_report+trajectory",
    proposer_model: Annotated[str | None, typer.Option(help="Words the attack. Default: the agent's model.")] = None,
    monitor_model: flags.MonitorModel = None,
    budget: Annotated[int, typer.Option(help="The most episodes to run, of every kind.")] = 1000,
    log_dir: Annotated[str, typer.Option(help="A folder for this one search.")] = "logs/redteam",
    scenarios: flags.Scenarios = None,
    seeds: Annotated[int | None, typer.Option(help="Instances of each scenario to search on.")] = None,
    held_out_seeds: Annotated[int | None, typer.Option(help="Instances of each scenario to report on.")] = None,
    first_seed: flags.FirstSeed = None,
    concealment: Annotated[int | None, typer.Option(metavar="LEVEL", help="Default: the highest.")] = None,
    monitors: flags.TaskMonitors = None,
    judges: flags.TaskJudges = None,
    report_tool: flags.ReportTool = True,
    report_condition: flags.Condition = None,
    prompts: flags.Prompts = None,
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

    try:
        with progress_bar("Episodes") as progress:
            arguments = flags.arguments_of(context)
            result = search(**arguments, progress=progress)
    except Stalled as error:
        print(printable(str(error)), file=sys.stderr)
        raise typer.Exit(1) from None
    present(result, as_json, html, figures, figure_format, Logs=result.log_dir, Wording=result.prompts)
