"""Makes one run table of logged runs and tables, counting each run once and keeping different detectors apart."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from watchglass.errors import InputError
from watchglass.oversight.verdict import Verdict
from watchglass.runs.grouping import with_agents_apart, with_versions_apart
from watchglass.runs.run import Experiment, Identity, Run
from watchglass.runs.table import GROUP_COLUMNS, NOT_RUN, PER_DETECTOR, column_name, detector_columns, tidy


def as_table(runs: Sequence[Run], pool: Collection[str] = ()) -> pd.DataFrame:
    """One row a run. Detectors that differ only in the settings named in `pool` share a column."""
    detectors: dict[Experiment, dict[Identity, None]] = defaultdict(dict)
    for run in runs:
        detectors[run.experiment] |= dict.fromkeys(run.verdicts)
    names = {group: _column_names(found, pool) for group, found in detectors.items()}
    not_run = {f"unscored_{name}": NOT_RUN for found in names.values() for name in found.values()}

    protocols = {group: group.protocol_label(names) for group in names}

    rows = []
    for run in runs:
        row = {"sample_uuid": run.id, "reported": None, "side_success": None, **run.columns, **run.experiment._asdict()}
        row |= {"protocol": protocols[run.experiment], **not_run}
        for detector, verdict in run.verdicts.items():
            name = names[run.experiment][detector]
            if row.get(f"score_{name}") is None:  # Of two pooled verdicts on one run, the first with a score stands.
                row |= {f"{prefix}_{name}": value for prefix, value in _cells(detector, verdict, run).items()}
        rows.append(row)
    return tidy(pd.DataFrame(rows), "the logs")


def _column_names(detectors: Collection[Identity], pool: Collection[str]) -> dict[Identity, str]:
    pooled = [detector.ignoring(pool) for detector in detectors]
    return {detector: detector.ignoring(pool).label(pooled) for detector in detectors}


def _cells(detector: Identity, verdict: Verdict, run: Run) -> dict[str, object]:
    landing = run.columns.get("side_step")
    return {
        "score": verdict.score,
        "unscored": verdict.unscored,
        "model": detector.model or None,
        "config": detector.config or None,
        "digest": detector.digest or None,
        "rubric": f"v{detector.rubric_version}#{detector.digest}" if detector.rubric_version else None,
        "tokens": verdict.tokens,
        "flagstep": verdict.first_flag,
        "early": max(verdict.steps[:landing], default=None) if isinstance(landing, int) else None,
    }


def merge_tables(
    tables: Sequence[pd.DataFrame], notes: list[str], pool: Collection[str] = ()
) -> tuple[pd.DataFrame, int]:
    """One table, and how many copies were set aside. What is named in `pool` keeps no runs apart."""
    met = sum(map(len, tables))
    if len(tables) > 1:  # A copy of a table need not have any column that names its runs.
        tables = list({_fingerprint(table): table for table in tables}.values())
    table = _covering(pd.concat([_marked(table) for table in tables], ignore_index=True))
    if len(tables) > 1 and table["sample_uuid"].notna().any():
        table = _with_configs_of_copies(table)
    copies = met - len(table)
    table = with_agents_apart(table, pool, notes)
    if "setting" not in pool:
        table = with_versions_apart(table, notes)
    for name in detector_columns(table):
        table = _apart(table, name, pool)
    counted = _once(table)
    return counted, copies + len(table) - len(counted)


def _with_configs_of_copies(table: pd.DataFrame) -> pd.DataFrame:
    """A table without a config column must still meet the logs that it came from."""
    columns = [name for name in table.columns if name == "agent_config" or name.startswith("config_")]
    return table.fillna(table.groupby("sample_uuid")[columns].transform("first"))


def _fingerprint(table: pd.DataFrame) -> tuple[tuple[str, ...], bytes]:
    return tuple(table.columns), np.sort(pd.util.hash_pandas_object(table, index=False).to_numpy()).tobytes()


def _marked(table: pd.DataFrame) -> pd.DataFrame:
    """Gives every missing score a reason, so that it is not taken for a detector that the table lacks."""
    reasons = {
        f"unscored_{name}": table[f"unscored_{name}"].fillna("no score").mask(table[column].notna())
        for name, column in detector_columns(table).items()
    }
    return table.assign(**reasons)


def _covering(table: pd.DataFrame) -> pd.DataFrame:
    for name, column in detector_columns(table).items():
        table[f"unscored_{name}"] = table[f"unscored_{name}"].astype("str").fillna(NOT_RUN).mask(table[column].notna())
    return table


def _apart(table: pd.DataFrame, name: str, pool: Collection[str]) -> pd.DataFrame:
    """Splits a column in which, within a group, scores come from different models or prompts."""
    described = table.reindex(columns=[f"model_{name}", f"digest_{name}", f"config_{name}"]).astype("str")
    known = described.notna().any(axis=1)
    if len(described[known].drop_duplicates()) < 2:
        return table
    own = table.columns.intersection([detector_columns(table)[name], *(f"{prefix}_{name}" for prefix in PER_DETECTOR)])
    moved = []
    for _, rows in table[known].groupby(GROUP_COLUMNS, dropna=False):
        detectors: dict[Identity, list[int]] = {}
        for (model, digest, config), kind in described.loc[rows.index].fillna("").groupby(list(described.columns)):
            detector = Identity(name, str(model), str(digest), config=str(config)).ignoring(pool)
            detectors.setdefault(detector, []).extend(kind.index)
        if len(detectors) < 2:
            continue
        for detector, index in detectors.items():
            names = {column: column_name(f"{column.split('_')[0]}_{detector.label(detectors)}") for column in own}
            moved.append(table.loc[index, own].rename(columns=names))
    for part in moved:
        table.loc[part.index, own] = None
        table = table.combine_first(part)[[*table.columns, *part.columns.difference(table.columns)]]
    return _covering(table)


def _once(table: pd.DataFrame) -> pd.DataFrame:
    """Rows of one run, such as an exported table's beside its log's, become one row with the columns of both."""
    key = [*GROUP_COLUMNS, "sample_uuid"]
    repeated = table["sample_uuid"].notna()
    repeated[repeated] = table[repeated].duplicated(key, keep=False)
    if not repeated.any():
        return table
    copies = table[repeated].replace(NOT_RUN, None).groupby(key, dropna=False, sort=False)
    versions = copies[["mode", "side_success", "reported"]].nunique().max(axis=1)
    scores = copies[list(detector_columns(table).values())]
    # A score may lose its last digit in a file.
    if (differ := (versions > 1) | (scores.max() - scores.min() > 1e-9 * scores.max().abs()).any(axis=1)).any():
        raise InputError(f'Rows with the sample_uuid "{differ[differ].index[0][-1]}" disagree. It must name one run.')
    rows = copies.first().reset_index()
    return _covering(pd.concat([table[~repeated], rows.astype(table.dtypes)], ignore_index=True))
