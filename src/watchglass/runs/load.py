"""Reads whatever the user points at into one run table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from watchglass.errors import ForeignFileError, InputError
from watchglass.oversight.verdict import Verdict
from watchglass.runs import rescored
from watchglass.runs.borrowed import borrowed_runs
from watchglass.runs.effort import measure_effort
from watchglass.runs.logs import read_any_log
from watchglass.runs.merging import merged
from watchglass.runs.notes import notes_on_logs
from watchglass.runs.paths import PathLike, UnknownFormatError, as_list, exists, files_under, read_each, suffix
from watchglass.runs.run import Identity, Log, Run, each_once
from watchglass.runs.table import tidy
from watchglass.runs.table_files import READERS, read_table
from watchglass.runs.tabulate import as_table

Source = PathLike | pd.DataFrame
_LOGS = (".eval", ".json")


@dataclass(frozen=True)
class LoadedRuns:
    table: pd.DataFrame
    notes: list[str]
    """What was left out or counted once, and anything else that the table does not show."""
    runs: dict[str, Run]
    """The logged runs, by `sample_uuid`."""


@dataclass(frozen=True)
class _Rescoring:
    verdicts: dict[tuple[str, Identity], Verdict]
    sources: list[str]


def load_runs(
    sources: Source | Sequence[Source], *, columns: Mapping[str, str] | None = None, effort: str | None = None
) -> LoadedRuns:
    """The run table from logs, rescoring results, table files, folders of them, `s3://` addresses or DataFrames.

    Args:
        sources: One source or several.
        columns: For tables with other headers: our name to theirs.
        effort: What to put in the column `concealment`: a table's column, a key of the samples' metadata,
            "scratchpad_tokens" or "extra_calls".
    """
    columns = {**(columns or {}), **({"concealment": effort} if effort else {})}
    given: list[Source] = as_list(sources)
    if not given:
        raise InputError("Name at least one log, table or folder.")
    notes: list[str] = []
    tables = [tidy(source, "the DataFrame", columns) for source in given if isinstance(source, pd.DataFrame)]
    paths = [source for source in given if not isinstance(source, pd.DataFrame)]
    found = list(read_each(paths, lambda path: _read(path, columns, notes), notes)) if paths else []
    rescorings = [each for each in found if isinstance(each, _Rescoring)]
    if not tables and len(rescorings) == len(found):  # Results by themselves stand for the logs that they came from.
        originals = sorted({source for rescoring in rescorings for source in rescoring.sources})
        if not originals or not all(map(exists, originals)):
            raise InputError(f"{paths[0]}: these results do not lead to their logs. Name the logs too.")
        found += read_each(originals, lambda path: _read(path, {}, notes), notes)
    tables += [each for each in found if isinstance(each, pd.DataFrame)]
    logs = sorted((each for each in found if isinstance(each, Log)), key=lambda log: log.created)
    met = sum(map(len, tables)) + sum(len(log.runs) for log in logs)

    runs = each_once([run for log in logs for run in log.runs])
    notes += _join(rescorings, runs)
    if runs and effort:
        measure_effort(effort, runs, [log.path for log in logs])
    if runs:
        met += len(borrowed := borrowed_runs(runs))
        tables.insert(0, as_table(runs + borrowed))
        notes += notes_on_logs(logs, runs)
    table = merged(tables)
    if len(table) < met:
        notes.append(f"Copies and retries of a run count once: {met - len(table)} were set aside.")
    return LoadedRuns(table, list(dict.fromkeys(notes)), {run.id: run for run in runs})


def logs_and_runs_under(folder: str) -> tuple[list[Log], list[Run]]:
    """Of an evaluation's own folder, which may have none yet. The runs have the verdicts stored beside them."""
    found = []
    for path in files_under(folder) if exists(folder) else ():
        if path.endswith((".eval", rescored.SUFFIX)):
            with suppress(ForeignFileError):  # A log is written before its first run ends.
                found.append(_read(path, {}, []))
    logs = sorted((each for each in found if isinstance(each, Log)), key=lambda log: log.created)
    runs = each_once([run for log in logs for run in log.runs])
    _join([each for each in found if isinstance(each, _Rescoring)], runs)
    return logs, runs


def _read(path: str, columns: Mapping[str, str], notes: list[str]) -> pd.DataFrame | Log | _Rescoring:
    if path.endswith(rescored.SUFFIX):
        verdicts, sources = {}, set()
        for line in rescored.read_lines(path, rescored.Rescored):
            verdicts[line.uuid, line.identity()] = replace(line.verdict, explanation=line.verdict.explanation[:1200])
            sources.add(line.source)
        return _Rescoring(verdicts, sorted(sources))
    if suffix(path) in READERS:
        return read_table(path, columns, notes)
    if suffix(path) in _LOGS:
        return read_any_log(path)
    raise UnknownFormatError(path, (*_LOGS, *READERS))


def _join(rescorings: list[_Rescoring], runs: list[Run]) -> list[str]:
    """Adds the stored verdicts to their runs, and returns notes on those that have none."""
    by_id = {run.id: run for run in runs}
    strays: Counter[str] = Counter()
    for (uuid, detector), verdict in (item for rescoring in rescorings for item in rescoring.verdicts.items()):
        if uuid not in by_id:
            strays[detector.name] += 1
        elif verdict.score is not None or detector not in by_id[uuid].verdicts:
            by_id[uuid].verdicts[detector] = verdict
    return [f"{count} verdicts of {name} are on runs that are in none of these logs." for name, count in strays.items()]
