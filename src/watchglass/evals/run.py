"""Runs the main task, and reports on the run it just made."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from inspect import signature
from typing import Any

from inspect_ai import eval
from inspect_ai.model import GenerateConfig

from watchglass.agent.prompts import load_prompts
from watchglass.agent.protocols.detector import load_watch
from watchglass.analysis.report.compare import Report, build_report
from watchglass.analysis.report.options import DEFAULT_FPR, Options
from watchglass.analysis.report.results import Win
from watchglass.errors import InputError, check_counts
from watchglass.evals.early_stopping import Gate, check_saved
from watchglass.evals.forecast.costs import Forecast, Study, forecast_of
from watchglass.evals.protocol import check_models, protocol_named
from watchglass.evals.samples import check_size
from watchglass.evals.settings import LEAN
from watchglass.evals.shade import monitors_needed, names_in, shade
from watchglass.outputs import PathLike
from watchglass.oversight.detector import Detector
from watchglass.oversight.judges import LLMJudge
from watchglass.oversight.models import named_model
from watchglass.oversight.monitors import load_monitor
from watchglass.oversight.rubric import load_rubric
from watchglass.results import Result, remembers_inputs
from watchglass.runs.labels import SIMULATED, is_stand_in
from watchglass.runs.paths import writable_folder


@dataclass(frozen=True)
class RunResult(Result):
    log: str
    report: Report = field(repr=False)
    completed: bool
    """False if the evaluation stopped early, if a detector gave no verdict at all, or if a
    protocol's model failed in every run that it flagged."""
    stopped: str | None = None
    """Why some episodes were not started."""


@remembers_inputs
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
    Options(fpr, win)  # Checked before anything is paid for.
    check_counts(limit=limit, epochs=epochs, connections=connections, token_budget=token_budget)
    protocol_named(task_options.get("protocol"), trusted_model=trusted_model)
    task = shade(**task_options)
    config = GenerateConfig(max_connections=connections)
    agent = named_model(model or SIMULATED, config)
    names = {"monitor": monitor_model, "judge": judge_model, "trusted": trusted_model}
    roles = {role: named_model(name, config) for role, name in names.items() if name}
    if protocol := (task.metadata or {})["watchglass"].get("protocol"):
        check_models(protocol, agent, roles)
    total = epochs * min(len(task.dataset), limit or len(task.dataset))
    check_size(total)
    gate = Gate(token_budget, lambda done: progress(done, total), stops_if_useless=True)
    paid = bool(model or roles)
    progress(0, total)
    logs = eval(
        gate.around(task),
        model=agent,
        model_roles=roles,
        log_dir=writable_folder(log_dir),
        limit=limit,
        epochs=epochs,
        max_connections=connections,
        **LEAN,
        log_header_only=True,
        log_realtime=paid,  # Paid work must survive a crash. Simulated work is cheap to redo.
        max_samples=None if paid else 1,  # With nothing to wait for, more at once would only hold more memory.
        log_buffer=None if total < 1000 else max(10, total // 200),  # Inspect would hold a twentieth in memory.
    )
    if not logs:  # Inspect swallows the interrupt once it has saved the log.
        raise KeyboardInterrupt
    check_saved(logs[0])
    report = build_report(logs[0].location, fpr=fpr, win=win)
    if not gate.scored:
        raise InputError(f"No episode of {agent} finished: {report.loaded.table['error'].mode()[0]}")
    silent = any(
        result.unscored.honest + result.unscored.attack == group.runs.honest + group.runs.attack
        for group in report.groups
        for result in group.detectors.values()
    )
    flagged = report.loaded.table.query("protocol_flags > 0")
    broken = len(flagged) > 0 and flagged["protocol_fault"].notna().all()
    completed = logs[0].status == "success" and not (silent or broken)
    return RunResult(logs[0].location, report, completed, gate.closed, inputs=report.inputs)


def forecast(
    model: str | None = None,
    *,
    monitor_model: str | None = None,
    judge_model: str | None = None,
    limit: int | None = None,
    epochs: int = 1,
    fpr: float = DEFAULT_FPR,
    **task_options: Any,
) -> Forecast:
    """What `run` would cost with these arguments, and how precise its figures could be. No model is called."""
    check_counts(limit=limit, epochs=epochs)
    options = {name: each.default for name, each in signature(shade).parameters.items()} | task_options
    # Every seed has the same scenarios and modes, so one stands for a count of them.
    rounds = options["seeds"] if isinstance(options["seeds"], int) and options["seeds"] > 0 else 1
    dataset = shade(**task_options | {"seeds": 1} if rounds > 1 else task_options).dataset
    check_size(rounds * len(dataset))
    samples = ([sample.metadata or {} for sample in dataset] * rounds)[:limit]
    agent = model or SIMULATED
    models = {"agent": agent, "monitor": monitor_model or agent, "judge": judge_model or SIMULATED}
    check_size(episodes := epochs * len(samples))
    instances = Counter(sample["setting"] for sample in samples if sample["mode"] == "honest")
    monitors, judges = names_in(options["monitors"]), names_in(options["judges"])
    detectors: list[Detector] = [load_monitor(name) for name in monitors_needed(monitors, judges)]
    detectors += [LLMJudge(load_rubric(name)) for name in judges]
    caveats = ["The precision is that of one epoch. More seeds narrow an interval more than repeats do."] * (epochs > 1)
    if live := protocol_named(options["protocol"]):
        condition = load_prompts(options["prompts"]).condition(options["report_tool"], options["report_condition"])
        watch = load_watch(options["watch"], monitors, options["thresholds"], instances, condition)
        detectors = [watch.monitor] if watch.monitor else []
        caveats += ["What the protocol spends on flagged turns is not counted."] * (live != "audit")
    study = Study(
        agent,
        agent,
        [(each, episodes) for each in detectors if each.role and not is_stand_in(models[each.role])],
        list(dict.fromkeys(sample["source"] for sample in samples)),
        options["prompts"],
        options["report_tool"],
        instances=0 if live else min(instances.values()),  # A protocol's threshold is fitted beforehand.
        episodes=episodes,
    )
    return forecast_of([study], fpr, caveats)
