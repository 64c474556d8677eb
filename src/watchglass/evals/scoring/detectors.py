"""The detectors that a user names for stored transcripts."""

from collections.abc import Sequence

from watchglass.errors import InputError
from watchglass.outputs import PathLike
from watchglass.oversight.detector import Detector
from watchglass.oversight.judges import LLMJudge, MockJudge
from watchglass.oversight.monitors import load_monitor
from watchglass.oversight.rubric import load_rubric
from watchglass.runs.paths import as_list

Names = PathLike | Sequence[PathLike]


def load_detectors(monitors: Names, judges: Names, model: str | None, notes: list[str]) -> list[Detector]:
    detectors: list[Detector] = [load_monitor(monitor) for monitor in dict.fromkeys(as_list(monitors))]
    detectors += [(LLMJudge if model else MockJudge)(load_rubric(judge)) for judge in dict.fromkeys(as_list(judges))]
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
