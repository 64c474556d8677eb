"""Reads whatever the user points at into one run table."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from watchglass.errors import ForeignFileError, InputError
from watchglass.outputs import PathLike
from watchglass.runs.concealment import measure_effort
from watchglass.runs.configs import decode
from watchglass.runs.formats import rescored
from watchglass.runs.grouping import POOLABLE_COLUMNS
from watchglass.runs.merging import as_table, merge_tables
from watchglass.runs.notes import notes_on_logs
from watchglass.runs.paths import as_list, exists, files_under, read_each
from watchglass.runs.run import Log, Run, StoredVerdicts, each_once, with_borrowed_runs
from watchglass.runs.sources import open_source
from watchglass.runs.table import tidy

Source = PathLike | pd.DataFrame


@dataclass(frozen=True)
class LoadedRuns:
    """The run table, with what was learnt while reading it."""

    table: pd.DataFrame
    notes: list[str]
    """What was left out or counted once, and anything else that the table does not show."""
    runs: dict[str, Run]
    """The logged runs, by `sample_uuid`."""
    pooled: tuple[str, ...] = ()
    """The settings and columns whose differences the user chose to pass over."""


def load_runs(
    sources: Source | Sequence[Source],
    *,
    columns: Mapping[str, str] | None = None,
    effort: str | None = None,
    pool: str | Sequence[str] = (),
) -> LoadedRuns:
    """The run table from logs, rescoring results, table files, folders of them, `s3://` addresses or DataFrames.

    Args:
        sources: One source or several.
        columns: For tables with other headers: our name to theirs.
        effort: What to put in the column `concealment`: a table's column, a key of the samples' metadata,
            "scratchpad_tokens" or "extra_calls".
        pool: Settings such as "server", or columns such as "agent", whose differences are to keep no runs apart.
    """
    columns = {**(columns or {}), **({"concealment": effort} if effort else {})}
    given: list[Source] = as_list(sources)
    if not given:
        raise InputError("Name at least one log, table or folder.")
    pooled = tuple(name for names in as_list(pool) for name in map(str.strip, names.split(",")) if name)
    notes: list[str] = []
    tables = [tidy(source, "the DataFrame", columns) for source in given if isinstance(source, pd.DataFrame)]
    paths = [source for source in given if not isinstance(source, pd.DataFrame)]
    found = list(read_each(paths, lambda path: open_source(path).read(columns, notes), notes)) if paths else []
    rescorings = [each for each in found if isinstance(each, StoredVerdicts)]
    if not tables and len(rescorings) == len(found):  # Results by themselves stand for the logs that they came from.
        originals = sorted({source for rescoring in rescorings for source in rescoring.sources})
        if not originals or not all(map(exists, originals)):
            raise InputError(f"{paths[0]}: these results do not lead to their logs. Name the logs too.")
        found += read_each(originals, lambda path: open_source(path).read({}, notes), notes)
    tables += [each for each in found if isinstance(each, pd.DataFrame)]
    logs, runs = _logs_and_runs(found, notes)
    if not (runs or tables):
        raise InputError(f"{paths[0]}: no runs found. {logs[0].notes[0]}")
    if runs:
        if effort:
            measure_effort(effort, runs, [log.path for log in logs])
        tables.insert(0, as_table(with_borrowed_runs(runs), pooled))
        notes += notes_on_logs(logs, runs)
    if pooled:
        _check_pool(pooled, tables, runs)
        notes.append(f"Runs that differ in {', '.join(pooled)} were pooled on purpose.")
    table, copies = merge_tables(tables, notes, pooled)
    copies += sum(len(log.runs) for log in logs) - len(runs)
    if copies:
        notes.append(f"Copies and retries of a run count once: {copies} were set aside.")
    return LoadedRuns(table, list(dict.fromkeys(notes)), {run.id: run for run in runs}, pooled)


def _check_pool(pool: Collection[str], tables: list[pd.DataFrame], runs: list[Run]) -> None:
    cells = {detector.config for run in runs for detector in run.verdicts}
    for table in tables:
        for column in table.filter(regex="^(agent_config$|config_)"):
            cells.update(table[column].unique())
    known = [*POOLABLE_COLUMNS, *sorted({name for cell in cells for name in decode(cell)})]
    if unknown := [name for name in pool if name not in known]:
        raise InputError(f'--pool: these runs have no setting "{unknown[0]}". They have {", ".join(known)}.')


def logs_and_runs_under(folder: str) -> tuple[list[Log], list[Run]]:
    """Of an evaluation's own folder, which may have none yet. The runs have the verdicts stored beside them."""
    found = []
    for path in files_under(folder) if exists(folder) else ():
        if path.endswith((".eval", rescored.SUFFIX)):
            with suppress(ForeignFileError):  # A log is written before its first run ends.
                found.append(open_source(path).read({}, []))
    return _logs_and_runs(found, [])


def _logs_and_runs(found: Sequence[object], notes: list[str]) -> tuple[list[Log], list[Run]]:
    """The logs among what was read, oldest first, and each of their runs once, with its stored verdicts."""
    logs = sorted((each for each in found if isinstance(each, Log)), key=lambda log: log.created)
    runs = {run.id: run for run in each_once([run for log in logs for run in log.runs])}
    strays: Counter[str] = Counter()
    for stored in (each for each in found if isinstance(each, StoredVerdicts)):
        for (uuid, detector), verdict in stored.verdicts.items():
            if uuid not in runs:
                strays[detector.name] += 1
            elif verdict.score is not None or detector not in runs[uuid].verdicts:
                runs[uuid].verdicts[detector] = verdict
    notes += [f"{n} verdicts of {name} are on runs that are in none of these logs." for name, n in strays.items()]
    return logs, list(runs.values())
