"""Questions a model from outside an evaluation."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from watchglass.errors import InputError, check_counts
from watchglass.oversight.grader import Ask

Outcome = TypeVar("Outcome")


def connect(name: str, concurrency: int) -> tuple[Ask, str]:
    """A way to ask the model, and its label in results."""
    # Imported here, since detectors without a model should not wait for Inspect.
    from watchglass.oversight.models import PATIENCE, asking, named_model
    from watchglass.runs.labels import can_grade, model_label

    if not can_grade(name):
        raise InputError(f"{name} cannot answer a monitor's questions. Name a real model.")
    check_counts(concurrency=concurrency)
    model = named_model(name, PATIENCE.model_copy(update={"max_connections": concurrency}))
    return asking(model), model_label(str(model), model.config)


def run_to_end(work: Coroutine[Any, Any, Outcome]) -> Outcome:
    if _loop_is_running():  # As in a notebook.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)


def _loop_is_running() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False
