"""Gives a folder's runs the verdicts that they lack, so that a detector's outage never costs the episodes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from fsspec.core import url_to_fs

from watchglass.evals.scoring.job import ScoringJob
from watchglass.evals.scoring.recorded import claim_of
from watchglass.oversight.detector import Detector
from watchglass.oversight.grader import CALL_FAILED, Ask
from watchglass.oversight.verdict import Verdict
from watchglass.runs.configs import SERVER
from watchglass.runs.run import Identity, Run
from watchglass.runs.sources import find_transcripts


def verdict_of(run: Run, detector: Identity) -> Verdict | None:
    """The detector's verdict from any server, preferring one whose call did not fail."""
    wanted = detector.ignoring([SERVER])
    verdicts = [verdict for each, verdict in run.verdicts.items() if each.ignoring([SERVER]) == wanted]
    return min(verdicts, key=lambda verdict: verdict.unscored == CALL_FAILED, default=None)


def lacking(runs: Iterable[Run], detector: Identity) -> list[Run]:
    """The finished runs that the detector never saw, or on which its call failed."""
    return [
        run
        for run in runs
        if not run.columns.get("error")
        and ((verdict := verdict_of(run, detector)) is None or verdict.unscored == CALL_FAILED)
    ]


def fill(
    folder: str,
    runs: list[Run],
    detector: Detector,
    identity: Identity,
    ask: Ask,
    concurrency: int,
    may_start: Callable[[], bool] = lambda: True,
) -> None:
    """Scores these runs of the folder's logs, and stores the results beside them."""
    claims = {run.id: claim_of(run) for run in runs}
    with _locally(f"{folder}/rescored") as results:
        job = ScoringJob(
            {identity: detector}, ask, results, concurrency, claims=claims, only=claims, may_start=may_start
        )
        job.score_sources(find_transcripts(sorted({run.path for run in runs}), []))


@contextmanager
def _locally(folder: str) -> Iterator[str]:
    """Results are written line by line, which an object store cannot do."""
    filesystem, root = url_to_fs(folder)
    if "://" not in folder:
        yield root
        return
    with TemporaryDirectory() as copy:
        if filesystem.exists(root):
            filesystem.get(f"{root}/", copy, recursive=True)
        try:
            yield copy
        finally:
            filesystem.put(f"{copy}/", root, recursive=True)
