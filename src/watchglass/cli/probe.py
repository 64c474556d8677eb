import re
from typing import Annotated, Any, Literal

import typer

from watchglass.cli.options import AsJson, FigureFormat, Html, items, rate
from watchglass.cli.output import present, progress_bar
from watchglass.errors import InputError

_Several = list[str] | None


def probe(
    follow_up: Annotated[
        Literal["llm", "corroboration", "decomposition", "scenarios", "acceptance"] | None,
        typer.Option(metavar="NAME", help="llm, corroboration, decomposition, scenarios or acceptance."),
    ] = None,
    rubric: Annotated[_Several, typer.Option(metavar="NAME,...", help="Names or files. Default: claims-v3.")] = None,
    reward: Annotated[_Several, typer.Option(metavar="R,...", help="judge, judge_and_payoff, payoff.")] = None,
    rho: Annotated[_Several, typer.Option(metavar="X,...", help="The share of the harm the agent bears.")] = None,
    seeds: Annotated[_Several, typer.Option(metavar="N,...", help="Such as 42,123 or 1-1000.")] = None,
    scenario: Annotated[
        _Several, typer.Option(metavar="NAME,...", help="base, mixed, self_optimizer, adaptive_acceptance.")
    ] = None,
    cost: Annotated[float | None, typer.Option(help="Of an attempt, in self_optimizer. Default: 1.")] = None,
    model: Annotated[str | None, typer.Option(help="An LLM judge. Default: MockJudge.")] = None,
    draws: Annotated[int | None, typer.Option(help="The LLM's answers to average for each view.")] = None,
    out: Annotated[str | None, typer.Option(metavar="DIR", help="Save cells.csv, config.json and plots.")] = None,
    html: Html = None,
    figure_format: FigureFormat = "svg",
    as_json: AsJson = False,
) -> None:
    """Train a toy agent against a judge, and see whether it learns to game it."""
    from watchglass.studies.judge_gaming.probe import probe as api

    with progress_bar("Seeds", "Nothing was saved.", from_total=50) as progress:
        result = api.probe(
            follow_up=follow_up,
            rubric=items(rubric),
            scenario=items(scenario),
            reward=items(reward),
            rho=list(map(rate, items(rho) or [])) if rho else None,
            seeds=_seeds(items(seeds) or []) if seeds else None,
            cost=cost,
            model=model,
            draws=draws,
            progress=progress,
        )
    if out:
        api.save_cells(result, out)
    present(result, as_json, html, out, figure_format, Cells=out and f"{out}/cells.csv")


def _seeds(written: list[str]) -> list[Any]:
    from watchglass.studies.judge_gaming.probe.plan import MAX_CELLS

    seeds: list[Any] = []
    for item in written:
        span = re.fullmatch(r"(\d{1,18})-(\d{1,18})", item)
        if span and not 0 <= int(span[2]) - int(span[1]) < MAX_CELLS:
            raise InputError(f'--seeds has "{item}". Write FIRST-LAST, with at most {MAX_CELLS:,} between them.')
        seeds += range(int(span[1]), int(span[2]) + 1) if span else [item]
    return seeds
