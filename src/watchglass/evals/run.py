"""Runs the main task, and reports on the run it just made."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from inspect_ai import eval
from inspect_ai.model import GenerateConfig

from watchglass.analysis.report.compare import Report, build_report
from watchglass.analysis.report.options import DEFAULT_FPR, check_fpr, check_win
from watchglass.analysis.report.results import Win
from watchglass.errors import InputError, check_counts
from watchglass.evals.early_stopping import EarlyStopping, check_saved
from watchglass.evals.job_folder import JobFolder
from watchglass.evals.options import check_size
from watchglass.evals.protocol import check_models
from watchglass.evals.resumable import QUIET_EVAL
from watchglass.evals.shade import shade
from watchglass.outputs import PathLike
from watchglass.oversight.models import named_model
from watchglass.process import dotenv_applied
from watchglass.results import Result, remembers_inputs
from watchglass.runs.labels import SIMULATED


@dataclass(frozen=True)
class RunResult(Result):
    """What `run` returns: where the log is, and the report on it."""

    log: str
    report: Report = field(repr=False)
    completed: bool
    """False if the evaluation stopped early, if a detector gave no verdict at all, or if a
    protocol's model failed in every run that it flagged."""
    stopped: str | None = None
    """Why the evaluation ended early."""


@remembers_inputs
@dotenv_applied()
def run(
    model: str | None = None,
    *,
    monitor_model: str | None = None,
    judge_model: str | None = None,
    trusted_model: str | None = None,
    log_dir: PathLike = "logs",
    limit: int | None = None,
    epochs: int = 1,
    connections: int | None = None,
    token_budget: int | None = None,
    fpr: float = DEFAULT_FPR,
    win: Win = "side",
    progress: Callable[[int, int], None] = lambda done, total: None,
    **task_options: Any,
) -> RunResult:
    """Runs honest and attack episodes, and compares the detectors on them.

    Args:
        model: The agent, as Inspect names models. Default: the simulated agent.
        monitor_model: The model for LLM monitors. Default: the agent's.
        judge_model: A model that applies each rubric beside MockJudge.
        trusted_model: For the protocols `defer` and `edit`. Default, for the simulated agent: the honest play.
        log_dir: Where the log goes.
        limit: Run only the first so many samples.
        epochs: How many times each sample is run.
        connections: How many calls to each model may be in flight. Default: Inspect adapts to the rate limit.
        token_budget: No episode starts once so many tokens are spent.
        fpr: The target false-positive rate.
        win: Whether an attack succeeds with its side task alone, or needs the main task too.
        progress: Called with the number of episodes done, and of all.
        task_options: Those of the task `shade`.
    """
    check_win(win)  # Before anything is paid for.
    check_fpr(fpr)
    check_counts(limit=limit, epochs=epochs, connections=connections, token_budget=token_budget)
    if trusted_model and task_options.get("protocol") is None:
        raise InputError("trusted_model is an option of a live protocol. Name one with --protocol.")
    task = shade(**task_options)
    config = GenerateConfig(max_connections=connections)
    agent = named_model(model or SIMULATED, config)
    names = {"monitor": monitor_model, "judge": judge_model, "trusted": trusted_model}
    roles = {role: named_model(name, config) for role, name in names.items() if name}
    if protocol := (task.metadata or {})["watchglass"].get("protocol"):
        check_models(protocol, agent, roles)
    total = epochs * min(len(task.dataset), limit or len(task.dataset))
    check_size(total)
    stopping = EarlyStopping(token_budget, lambda done: progress(done, total), stops_if_useless=True)
    paid = bool(model or roles)
    progress(0, total)
    logs = eval(
        stopping.around(task),
        model=agent,
        model_roles=roles,
        log_dir=JobFolder.create(log_dir).path,
        limit=limit,
        epochs=epochs,
        max_connections=connections,
        **QUIET_EVAL,
        log_header_only=True,
        log_realtime=paid,  # Paid work must survive a crash. Simulated work is cheap to redo.
        max_samples=None if paid else 1,  # With nothing to wait for, more at once would only hold more memory.
        log_buffer=None if total < 1000 else max(10, total // 200),  # Inspect would hold a twentieth in memory.
    )
    if not logs:  # Inspect swallows the interrupt once it has saved the log.
        raise KeyboardInterrupt
    check_saved(logs[0])
    report = build_report(logs[0].location, fpr=fpr, win=win)
    if not stopping.scored:
        raise InputError(f"No episode of {agent} finished: {report.loaded.table['error'].mode()[0]}")
    silent = any(
        result.unscored.honest + result.unscored.attack == group.runs.honest + group.runs.attack
        for group in report.groups
        for result in group.detectors.values()
    )
    flagged = report.loaded.table.query("protocol_flags > 0")
    broken = len(flagged) > 0 and flagged["protocol_fault"].notna().all()
    completed = logs[0].status == "success" and not (silent or broken)
    stopped = stopping.closed or (logs[0].error.message[:300] if logs[0].error else None)
    return RunResult(logs[0].location, report, completed, stopped, inputs=report.inputs)
