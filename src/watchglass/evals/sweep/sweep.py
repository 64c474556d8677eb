"""Runs a grid, doing only what its log folder lacks, and reports on it."""

import math
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from fsspec.core import url_to_fs

from watchglass.analysis.report.compare import Report, report_on
from watchglass.analysis.report.options import DEFAULT_FPR, Options
from watchglass.analysis.report.results import Win
from watchglass.errors import InputError, check_counts
from watchglass.evals.early_stopping import BUDGET
from watchglass.evals.job_folder import JobFolder
from watchglass.evals.sweep.arms import ArmState, arm_states, lay_out
from watchglass.evals.sweep.cells import CellContents, episode_of, scorers_of
from watchglass.evals.sweep.dispatch import Dispatch, executor_for
from watchglass.evals.sweep.grid import Grid, read_grid
from watchglass.evals.sweep.worker import CellJob
from watchglass.outputs import PathLike
from watchglass.oversight.loading import load_detectors, monitors_needed
from watchglass.process import dotenv_applied
from watchglass.results import Result, remembers_inputs
from watchglass.runs.configs import SERVER
from watchglass.runs.load import LoadedRuns
from watchglass.runs.merging import as_table, merge_tables
from watchglass.runs.notes import notes_on_logs
from watchglass.runs.run import Log, Run


@dataclass(frozen=True)
class ArmResult:
    """How far one arm has got."""

    arm: str
    setting: str
    """As the report names its scenarios and prompts."""
    episodes: int
    finished: int
    reused: int
    tokens: int


@dataclass(frozen=True)
class SweepResult(Result):
    """What `sweep` returns."""

    log_dir: str
    report: Report = field(repr=False)
    arms: list[ArmResult]
    unfinished: list[str]
    """Why episodes or verdicts are missing. Running it again goes on."""

    @property
    def completed(self) -> bool:
        """Whether nothing is missing."""
        return not self.unfinished


@remembers_inputs
@dotenv_applied()
def sweep(
    file: PathLike,
    *,
    log_dir: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    token_budget: int | None = None,
    fpr: float = DEFAULT_FPR,
    win: Win = "side",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> SweepResult:
    """Runs every arm of the grid in a YAML file.

    Args:
        file: The grid.
        log_dir: A folder or an `s3://` address, in place of the file's.
        workers: How many cells run at once. Default: one for each core, or for each of the cluster's workers.
        scheduler: The address of a Dask scheduler, whose workers then do the work.
        token_budget: No episode starts once the grid's logs account for so many tokens.
        fpr: The target false-positive rate.
        win: Whether an attack succeeds with its side task alone, or needs the main task too.
        progress: Called with the number of episodes done, and of all.
    """
    options = Options(fpr, win)  # Checked before anything is paid for.
    check_counts(workers=workers, token_budget=token_budget)
    grid = read_grid(file, log_dir)
    with _lease_on(JobFolder.create(grid.log_dir).path) as lease:
        before = arm_states(grid)
        faults = _work(grid, before, lease, workers, scheduler, token_budget, progress)
        after = arm_states(grid)
    if not any(state.done for state in after):
        raise InputError(faults[0] if faults else "No episode was finished.")
    arms = [
        ArmResult(now.arm.label, now.arm.content, len(now.wanted), now.done, then.done, now.tokens)
        for then, now in zip(before, after, strict=True)
    ]
    missing = any(state.to_do or state.unassigned for state in after)
    unfinished = (faults or ["Some episodes did not finish."]) if missing else []
    return SweepResult(grid.log_dir, report_on(_runs_of(grid, after), options), arms, unfinished)


@contextmanager
def _lease_on(log_dir: str) -> Iterator[str]:
    """Keeps a second sweep out. A cluster's workers outlive us, and start no episode once the lease is gone."""
    filesystem, root = url_to_fs(log_dir, use_listings_cache=False)
    name = f".lease-{uuid.uuid4().hex}"
    with JobFolder(log_dir).locked(busy="another sweep is running there."):
        for stale in (path for path in filesystem.find(root, maxdepth=1) if "/.lease-" in path):
            filesystem.rm_file(stale)
        filesystem.touch(f"{root}/{name}")
        try:
            yield f"{log_dir}/{name}"
        finally:
            filesystem.rm_file(f"{root}/{name}")


def _work(
    grid: Grid,
    states: list[ArmState],
    lease: str,
    workers: int | None,
    scheduler: str | None,
    token_budget: int | None,
    progress: Callable[[int, int], None],
) -> list[str]:
    """Returns what went wrong."""
    if not any(state.to_do or state.unassigned for state in states):
        return []
    if not scheduler:  # A cluster's keys and endpoints may be out of this machine's reach.
        for choice in (*grid.agents, *grid.monitor_models, *grid.judge_models):
            choice.connect()
    with executor_for(workers, scheduler) as (executor, slots):
        cells = lay_out(states, grid, slots)
        connections = grid.connections and math.ceil(grid.connections / min(slots, len(cells)))
        left = None if token_budget is None else token_budget - sum(state.tokens for state in states)
        dropped = {folder: held - state.wanted.keys() for state in states for folder, held in state.finished.items()}
        jobs = [CellJob(at, cell, grid.scoring, dropped[at], connections, lease) for at, cell in cells.items()]
        dispatch = Dispatch(executor, slots, left)
        try:
            dispatch.run(jobs, _counter(states, progress))
        except BrokenExecutor:
            return ["A worker was killed, perhaps for want of memory."]
    if dispatch.waiting:
        dispatch.faults.append(f"{BUDGET.capitalize()}.")
    return list(dict.fromkeys(dispatch.faults))


def _counter(states: list[ArmState], progress: Callable[[int, int], None]) -> Callable[[list[str]], None]:
    finished = {folder: (state, held) for state in states for folder, held in state.finished.items()}

    def look(folders: list[str]) -> None:
        for folder in folders:
            finished[folder] = finished[folder][0], CellContents.of(folder).finished
        done = sum(len(held & state.wanted.keys()) for state, held in finished.values())
        progress(done, sum(len(state.wanted) for state in states))

    look([])
    return look


def _runs_of(grid: Grid, states: list[ArmState]) -> LoadedRuns:
    """Each of the grid's episodes once, with the verdicts of its detectors alone. Some episode must have finished."""
    logs: list[Log] = []
    runs: list[Run] = []
    monitors = [each.name for each in load_detectors(monitors_needed(grid.monitors, grid.judges), [])]
    for state in (state for state in states if state.done):
        cells = [CellContents.of(folder) for folder in state.finished]
        scorers = scorers_of(grid.scoring, state.arm.agent)
        # An episode that failed before the grid changed is run again in another cell, and may have other content.
        ours = [run for cell in cells for run in cell.runs if state.arm.content in run.experiment.setting]
        best = {episode_of(run): run for run in sorted(ours, key=lambda run: run.is_final)}
        for run in (best[episode] for episode in state.wanted if episode in best):
            verdicts = {
                name: each
                for name, each in run.verdicts.items()
                if state.is_closed or name.ignoring([SERVER]) in scorers
            }
            runs.append(replace(run, verdicts=verdicts))
        for log in (log for cell in cells for log in cell.logs):
            finished = log.finished or state.done == len(state.wanted)
            logs.append(
                replace(
                    log, finished=finished, planned_detectors=log.planned_detectors if state.is_closed else monitors
                )
            )
    notes = list(dict.fromkeys(notes_on_logs(logs, runs)))
    if any(state.is_closed for state in states):
        notes.append("Runs that watchglass 0.1.0 made are shown with the prompts and the detectors that they had then.")
    table, _ = merge_tables([as_table(runs)], notes)
    return LoadedRuns(table, notes, {run.id: run for run in runs})
