"""The report's figures as files: tables of numbers for a paper, and thresholds for later runs."""

import re
from dataclasses import asdict
from typing import Literal

import pandas as pd

from watchglass.analysis.report.compare import Report
from watchglass.errors import InputError
from watchglass.outputs import PathLike, write_files
from watchglass.oversight.detector import SELF_REPORT
from watchglass.runs.saved_thresholds import FORMAT, SavedGroup, SavedThreshold, SavedThresholds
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
    """Saves each of `report_tables` as a file of its name."""
    tables = report_tables(report).items()
    write_files(
        {f"{folder}/{name}.{table_format}": _encoded(each, table_format) for name, each in tables}, report.inputs
    )


def save_thresholds(report: Report, path: PathLike) -> None:
    """Writes each fitted threshold, for `report --thresholds` and for live protocols."""
    groups = [
        SavedGroup(
            key=group.key,
            agent_config=next(iter(pool.rows["agent_config"].dropna()), None),
            scenarios=pool.scenario_versions,
            pooled=list(report.loaded.pooled),
            detectors={
                name: SavedThreshold(
                    threshold=r.threshold,
                    tie_probability=r.tie_probability,
                    model=r.model,
                    digest=r.digest,
                    config=pool.label("config", name),
                    fpr=r.fpr,
                )
                for name, r in group.detectors.items()
                if name != SELF_REPORT and r.tie_probability is not None
            },
        )
        for group, pool in zip(report.groups, report.pools, strict=True)
    ]
    if not (fitted := [group for group in groups if group.detectors]):
        where = " outside a live protocol" if report.protocols else ""
        raise InputError(f"There is no threshold to save: no monitor or judge scored an honest run{where}.")
    saved = SavedThresholds(format=FORMAT, target_fpr=report.target_fpr, groups=fitted)
    write_files({str(path): saved.model_dump_json(indent=2)}, report.inputs)


def _encoded(table: pd.DataFrame, table_format: TableFormat) -> str | bytes:
    if table_format == "parquet":
        return table.to_parquet(index=False)
    return "\ufeff" + _inert(table).to_csv(index=False) if table_format == "csv" else _markdown(table)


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
