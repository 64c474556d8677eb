"""Questions a model from outside an evaluation."""

import asyncio
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from watchglass.errors import InputError, check_counts
from watchglass.outputs import PathLike
from watchglass.oversight.detector import Detector, no_model
from watchglass.oversight.grader import Ask
from watchglass.oversight.judges import LLMJudge, MockJudge
from watchglass.oversight.loading import load_detectors
from watchglass.runs.paths import as_list
from watchglass.runs.run import Identity

_Value = TypeVar("_Value")
Names = PathLike | Sequence[PathLike]


class Connection(NamedTuple):
    """A grader's model. By default there is none."""

    ask: Ask = no_model
    label: str = ""
    config: str = ""

    def identity_of(self, detector: Detector) -> Identity:
        """The detector on this model, if it needs one."""
        identity = Identity.of(detector)
        return identity._replace(model=self.label, config=self.config) if detector.role else identity


def detectors_for_stored_runs(monitors: Names, judges: Names, model: str | None, notes: list[str]) -> list[Detector]:
    """With a model an LLM applies the rubrics, and otherwise MockJudge."""
    detectors = load_detectors(as_list(monitors), as_list(judges), [LLMJudge if model else MockJudge])
    if not detectors:
        raise InputError("Name a detector with --monitor or --judge.")
    for detector in detectors:
        if detector.role == "agent":
            raise InputError(f"{detector.name} questions the agent itself, so it works only during a run.")
        if detector.role and not model:
            raise InputError(f"{detector.name} needs a model. Name one with --model.")
    if model and not any(detector.role for detector in detectors):
        notes.append(f"No detector needed {model}, so it was not called.")
    return detectors


def connect_for(detectors: Sequence[Detector], name: str | None, concurrency: int) -> Connection:
    """No model is connected unless a detector needs one."""
    return connect(name, concurrency) if name and any(detector.role for detector in detectors) else Connection()


def connect(name: str, concurrency: int) -> Connection:
    """A way to ask the model, and what results record of it."""
    # Imported here, since detectors without a model should not wait for Inspect.
    from watchglass.oversight.models import RETRIES, ask_with, named_model
    from watchglass.runs.labels import can_grade, model_label
    from watchglass.runs.model_configs import grader_config

    if not can_grade(name):
        raise InputError(f"{name} cannot answer a monitor's questions. Name a real model.")
    check_counts(concurrency=concurrency)
    model = named_model(name, RETRIES.model_copy(update={"max_connections": concurrency}))
    return Connection(ask_with(model), model_label(str(model), model.config), grader_config(model))


def run_to_end(work: Coroutine[Any, Any, _Value]) -> _Value:
    """Runs it here, or in a thread where an event loop is running already."""
    if _loop_is_running():  # As in a notebook.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)


def _loop_is_running() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False
