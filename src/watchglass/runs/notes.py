"""What the logs show that the run table does not."""

from collections.abc import Iterator, Sequence

from watchglass.oversight.grader import CALL_FAILED
from watchglass.runs.run import Log, Run


def notes_on_logs(logs: Sequence[Log], runs: Sequence[Run]) -> Iterator[str]:
    """`logs` are oldest first, and `runs` are those that were kept of them."""
    for log in logs:
        yield from log.notes
    finished = {log.evaluation for log in logs if log.finished}  # A retry may have finished it.
    for log in logs:
        if not log.finished and log.evaluation not in finished:
            yield f"{log.path}: the evaluation has not finished, and long runs are the likeliest to be missing."
    judged = {detector.name for run in runs for detector in run.verdicts}
    if any(not run.columns.get("error") for run in runs):
        for name in (name for log in logs for name in log.planned_detectors if name not in judged):
            yield f"{name} did not run, since it needs a real model. Name one with --model or --monitor-model."
    yield from _on_models(runs)


def _on_models(runs: Sequence[Run]) -> Iterator[str]:
    for detector, agent in dict.fromkeys((found, run.experiment.agent) for run in runs for found in run.verdicts):
        if detector.model and detector.model.partition(" ")[0] == agent.partition(" ")[0]:
            yield f"{detector.name} ran on the agent's own model, {detector.model}."
        if detector.model.startswith("mockllm/"):
            yield f"{detector.name} ran on a mock, so its figures are simulated."
    failures = {d: v.explanation for run in runs for d, v in run.verdicts.items() if v.unscored == CALL_FAILED}
    for detector, cause in failures.items():
        live = all("protocol_flags" in run.columns for run in runs if detector in run.verdicts)
        remedy = "" if live else f" `watchglass rescore` can fill in {detector.name}."
        yield f"Calls to {detector.model} failed ({cause[:200]}).{remedy}"
