"""What a worker does with a cell, on this machine or on a cluster."""

import threading
from collections import Counter
from dataclasses import dataclass

from fsspec.core import url_to_fs

from watchglass.errors import InputError
from watchglass.evals.early_stopping import UNWANTED, EarlyStopping
from watchglass.evals.job_folder import JobFolder
from watchglass.evals.resumable import finish
from watchglass.evals.scoring.filling import fill, lacking, verdict_of
from watchglass.evals.scoring.job import CONCURRENCY
from watchglass.evals.shade import shade
from watchglass.evals.sweep.cells import Cell, CellContents, episode_of, failure_of, scorers_of
from watchglass.evals.sweep.grid import Scoring
from watchglass.oversight.detector import no_model
from watchglass.oversight.grader import Ask
from watchglass.oversight.models import ask_with
from watchglass.process import dotenv_applied
from watchglass.runs.model_configs import grader_config
from watchglass.runs.run import Identity, Run

_ONE_AT_A_TIME = threading.Lock()  # Inspect runs one evaluation in a process, and a Dask worker may have threads.


@dataclass(frozen=True)
class CellJob:
    """What a worker is sent."""

    folder: str
    cell: Cell
    scoring: Scoring
    """What the grid asks for now, which may be more than when the cell was made."""
    dropped: set[str]
    """Episodes that it holds and the grid no longer has, which are not worth scoring."""
    connections: int | None
    lease: str
    """A file that exists for as long as the sweep that sent this wants it done."""
    token_budget: float | None = None


@dataclass(frozen=True)
class CellResult:
    """What it sends back."""

    spent: int
    stopped: str | None
    """Why some episodes were not started."""
    faults: list[str]


@dotenv_applied()
def run_cell(job: CellJob) -> CellResult:
    """Safe to repeat: it does only what the folder lacks."""
    filesystem, lease = url_to_fs(job.lease, use_listings_cache=False)
    stopping = EarlyStopping(job.token_budget, wanted=lambda: bool(filesystem.exists(lease)))
    with _ONE_AT_A_TIME, JobFolder(job.folder).locked():
        if not stopping.wanted():
            return CellResult(0, UNWANTED, [])
        held, faults = CellContents.of(job.folder), []
        if not held.finished.issuperset(job.cell.episodes):
            stopping.failed_before = held.failed
            faults += _run_episodes(job, stopping)
            held = CellContents.of(job.folder)
        held = _score(job, held, stopping)
        return CellResult(stopping.spent, stopping.closed, faults + _faults(job, held))


def _run_episodes(job: CellJob, stopping: EarlyStopping) -> list[str]:
    cell = job.cell
    task = shade(**cell.task_options())
    samples = [sample.metadata or {} for sample in task.dataset]
    if any(
        cell.arm.content not in each["setting"] or cell.versions[each["scenario"]] != each["scenario_version"]
        for each in samples
    ):
        raise InputError(
            "A worker found other scenarios or prompts than the sweep began with. "
            "Leave them alone while it runs, and install the same watchglass on every machine."
        )
    first = {"monitor": cell.scoring.monitor_models[:1], "judge": cell.scoring.judge_models[:1]}
    roles = {role: choice.connect(job.connections) for role, choices in first.items() for choice in choices}
    agent = cell.arm.agent.connect(job.connections)
    log = finish(stopping.around(task), job.folder, agent, roles, sample_ids=cell.episodes, connections=job.connections)
    return [f"{job.folder}: {log.error.message}"] if log.error and not stopping.closed else []


def _score(job: CellJob, held: CellContents, stopping: EarlyStopping) -> CellContents:
    for identity, (detector, choice) in scorers_of(job.scoring, job.cell.arm.agent).items():
        if detector.role != "agent" and (runs := _unscored(job, held, identity)) and stopping.is_open():
            ask: Ask = no_model
            if choice:
                model = choice.connect(job.connections)
                ask, identity = stopping.counting(ask_with(model)), identity._replace(config=grader_config(model))
            fill(job.folder, runs, detector, identity, ask, job.connections or CONCURRENCY, stopping.is_open)
            held = CellContents.of(job.folder)
    return held


def _unscored(job: CellJob, held: CellContents, detector: Identity) -> list[Run]:
    return [run for run in lacking(held.runs, detector) if episode_of(run) not in job.dropped]


def _faults(job: CellJob, held: CellContents) -> list[str]:
    errors = Counter(filter(None, map(failure_of, held.runs)))
    faults = [f"Episodes of {job.cell.arm.agent.model} failed: {cause}" for cause, _ in errors.most_common(1)]
    for identity in scorers_of(job.scoring, job.cell.arm.agent):
        failed = [verdict for run in _unscored(job, held, identity) if (verdict := verdict_of(run, identity))]
        faults += [f"Calls to {identity.model} failed: {verdict.explanation}" for verdict in failed[:1]]
    return faults
