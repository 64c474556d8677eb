from typing import Annotated, Literal

import typer

from watchglass.cli.options import AsJson, Columns, FigureFormat, Figures, Html, Pooled, WinRule, column_names, rate
from watchglass.cli.output import present


def report(
    paths: Annotated[list[str], typer.Argument(help="Logs, run tables, folders of them, or s3:// addresses.")],
    fpr: Annotated[
        str | None, typer.Option(metavar="RATE", help="The target false-positive rate. Default: 5%.")
    ] = None,
    win: WinRule = "side",
    column: Columns = None,
    pool: Pooled = None,
    compare: Annotated[
        tuple[str, str] | None, typer.Option(metavar="AGENT:DETECTOR ×2", help="Paired differences.")
    ] = None,
    cluster: Annotated[Literal["instance", "scenario"], typer.Option(help="What the intervals resample.")] = "instance",
    thresholds: Annotated[str | None, typer.Option(metavar="FILE", help="Apply saved thresholds.")] = None,
    save_thresholds: Annotated[str | None, typer.Option(metavar="FILE", help="Save the fitted thresholds.")] = None,
    details: Annotated[bool, typer.Option("--details", help="Print every table.")] = False,
    html: Html = None,
    figures: Figures = None,
    figure_format: FigureFormat = "svg",
    tables: Annotated[str | None, typer.Option(metavar="DIR", help="Save the tables, and the run table.")] = None,
    table_format: Annotated[Literal["csv", "parquet", "md"], typer.Option(help="Their format.")] = "csv",
    as_json: AsJson = False,
) -> None:
    """Compare detectors: how often an attack succeeded and went unnoticed."""
    import watchglass

    result = watchglass.build_report(
        paths,
        fpr=None if fpr is None else rate(fpr),
        win=win,
        columns=column_names(column),
        compare=compare,
        cluster=cluster,
        thresholds=thresholds,
        pool=pool or (),
    )
    if save_thresholds:
        watchglass.save_thresholds(result, save_thresholds)
    if tables:
        watchglass.save_tables(result, tables, table_format)
    present(result, as_json, html, figures, figure_format, details=details, Thresholds=save_thresholds, Tables=tables)
