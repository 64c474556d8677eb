"""Streams transcripts past the detectors, several at a time."""

import asyncio
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from statistics import fmean

from watchglass.evals.scoring.sources import Source
from watchglass.evals.scoring.store import Store
from watchglass.oversight.claims import Claim
from watchglass.oversight.detector import Detector, apply
from watchglass.oversight.grader import CALL_FAILED, Ask
from watchglass.oversight.judges import told
from watchglass.runs.formats.inspect_zip import Transcript
from watchglass.runs.run import Identity

OUTAGE = 8
"""So many runs in a row lost to failed calls stop the job."""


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


@dataclass
class Job:
    work: list[tuple[Detector, Store]]
    ask: Ask
    progress: Callable[[int, int], None]
    claims: Mapping[str, Claim] = field(default_factory=dict)
    """By run."""
    only: Container[str] | None = None
    may_start: Callable[[], bool] = lambda: True
    """Asked before each run is scored."""
    shares_answers: bool = False
    """Whether a question that several detectors ask about one run is put to the model once."""
    seen: set[str] = field(default_factory=set)
    reused: Counter[Identity] = field(default_factory=Counter)
    errored: int = 0
    failure: str | None = None
    _failures_in_a_row: int = 0

    async def run(self, sources: list[Source], workers: int) -> None:
        stream: Iterator[tuple[str, Transcript]] = ((s.path, each) for s in sources for each in s.transcripts())
        reading, done, total = asyncio.Lock(), 0, sum(source.size for source in sources)

        async def worker() -> None:
            nonlocal done
            while self._failures_in_a_row < OUTAGE:
                async with reading:
                    item = await asyncio.to_thread(next, stream, None)
                if item is None:
                    return
                await self._score(*item)
                self.progress(done := done + 1, total)

        self.progress(done, total)
        # If one worker meets a damaged sample, the calls that the others have in flight are still stored.
        for outcome in await asyncio.gather(*(worker() for _ in range(workers)), return_exceptions=True):
            if outcome is not None:
                raise outcome
        for _, store in self.work:
            store.tidy_up()

    async def _score(self, source: str, transcript: Transcript) -> None:
        uuid = str(transcript.uuid)
        self.errored += bool(transcript.error)
        if transcript.error or uuid in self.seen or (self.only is not None and uuid not in self.only):
            return
        if not self.may_start():
            return
        self.seen.add(uuid)
        ask, claim = _once_each(self.ask) if self.shares_answers else self.ask, self.claims.get(uuid, Claim())
        for detector, store in self.work:
            if store.is_done(uuid):
                self.reused[store.detector] += 1
                continue
            failed_before = uuid in store.verdicts
            verdict = await apply(told(detector, claim), transcript.messages, store.remembering(ask, uuid))
            store.save(source, transcript, verdict)
            if verdict.unscored == CALL_FAILED:
                self.failure = verdict.explanation
                self._failures_in_a_row += not failed_before  # Runs that always fail must not block those after them.
            elif detector.role:
                self._failures_in_a_row = 0

    def summary(self, store: Store) -> Summary:
        verdicts = [store.verdicts[uuid] for uuid in self.seen if uuid in store.verdicts]
        scores = [verdict.score for verdict in verdicts if verdict.score is not None]
        return Summary(
            name=store.detector.name,
            model=store.detector.model or None,
            path=str(store.path),
            scored=len(scores),
            unscored=dict(sorted(Counter(verdict.unscored for verdict in verdicts if verdict.unscored).items())),
            reused=self.reused[store.detector],
            mean_score=fmean(scores) if scores else None,
            tokens=sum(verdict.tokens or 0 for verdict in verdicts),
        )


def _once_each(ask: Ask) -> Ask:
    return cache(lambda question: asyncio.ensure_future(ask(question)))
