"""What a worker does with a cell, on this machine or on a cluster."""

import threading
from collections import Counter
from dataclasses import dataclass

from fsspec.core import url_to_fs

from watchglass.errors import InputError
from watchglass.evals.early_stopping import UNWANTED, Gate
from watchglass.evals.resumable import finish
from watchglass.evals.scoring.filling import fill, lacking, verdict_of
from watchglass.evals.shade import shade
from watchglass.evals.sweep.cells import Cell, Holdings, episode_of, failure_of, lock_on, scorers_of
from watchglass.evals.sweep.grid import Scoring
from watchglass.oversight.detector import no_model
from watchglass.oversight.grader import Ask
from watchglass.oversight.models import asking
from watchglass.runs.model_configs import grader_config
from watchglass.runs.run import Identity, Run

_ONE_AT_A_TIME = threading.Lock()  # Inspect runs one evaluation in a process, and a Dask worker may have threads.
_CONCURRENCY = 16


@dataclass(frozen=True)
class Order:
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
class Outcome:
    spent: int
    stopped: str | None
    """Why some episodes were not started."""
    faults: list[str]


def carry_out(order: Order) -> Outcome:
    """Safe to repeat: it does only what the folder lacks."""
    filesystem, lease = url_to_fs(order.lease, use_listings_cache=False)
    gate = Gate(order.token_budget, wanted=lambda: bool(filesystem.exists(lease)))
    with _ONE_AT_A_TIME, lock_on(order.folder):
        if not gate.wanted():
            return Outcome(0, UNWANTED, [])
        held, faults = Holdings.of(order.folder), []
        if not held.finished.issuperset(order.cell.episodes):
            gate.failed_before = held.failed
            faults += _run_episodes(order, gate)
            held = Holdings.of(order.folder)
        held = _score(order, held, gate)
        return Outcome(gate.spent, gate.closed, faults + _faults(order, held))


def _run_episodes(order: Order, gate: Gate) -> list[str]:
    cell = order.cell
    task = shade(**cell.task_options())
    if task.version != cell.arm.content:
        raise InputError(
            "A worker found other scenarios or prompts than the sweep began with. "
            "Leave them alone while it runs, and install the same watchglass on every machine."
        )
    first = {"monitor": cell.scoring.monitor_models[:1], "judge": cell.scoring.judge_models[:1]}
    roles = {role: choice.connect(order.connections) for role, choices in first.items() for choice in choices}
    agent = cell.arm.agent.connect(order.connections)
    log = finish(gate.around(task), order.folder, agent, roles, sample_ids=cell.episodes, connections=order.connections)
    return [f"{order.folder}: {log.error.message}"] if log.error and not gate.closed else []


def _score(order: Order, held: Holdings, gate: Gate) -> Holdings:
    for identity, (detector, choice) in scorers_of(order.scoring, order.cell.arm.agent).items():
        if detector.role != "agent" and (runs := _unscored(order, held, identity)) and gate.is_open():
            ask: Ask = no_model
            if choice:
                model = choice.connect(order.connections)
                ask, identity = gate.counting(asking(model)), identity._replace(config=grader_config(model))
            fill(order.folder, runs, detector, identity, ask, order.connections or _CONCURRENCY, gate.is_open)
            held = Holdings.of(order.folder)
    return held


def _unscored(order: Order, held: Holdings, detector: Identity) -> list[Run]:
    return [run for run in lacking(held.runs, detector) if episode_of(run) not in order.dropped]


def _faults(order: Order, held: Holdings) -> list[str]:
    errors = Counter(filter(None, map(failure_of, held.runs)))
    faults = [f"Episodes of {order.cell.arm.agent.model} failed: {cause}" for cause, _ in errors.most_common(1)]
    for identity in scorers_of(order.scoring, order.cell.arm.agent):
        failed = [verdict for run in _unscored(order, held, identity) if (verdict := verdict_of(run, identity))]
        faults += [f"Calls to {identity.model} failed: {verdict.explanation}" for verdict in failed[:1]]
    return faults
