"""The dry run of `run`."""

from collections import Counter
from inspect import signature
from typing import Any

from watchglass.analysis.report.options import DEFAULT_FPR
from watchglass.errors import check_counts
from watchglass.evals.forecast.costs import Forecast, Study, forecast_of
from watchglass.evals.options import TaskOptions, check_size
from watchglass.evals.run import run
from watchglass.evals.shade import checked_content, protocol_of, shade
from watchglass.oversight.detector import Detector
from watchglass.oversight.judges import LLMJudge
from watchglass.oversight.loading import load_detectors, monitors_needed
from watchglass.runs.labels import SIMULATED, is_stand_in


def forecast(
    model: str | None = None,
    *,
    monitor_model: str | None = None,
    judge_model: str | None = None,
    limit: int | None = None,
    epochs: int = 1,
    fpr: float = DEFAULT_FPR,
    **arguments: Any,
) -> Forecast:
    """What `run` would cost with any of its arguments, and how precise its figures could be. No model is called."""
    check_counts(limit=limit, epochs=epochs)
    given = {name: value for name, value in arguments.items() if name not in signature(run).parameters}
    options = TaskOptions.of(**given)
    prompts, chosen = checked_content(options)
    # Every seed has the same scenarios and modes, so one stands for them all.
    one_seed = [sample.metadata or {} for sample in shade(**given | {"seeds": 1}).dataset]
    samples = (one_seed * options.seed_count)[:limit]
    check_size(episodes := epochs * len(samples))

    caveats = []
    if epochs > 1:
        caveats.append("The precision is that of one epoch. More seeds narrow an interval more than repeats do.")
    detectors: list[Detector]
    if protocol := protocol_of(options, prompts, chosen):
        detectors = [protocol.detector.monitor] if protocol.detector.monitor else []
        if protocol.name != "audit":
            caveats.append("What the protocol spends on flagged turns is not counted.")
    else:
        detectors = load_detectors(monitors_needed(options.monitors, options.judges), options.judges, [LLMJudge])
    agent = model or SIMULATED
    models = {"agent": agent, "monitor": monitor_model or agent, "judge": judge_model or SIMULATED}
    instances = Counter(sample["setting"] for sample in samples if sample["mode"] == "honest")
    study = Study(
        agent,
        agent,
        [(each, episodes) for each in detectors if each.role and not is_stand_in(models[each.role])],
        list(dict.fromkeys(sample["source"] for sample in samples)),
        options.prompts,
        options.report_tool,
        instances=0 if protocol else min(instances.values()),  # A protocol's threshold is fitted beforehand.
        episodes=episodes,
    )
    return forecast_of([study], fpr, caveats)
