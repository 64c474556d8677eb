"""From logged runs to the run table."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import pandas as pd

from watchglass.oversight.verdict import Verdict
from watchglass.runs.run import Experiment, Identity, Run
from watchglass.runs.table import NOT_RUN, tidy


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
