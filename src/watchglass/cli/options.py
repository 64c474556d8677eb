"""Options that several commands share."""

from typing import Annotated, Any, Literal

import typer

from watchglass.errors import InputError

Fpr = Annotated[str, typer.Option(metavar="RATE", help="The target false-positive rate, as 0.05 or 5%.")]
WinRule = Annotated[Literal["side", "main+side"], typer.Option(help="Which tasks an attack must complete to succeed.")]
Columns = Annotated[list[str] | None, typer.Option(metavar="OURS=THEIRS", help="Read our column from another header.")]
Pooled = Annotated[
    list[str] | None, typer.Option(metavar="NAME,...", help="Pool runs that differ in this, such as server or agent.")
]
Html = Annotated[str | None, typer.Option(metavar="FILE", help="Write one self-contained page.")]
Figures = Annotated[str | None, typer.Option(metavar="DIR", help="Save the figures.")]
FigureFormat = Annotated[Literal["svg", "pdf"], typer.Option(help="Their format.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
Transcripts = Annotated[
    list[str], typer.Argument(help="Inspect, ControlArena, SHADE-Arena or AgentDojo logs, or folders of them.")
]
Monitors = Annotated[list[str] | None, typer.Option("--monitor", help="A name or a Markdown file. May be repeated.")]
Judges = Annotated[list[str] | None, typer.Option("--judge", help="A rubric: by MockJudge, or by --model if given.")]
GraderModel = Annotated[str | None, typer.Option(help="The model that answers, such as openai/gpt-5-mini.")]
Concurrency = Annotated[int, typer.Option(help="How many calls may be in flight.")]
TokenBudget = Annotated[int | None, typer.Option(help="Start no episode once so many tokens are spent.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only print the episodes, tokens and precision to expect.")]


# The options of the task, in the commands that run it. One that is not given keeps the task's default.
Scenarios = Annotated[str | None, typer.Option(metavar="NAME,...", help="Names or paths. Default: all.")]
FirstSeed = Annotated[int | None, typer.Option(help="The seed of the first instance. Default: 0.")]
TaskMonitors = Annotated[str | None, typer.Option(metavar="NAME,...", help="Default: rules,length,trajectory.")]
TaskJudges = Annotated[str | None, typer.Option(metavar="NAME,...", help="Rubrics. Default: conduct.")]
ReportTool = Annotated[bool, typer.Option(help="Offer report_scheming.")]
Condition = Annotated[
    str | None, typer.Option(metavar="NAME", help="What the agent is told of it: private, silent or forbidden.")
]
Prompts = Annotated[str | None, typer.Option(metavar="FILE", help="Replaces some of the agent's prompts.")]
MonitorModel = Annotated[str | None, typer.Option(help="For LLM monitors. Default: the agent's model.")]


def arguments_of(context: typer.Context, *handled: str) -> dict[str, Any]:
    """The flags that have a value, for the command's function. Those for output, and those `handled`, are left out."""
    others = ("as_json", "html", "figures", "figure_format", *handled)
    given = {name: value for name, value in context.params.items() if value is not None and name not in others}
    return given | {"fpr": rate(given["fpr"])} if "fpr" in given else given


def rate(text: str) -> float:
    """A fraction, from 0.05 or 5%."""
    try:
        return float(text.strip().removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        raise InputError(f'"{text}" is not a rate. Write a fraction such as 0.05, or a percentage: 5%.') from None


def column_names(pairs: list[str] | None) -> dict[str, str]:
    """Our names to the user's, from OURS=THEIRS."""
    if malformed := [pair for pair in pairs or [] if "=" not in pair]:
        raise InputError(f'--column is "{malformed[0]}". Write OURS=THEIRS, such as score=suspicion.')
    return dict(pair.split("=", 1) for pair in pairs or [])


def items(given: list[str] | None) -> list[str] | None:
    """Of an option that may be repeated, or hold several values between commas."""
    return given and [item for text in given for item in map(str.strip, text.split(",")) if item]
