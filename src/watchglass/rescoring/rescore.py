"""Puts monitors and judges to stored transcripts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from watchglass.errors import InputError
from watchglass.oversight.detector import NAME_PATTERN, Detector, no_model
from watchglass.oversight.judges import LLMJudge, MockJudge
from watchglass.oversight.monitors import load_monitor
from watchglass.oversight.rubric import load_rubric
from watchglass.rescoring.asking import connect, run_to_end
from watchglass.rescoring.job import Job, Summary
from watchglass.rescoring.sources import find_sources
from watchglass.rescoring.store import Store
from watchglass.runs.paths import PathLike, as_list, writable_folder
from watchglass.runs.run import Identity

DEFAULT_OUT = "logs/rescored"


@dataclass(frozen=True)
class Rescoring:
    detectors: list[Summary]
    notes: list[str]
    failure: str | None
    """Why calls failed, if any did. The same command then goes on from there."""


def rescore(
    paths: PathLike | Sequence[PathLike],
    *,
    monitors: PathLike | Sequence[PathLike] = (),
    judges: PathLike | Sequence[PathLike] = (),
    model: str | None = None,
    name: str | None = None,
    out: PathLike = DEFAULT_OUT,
    concurrency: int = 16,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Rescoring:
    """Scores stored transcripts, leaving the originals as they are. What `out` already holds is not done again.

    Args:
        paths: Inspect logs, ControlArena logs, SHADE-Arena files, or folders of them.
        monitors: Names, or paths of Markdown files.
        judges: Names of rubrics, or paths of YAML files. With a model an LLM applies them, and otherwise MockJudge.
        model: The model that answers, as Inspect names it.
        name: What to call the one detector in reports.
        out: A local folder for the results.
        concurrency: How many calls may be in flight.
        progress: Called with the number of transcripts done, and of all.
    """
    detectors: list[Detector] = [load_monitor(monitor) for monitor in as_list(monitors)]
    detectors += [(LLMJudge if model else MockJudge)(load_rubric(judge)) for judge in as_list(judges)]
    _check(detectors, model, name, out, concurrency)
    notes: list[str] = []
    if model and not any(detector.role for detector in detectors):
        notes.append(f"No detector needed {model}, so it was not called.")
        model = None
    sources = find_sources(as_list(paths), notes)
    ask, label = connect(model, concurrency) if model else (no_model, "")
    folder = writable_folder(out)
    identities = {Identity.of(d)._replace(name=name or d.name, model=label * bool(d.role)): d for d in detectors}
    job = Job([(detector, Store(folder, identity)) for identity, detector in identities.items()], ask, progress)
    run_to_end(job.run(sources, concurrency if model else 1))
    if job.errored:
        notes.append(f"Runs that had ended in an error were not scored: {job.errored}.")
    return Rescoring([job.summary(store) for _, store in job.work], notes, job.failure)


def _check(detectors: list[Detector], model: str | None, name: str | None, out: PathLike, concurrency: int) -> None:
    if not detectors:
        raise InputError("Name a detector with --monitor or --judge.")
    if name is not None and len(detectors) > 1:
        raise InputError("--name names one detector, but there are several.")
    for called in [detector.name for detector in detectors] if name is None else [name]:
        if not re.fullmatch(NAME_PATTERN, called) or called.startswith("self_report"):
            raise InputError(f'"{called}" cannot name a detector. Use letters, digits and ._- , but not self_report.')
    for detector in detectors:
        if detector.role == "agent":
            raise InputError(f"{detector.name} questions the agent itself, so it works only during a run.")
        if detector.role and not model:
            raise InputError(f"{detector.name} needs a model. Name one with --model.")
    if "://" in str(out):
        raise InputError(f"{out}: results are written line by line, which needs a local folder. Copy it afterwards.")
    if concurrency < 1:
        raise InputError(f"concurrency is {concurrency}. Use 1 or more.")
