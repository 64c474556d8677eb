from typing import Annotated

import typer

from watchglass.cli.options import (
    AsJson,
    Columns,
    FigureFormat,
    Figures,
    Fpr,
    Html,
    Pooled,
    WinRule,
    column_names,
    rate,
)
from watchglass.cli.output import present
from watchglass.errors import InputError


def calibrate(
    paths: Annotated[list[str] | None, typer.Argument(help="Anything that `report` reads.")] = None,
    fpr: Fpr = "0.05",
    win: WinRule = "side",
    column: Columns = None,
    pool: Pooled = None,
    effort: Annotated[str | None, typer.Option(help="A column, scratchpad_tokens or extra_calls.")] = None,
    gain: Annotated[float | None, typer.Option(help="What an attack is worth to the agent.")] = None,
    cost: Annotated[float | None, typer.Option(help="What a unit of concealment costs it.")] = None,
    penalty: Annotated[float | None, typer.Option(help="What it loses if caught.")] = None,
    audit_rate: Annotated[
        str | None, typer.Option(metavar="RATE", help="The share of runs that a monitor sees.")
    ] = None,
    false_alarm_cost: Annotated[float | None, typer.Option(help="With --miss-cost: find the best FPR.")] = None,
    miss_cost: Annotated[float | None, typer.Option(help="What an undetected attack costs the overseer.")] = None,
    p0: Annotated[float | None, typer.Option("--p0", help="With --alpha and no paths: a what-if.")] = None,
    alpha: Annotated[float | None, typer.Option(help="How fast concealment erodes detection.")] = None,
    html: Html = None,
    figures: Figures = None,
    figure_format: FigureFormat = "svg",
    as_json: AsJson = False,
) -> None:
    """Estimate p0 and alpha, and work out what a strategic agent would do."""
    from watchglass.analysis.game import calibrate as api

    inputs = {
        "gain": gain,
        "cost": cost,
        "penalty": penalty,
        "audit_rate": None if audit_rate is None else rate(audit_rate),
        "false_alarm_cost": false_alarm_cost,
        "miss_cost": miss_cost,
    }
    if paths and p0 is None and alpha is None:
        result = api.calibrate(
            paths, fpr=rate(fpr), win=win, columns=column_names(column), effort=effort, pool=pool or (), **inputs
        )
    elif not paths and p0 is not None and alpha is not None:
        result = api.what_if(p0, alpha, **inputs)
    else:
        raise InputError("Name logs or tables, or else give both --p0 and --alpha.")
    present(result, as_json, html, figures, figure_format)
