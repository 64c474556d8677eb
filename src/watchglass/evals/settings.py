"""Inspect's options for the evaluations that we start ourselves."""

from typing import Any

QUIET_EVAL: dict[str, Any] = {
    "display": "none",
    "score_display": False,
    "ctl_server": False,
    "log_model_api": False,  # A raw request repeats what its event holds. Those of failed calls are logged regardless.
}
