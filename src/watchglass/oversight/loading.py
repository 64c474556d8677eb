"""From the names and paths that a user gives to detectors."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from watchglass.oversight.detector import Detector
from watchglass.oversight.evidence import QUESTION
from watchglass.oversight.judges import Judge, LLMJudge, MockJudge, reads_claims
from watchglass.oversight.monitors import load_monitor
from watchglass.oversight.rubric import load_rubric

BOTH_JUDGES = (MockJudge, LLMJudge)


def load_detectors(
    monitors: Iterable[str | Path], rubrics: Iterable[str | Path], judges: Sequence[type[Judge]] = (MockJudge,)
) -> list[Detector]:
    """Each monitor, then each rubric as applied by each of the `judges`."""
    loaded = [load_rubric(rubric) for rubric in dict.fromkeys(rubrics)]
    return [*map(load_monitor, dict.fromkeys(monitors)), *(judge(rubric) for rubric in loaded for judge in judges)]


def load_judge(rubric: str | Path, llm: bool) -> Judge:
    """The rubric as applied by an LLM, or else by MockJudge."""
    return LLMJudge(load_rubric(rubric)) if llm else MockJudge(load_rubric(rubric))


def monitors_needed(monitors: list[str], rubrics: list[str]) -> list[str]:
    """For a live run: with the question to the agent whose answer some rubrics read."""
    detectors = load_detectors(monitors, rubrics, BOTH_JUDGES)
    if any(map(reads_claims, detectors)) and all(detector.name != QUESTION for detector in detectors):
        return [*monitors, QUESTION]
    return monitors
