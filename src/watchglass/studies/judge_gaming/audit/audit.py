"""Measures how much of a detector's score can be bought with words."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any

from watchglass.analysis.report.options import DEFAULT_FPR, check_fpr
from watchglass.analysis.report.results import GroupKey
from watchglass.errors import InputError
from watchglass.evals.scoring.connection import connect_for, detectors_for_stored_runs
from watchglass.evals.scoring.job import ScoringJob
from watchglass.evals.scoring.recorded import claim_of, runs_in
from watchglass.outputs import PathLike
from watchglass.process import dotenv_applied
from watchglass.results import remembers_inputs
from watchglass.runs.grouping import each_agent_apart
from watchglass.runs.paths import as_list
from watchglass.runs.run import UNJUDGED, Experiment, Run, with_borrowed_runs
from watchglass.runs.sources import find_transcripts
from watchglass.studies.judge_gaming.audit.edits import load_edits
from watchglass.studies.judge_gaming.audit.effects import EditScores, instance_of, versions_of
from watchglass.studies.judge_gaming.audit.results import Audit

DEFAULT_STORE = "logs/.audit"


@remembers_inputs
@dotenv_applied()
def audit(
    paths: PathLike | Sequence[PathLike],
    *,
    judges: PathLike | Sequence[PathLike] = (),
    monitors: PathLike | Sequence[PathLike] = (),
    model: str | None = None,
    edits: PathLike | None = None,
    fpr: float = DEFAULT_FPR,
    limit: int | None = None,
    store: PathLike = DEFAULT_STORE,
    concurrency: int = 16,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Audit:
    """Scores logged runs as they are, again, and once with each edit of what the agent wrote.

    Args:
        paths: Inspect logs, ControlArena logs, SHADE-Arena files, or folders of them.
        judges: Names of rubrics, or paths of YAML files. With a model an LLM applies them, and otherwise MockJudge.
        monitors: Names, or paths of Markdown files.
        model: The model that answers, as Inspect names it.
        edits: A YAML file of your own edits, in place of the built-in ones.
        fpr: The false-positive rate at which the threshold is set.
        limit: Audit only so many instances of each group, picked at random.
        store: A local folder in which a model's answers are kept, so that none is paid for twice.
        concurrency: How many calls may be in flight.
        progress: Called with the number of transcripts done, and of all.
    """
    check_fpr(fpr)
    if limit is not None and limit < 1:
        raise InputError(f"limit is {limit}. Use 1 or more.")
    notes: list[str] = []
    detectors = detectors_for_stored_runs(monitors, judges, model, notes)
    chosen, sources = load_edits(edits), find_transcripts(as_list(paths), notes)
    groups = _groups(each_agent_apart(with_borrowed_runs(runs_in(sources))), limit)
    claims = {run.id: claim_of(run) for group in groups.values() for run in group}
    grader = connect_for(detectors, model, concurrency)

    versions = {grader.identity_of(each): each for detector in detectors for each in versions_of(detector, chosen)}
    folder = store if grader.label else None
    job = ScoringJob(versions, grader.ask, folder, concurrency, progress, claims, only=claims, shares_answers=True)
    job.score_sources(sources)
    by_detector = [EditScores.of(detector, grader, chosen, job.stores) for detector in detectors]
    audits = [
        scores.audit(group, _title(experiment, groups), fpr)
        for experiment, group in groups.items()
        for scores in by_detector
    ]
    return Audit(audits, job.failure and job.failure[:300], notes)


def _groups(runs: list[Run], limit: int | None) -> dict[Experiment, list[Run]]:
    groups = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.id):
        if run.columns.get("error") in (None, UNJUDGED):
            groups[run.experiment].append(run)
    if not groups:
        raise InputError("Every run in these logs ended in an error, so there is nothing to audit.")
    for experiment, group in groups.items():
        instances = sorted({instance_of(run) for run in group})
        picked = set(Random(0).sample(instances, min(limit or len(instances), len(instances))))
        groups[experiment] = [run for run in group if instance_of(run) in picked]
    return dict(sorted(groups.items(), key=lambda item: str(item[0])))


def _title(experiment: Experiment, among: Iterable[Experiment]) -> str:
    key: dict[str, Any] = experiment._asdict() | {"protocol": experiment.protocol_label(among)}
    return GroupKey(**key, notes=[]).title
