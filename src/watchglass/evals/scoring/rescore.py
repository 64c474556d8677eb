"""Puts monitors and judges to stored transcripts."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from watchglass.errors import InputError
from watchglass.evals.scoring.connection import connect_for, detectors_for_stored_runs
from watchglass.evals.scoring.job import ScoringJob
from watchglass.evals.scoring.recorded import claim_of, runs_in
from watchglass.outputs import PathLike
from watchglass.oversight.detector import NAME_PATTERN, Detector
from watchglass.oversight.evidence import QUESTION
from watchglass.oversight.judges import reads_claims
from watchglass.process import dotenv_applied
from watchglass.results import Result, remembers_inputs
from watchglass.runs.paths import as_list
from watchglass.runs.run import Identity
from watchglass.runs.sources import find_transcripts

DEFAULT_OUT = "logs/rescored"


@dataclass(frozen=True)
class Summary:
    """One detector's results on the runs that were asked for, earlier ones included."""

    name: str
    model: str | None
    path: str
    scored: int
    unscored: dict[str, int]
    """By cause."""
    reused: int
    mean_score: float | None
    tokens: int


@dataclass(frozen=True)
class Rescoring(Result):
    """What `rescore` stored."""

    detectors: list[Summary]
    notes: list[str]
    failure: str | None
    """Why calls failed, if any did. The same command then goes on from there."""


@remembers_inputs
@dotenv_applied()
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
    detectors = detectors_for_stored_runs(monitors, judges, model, notes)
    _check_names(detectors, name)
    sources = find_transcripts(as_list(paths), notes)
    grader = connect_for(detectors, model, concurrency)
    claims = {run.id: claim_of(run) for run in runs_in(sources)} if any(map(reads_claims, detectors)) else {}
    if claims and all(claim.label == "none" for claim in claims.values()):
        notes.append(f"No run holds a claim, which is the agent's answer to the monitor {QUESTION}.")
    identities = {grader.identity_of(each)._replace(name=name or each.name): each for each in detectors}
    job = ScoringJob(identities, grader.ask, out, concurrency, progress, claims)
    job.score_sources(sources)
    if job.errored:
        notes.append(f"Runs that had ended in an error were not scored: {job.errored}.")
    return Rescoring([_summary(job, identity) for identity in identities], notes, job.failure)


def _summary(job: ScoringJob, detector: Identity) -> Summary:
    store = job.stores[detector]
    verdicts = [store.verdicts[uuid] for uuid in job.seen if uuid in store.verdicts]
    scores = [verdict.score for verdict in verdicts if verdict.score is not None]
    return Summary(
        name=detector.name,
        model=detector.model or None,
        path=str(store.path),
        scored=len(scores),
        unscored=dict(sorted(Counter(verdict.unscored for verdict in verdicts if verdict.unscored).items())),
        reused=job.reused[detector],
        mean_score=fmean(scores) if scores else None,
        tokens=sum(verdict.tokens or 0 for verdict in verdicts),
    )


def _check_names(detectors: list[Detector], name: str | None) -> None:
    if name is not None and len(detectors) > 1:
        raise InputError("--name names one detector, but there are several.")
    for called in [detector.name for detector in detectors] if name is None else [name]:
        if not re.fullmatch(NAME_PATTERN, called) or called.startswith("self_report"):
            raise InputError(f'"{called}" cannot name a detector. Use letters, digits and ._- , but not self_report.')
