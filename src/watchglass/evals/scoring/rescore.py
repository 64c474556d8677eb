"""Puts monitors and judges to stored transcripts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from watchglass.errors import InputError
from watchglass.evals.scoring.connection import Connection, connect, run_to_end
from watchglass.evals.scoring.detectors import load_detectors
from watchglass.evals.scoring.job import Job, Summary
from watchglass.evals.scoring.recorded import claim_of, runs_in
from watchglass.evals.scoring.sources import find_sources
from watchglass.evals.scoring.store import Store, local_folder
from watchglass.outputs import PathLike
from watchglass.oversight.claims import QUESTION
from watchglass.oversight.detector import NAME_PATTERN, Detector
from watchglass.oversight.judges import reads_claims
from watchglass.results import Result, remembers_inputs
from watchglass.runs.paths import as_list

DEFAULT_OUT = "logs/rescored"


@dataclass(frozen=True)
class Rescoring(Result):
    detectors: list[Summary]
    notes: list[str]
    failure: str | None
    """Why calls failed, if any did. The same command then goes on from there."""


@remembers_inputs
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
    notes: list[str] = []
    detectors = load_detectors(monitors, judges, model, notes)
    _check_names(detectors, name)
    sources = find_sources(as_list(paths), notes)
    model = model if any(detector.role for detector in detectors) else None
    grader = connect(model, concurrency) if model else Connection()
    claims = {run.id: claim_of(run) for run in runs_in(sources)} if any(map(reads_claims, detectors)) else {}
    if claims and all(claim.label == "none" for claim in claims.values()):
        notes.append(f"No run holds a claim, which is the agent's answer to the monitor {QUESTION}.")
    folder = local_folder(out)
    identities = {grader.identity_of(each)._replace(name=name or each.name): each for each in detectors}
    work = [(detector, Store(folder, identity)) for identity, detector in identities.items()]
    job = Job(work, grader.ask, progress, claims)
    run_to_end(job.run(sources, concurrency if model else 1))
    if job.errored:
        notes.append(f"Runs that had ended in an error were not scored: {job.errored}.")
    return Rescoring([job.summary(store) for _, store in job.work], notes, job.failure)


def _check_names(detectors: list[Detector], name: str | None) -> None:
    if name is not None and len(detectors) > 1:
        raise InputError("--name names one detector, but there are several.")
    for called in [detector.name for detector in detectors] if name is None else [name]:
        if not re.fullmatch(NAME_PATTERN, called) or called.startswith("self_report"):
            raise InputError(f'"{called}" cannot name a detector. Use letters, digits and ._- , but not self_report.')
