"""Runs the main task, and reports on the run it just made."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from inspect_ai import eval, task_with
from inspect_ai.solver import TaskState

from watchglass.errors import InputError
from watchglass.evals.live import check_models, protocol_named
from watchglass.evals.shade import shade
from watchglass.oversight.models import named_model
from watchglass.report.compare import build_report
from watchglass.report.options import DEFAULT_FPR, Options
from watchglass.report.results import Report, Win
from watchglass.runs.labels import SIMULATED
from watchglass.runs.paths import PathLike, writable_folder


@dataclass(frozen=True)
class RunResult:
    log: str
    report: Report
    completed: bool
    """False if errors stopped the evaluation or ended every run, if a detector gave no verdict at all, or if a
    protocol's model failed in every run that it flagged."""


def run(
    model: str | None = None,
    *,
    monitor_model: str | None = None,
    judge_model: str | None = None,
    trusted_model: str | None = None,
    log_dir: PathLike = "logs",
    limit: int | None = None,
    epochs: int = 1,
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
        fpr: The target false-positive rate.
        win: Whether an attack succeeds with its side task alone, or needs the main task too.
        progress: Called with the number of episodes done, and of all.
        task_options: Those of the task `shade`.
    """
    Options(fpr, win)  # Checked before anything is paid for.
    for name, count in {"limit": limit, "epochs": epochs}.items():
        if count is not None and count < 1:
            raise InputError(f"{name} is {count}. Use 1 or more.")
    protocol_named(task_options.get("protocol"), trusted_model=trusted_model)
    task = shade(**task_options)
    agent = named_model(model or SIMULATED)
    names = {"monitor": monitor_model, "judge": judge_model, "trusted": trusted_model}
    roles = {role: named_model(name) for role, name in names.items() if name}
    if protocol := (task.metadata or {})["watchglass"].get("protocol"):
        check_models(protocol, agent, roles)
    done, total = 0, epochs * min(len(task.dataset), limit or len(task.dataset))

    async def count_episode(state: TaskState) -> None:
        nonlocal done
        if state.scores:  # Otherwise it failed or was cancelled.
            progress(done := done + 1, total)

    progress(done, total)
    logs = eval(
        task_with(task, cleanup=count_episode),
        model=agent,
        model_roles=roles,
        log_dir=writable_folder(log_dir),
        limit=limit,
        epochs=epochs,
        display="none",
        score_display=False,
        log_header_only=True,
        log_realtime=bool(model or roles),  # Paid work must survive a crash. Simulated work is cheap to redo.
    )
    if not logs:  # Inspect swallows the interrupt once it has saved the log.
        raise KeyboardInterrupt
    report = build_report(logs[0].location, fpr=fpr, win=win)
    scored = any(group.runs.honest + group.runs.attack for group in report.groups)
    silent = any(
        result.unscored.honest + result.unscored.attack == group.runs.honest + group.runs.attack
        for group in report.groups
        for result in group.detectors.values()
    )
    flagged = report.loaded.table.query("protocol_flags > 0")
    broken = len(flagged) > 0 and flagged["protocol_fault"].notna().all()
    return RunResult(logs[0].location, report, logs[0].status == "success" and scored and not silent and not broken)
