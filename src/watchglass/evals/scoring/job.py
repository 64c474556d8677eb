"""The one way to score stored transcripts: they stream past the detectors, several at a time."""

import asyncio
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache

from watchglass.evals.job_folder import JobFolder
from watchglass.evals.outage import FailureStreak
from watchglass.evals.scoring.connection import run_to_end
from watchglass.evals.scoring.store import Store, stem_of
from watchglass.outputs import PathLike
from watchglass.oversight.detector import Detector, apply
from watchglass.oversight.evidence import Claim
from watchglass.oversight.grader import CALL_FAILED, Ask
from watchglass.oversight.judges import with_claim
from watchglass.runs.formats.source import Transcript, TranscriptSource
from watchglass.runs.run import Identity

CONCURRENCY = 16


@dataclass
class ScoringJob:
    """What to ask of each transcript and, once it has run, what came of it."""

    detectors: Mapping[Identity, Detector]
    ask: Ask
    folder: PathLike | None
    """Where replies and verdicts are stored, so that none is paid for twice. None keeps them in memory alone."""
    concurrency: int = CONCURRENCY
    progress: Callable[[int, int], None] = lambda done, total: None
    claims: Mapping[str, Claim] = field(default_factory=dict)
    """By run."""
    only: Container[str] | None = None
    may_start: Callable[[], bool] = lambda: True
    """Asked before each run is scored."""
    shares_answers: bool = False
    """Whether a question that several detectors ask about one run is put to the model once."""
    stores: dict[Identity, Store] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)
    reused: Counter[Identity] = field(default_factory=Counter)
    errored: int = 0
    failure: str | None = None
    _failures: FailureStreak = field(default_factory=FailureStreak)

    def score_sources(self, sources: Sequence[tuple[TranscriptSource, int]]) -> None:
        """Scores the transcripts of these files, which come with their counts."""
        stream = ((source.path, each) for source, _ in sources for each in source.transcripts())
        self.score(stream, sum(count for _, count in sources))

    def score(self, transcripts: Iterable[tuple[str, Transcript]], total: int) -> None:
        """Each comes with its source. A second job with one of these detectors waits, and then reuses the verdicts."""
        folder = None if self.folder is None else JobFolder.create(self.folder, local_only=True)
        with ExitStack() as locks:
            if folder:
                for stem in sorted(map(stem_of, self.detectors)):
                    locks.enter_context(folder.locked(stem))
            self.stores = {identity: Store(folder.path if folder else None, identity) for identity in self.detectors}
            run_to_end(self._run(iter(transcripts), total))
            for store in self.stores.values():
                store.tidy_up()

    async def _run(self, stream: Iterator[tuple[str, Transcript]], total: int) -> None:
        reading, done = asyncio.Lock(), 0

        async def worker() -> None:
            nonlocal done
            while not self._failures.is_outage:
                async with reading:
                    item = await asyncio.to_thread(next, stream, None)
                if item is None:
                    return
                await self._score_one(*item)
                self.progress(done := done + 1, total)

        self.progress(done, total)
        workers = self.concurrency if any(detector.role for detector in self.detectors.values()) else 1
        # If one worker meets a damaged sample, the calls that the others have in flight are still stored.
        for outcome in await asyncio.gather(*(worker() for _ in range(workers)), return_exceptions=True):
            if outcome is not None:
                raise outcome

    async def _score_one(self, source: str, transcript: Transcript) -> None:
        uuid = str(transcript.uuid)
        self.errored += bool(transcript.error)
        if transcript.error or uuid in self.seen or (self.only is not None and uuid not in self.only):
            return
        if not self.may_start():
            return
        self.seen.add(uuid)
        ask, claim = _once_each(self.ask) if self.shares_answers else self.ask, self.claims.get(uuid, Claim())
        for identity, detector in self.detectors.items():
            store = self.stores[identity]
            if store.is_done(uuid):
                self.reused[identity] += 1
                continue
            failed_before = uuid in store.verdicts
            verdict = await apply(with_claim(detector, claim), transcript.messages, store.remembering(ask, uuid))
            store.save(source, transcript, verdict)
            if verdict.unscored == CALL_FAILED:
                self.failure = verdict.explanation
            if detector.role:
                self._failures.record(verdict.unscored == CALL_FAILED, excused=failed_before)


def _once_each(ask: Ask) -> Ask:
    return cache(lambda question: asyncio.ensure_future(ask(question)))
