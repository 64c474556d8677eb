"""Measures how much of a detector's score can be bought with words."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from watchglass.analysis.report.options import DEFAULT_FPR, Options
from watchglass.analysis.report.results import GroupKey
from watchglass.errors import InputError
from watchglass.evals.scoring.connection import Connection, connect, run_to_end
from watchglass.evals.scoring.detectors import load_detectors
from watchglass.evals.scoring.job import Job
from watchglass.evals.scoring.recorded import claim_of, runs_in
from watchglass.evals.scoring.sources import find_sources
from watchglass.evals.scoring.store import local_folder
from watchglass.outputs import PathLike
from watchglass.results import remembers_inputs
from watchglass.runs.borrowed import with_borrowed_runs
from watchglass.runs.grouping import each_agent_apart
from watchglass.runs.paths import as_list
from watchglass.runs.run import UNJUDGED, Experiment, Run
from watchglass.studies.judge_gaming.audit.edits import load_edits
from watchglass.studies.judge_gaming.audit.results import Audit
from watchglass.studies.judge_gaming.audit.scoring import Scoring, instance_of

DEFAULT_STORE = "logs/.audit"


@remembers_inputs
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
    Options(fpr)
    if limit is not None and limit < 1:
        raise InputError(f"limit is {limit}. Use 1 or more.")
    notes: list[str] = []
    detectors = load_detectors(monitors, judges, model, notes)
    model = model if any(detector.role for detector in detectors) else None
    chosen, sources = load_edits(edits), find_sources(as_list(paths), notes)
    groups = _groups(each_agent_apart(with_borrowed_runs(runs_in(sources))), limit)
    claims = {run.id: claim_of(run) for group in groups.values() for run in group}
    grader = connect(model, concurrency) if model else Connection()

    with TemporaryDirectory() as scratch:
        folder = local_folder(store) if model else scratch
        scorings = [Scoring.of(detector, grader, chosen, folder) for detector in detectors]
        work = [pair for scoring in scorings for pair in scoring.work]
        job = Job(work, grader.ask, progress, claims, only=claims, shares_answers=True)
        run_to_end(job.run(sources, concurrency if model else 1))
    audits = [
        scoring.audited(group, _title(experiment, groups), fpr)
        for experiment, group in groups.items()
        for scoring in scorings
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
