"""How we start evaluations ourselves: quietly, and in a folder of their own so that they can be resumed."""

from collections.abc import Mapping, Sequence
from typing import Any

from fsspec.core import url_to_fs
from inspect_ai import Task, eval_set
from inspect_ai.log import EvalLog, list_eval_logs
from inspect_ai.model import Model

from watchglass.evals.early_stopping import check_saved
from watchglass.runs.labels import can_grade

QUIET_EVAL: dict[str, Any] = {
    "display": "none",
    "score_display": False,
    "ctl_server": False,
    "log_model_api": False,  # A raw request repeats what its event holds. Those of failed calls are logged regardless.
}


def finish(
    task: Task,
    folder: str,
    agent: Model,
    roles: Mapping[str, Model],
    *,
    sample_ids: Sequence[str] | None = None,
    tolerated_errors: float = 0,
    connections: int | None = None,
) -> EvalLog:
    """The log's header. Its status is "success" once nothing is missing, and at most that share ended in an error."""
    paid = any(can_grade(str(model)) for model in (agent, *roles.values()))
    success, (log,) = eval_set(
        task,
        log_dir=folder,
        model=agent,
        model_roles=dict(roles),
        sample_id=list(sample_ids) if sample_ids else None,
        max_connections=connections,
        fail_on_error=tolerated_errors or True,  # Only the errored samples of a failed log are run again.
        continue_on_fail=True,
        retry_attempts=1,
        retry_immediate=False,
        log_realtime=paid,
        max_samples=None if paid else 1,
        log_buffer=1 if paid else None,  # The realtime buffer is on this machine, and another may go on.
        **QUIET_EVAL,
    )
    check_saved(log)
    if success:  # Inspect keeps the logs of killed attempts, though this one holds all that they do.
        for older in list_eval_logs(folder):
            filesystem, path = url_to_fs(older.name)
            if older.task_id == log.eval.task_id and path != url_to_fs(log.location)[1]:
                filesystem.rm(path)
    return log
