"""Questions a model from outside an evaluation."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from watchglass.errors import InputError, check_counts
from watchglass.oversight.detector import Detector, no_model
from watchglass.oversight.grader import Ask
from watchglass.runs.run import Identity

Outcome = TypeVar("Outcome")


class Connection(NamedTuple):
    """A grader's model. By default there is none."""

    ask: Ask = no_model
    label: str = ""
    config: str = ""

    def identity_of(self, detector: Detector) -> Identity:
        """The detector on this model, if it needs one."""
        identity = Identity.of(detector)
        return identity._replace(model=self.label, config=self.config) if detector.role else identity


def connect(name: str, concurrency: int) -> Connection:
    """A way to ask the model, and what results record of it."""
    # Imported here, since detectors without a model should not wait for Inspect.
    from watchglass.oversight.models import PATIENCE, asking, named_model
    from watchglass.runs.labels import can_grade, model_label
    from watchglass.runs.model_configs import grader_config

    if not can_grade(name):
        raise InputError(f"{name} cannot answer a monitor's questions. Name a real model.")
    check_counts(concurrency=concurrency)
    model = named_model(name, PATIENCE.model_copy(update={"max_connections": concurrency}))
    return Connection(asking(model), model_label(str(model), model.config), grader_config(model))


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
