"""The report's figures as tables of numbers, for a paper or a notebook."""

import re
from dataclasses import asdict
from typing import Literal

import pandas as pd

from watchglass.analysis.report.results import Report
from watchglass.errors import writing
from watchglass.runs.paths import PathLike
from watchglass.runs.table import FORMULA

TableFormat = Literal["csv", "parquet", "md"]
_NESTED = ("by_concealment", "by_scenario", "fpr_range", "picked_scenarios")


def report_tables(report: Report) -> dict[str, pd.DataFrame]:
    """A row for each detector, level, scenario, pair or protocol, led by its group's key. And the run table."""
    rows: dict[str, list[dict[str, object]]] = {}
    for group in report.groups:
        for name, result in group.detectors.items():
            fields, lead = asdict(result), {**group.key, "detector": name}
            fields["fpr_low"], fields["fpr_high"] = result.fpr_range or (None, None)
            rows.setdefault("detectors", []).append(lead | {k: v for k, v in fields.items() if k not in _NESTED})
            for part in _NESTED[:2]:
                rows.setdefault(part, []).extend(lead | row for row in fields[part])
        for part in ("differences", "overlaps", "unknown"):
            rows.setdefault(part, []).extend(group.key | asdict(row) for row in getattr(group, part))
    for tradeoff in report.protocols:
        lead = {"agent": tradeoff.agent, "setting": tradeoff.setting, "report_tool": tradeoff.report_tool}
        lead["report_condition"] = tradeoff.report_condition
        rows.setdefault("protocols", []).extend(lead | asdict(result) for result in tradeoff.protocols)
    tables = {name: pd.json_normalize(found, sep="_") for name, found in rows.items() if found}
    tables = {
        name: table.dropna(axis=1, how="all").rename(columns=lambda c: c.removesuffix("_value"))
        for name, table in tables.items()
    }
    return {**tables, "runs": report.loaded.table}


def save_tables(report: Report, folder: PathLike, table_format: TableFormat = "csv") -> None:
    for name, table in report_tables(report).items():
        with writing(f"{folder}/{name}.{table_format}") as file:
            if table_format == "parquet":
                table.to_parquet(file, index=False)
            elif table_format == "csv":
                _inert(table).to_csv(file, index=False, encoding="utf-8-sig")
            else:
                file.write_text(_markdown(table), encoding="utf-8")


def _inert(table: pd.DataFrame) -> pd.DataFrame:
    """A spreadsheet would run text that begins like a formula. Our reader takes the added mark off again."""
    texts = table.select_dtypes(["str", "object"]).astype("str")
    return table.assign(
        **{str(name): cells.mask(cells.str.match(FORMULA), "'" + cells) for name, cells in texts.items()}
    )


def _markdown(table: pd.DataFrame) -> str:
    def cell(value: object) -> str:
        text = "" if pd.isna(value) else f"{value:.4g}" if isinstance(value, float) else " ".join(str(value).split())
        return re.sub(r"([\\`*\[\]<>|&!])", r"\\\1", text)

    lines = [
        map(cell, table.columns),
        ["---"] * len(table.columns),
        *(map(cell, row) for row in table.itertuples(False)),
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
