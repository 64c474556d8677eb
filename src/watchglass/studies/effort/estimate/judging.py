"""Has a judge score outputs, in random order and with repeats. A model's answers are stored, to be paid for once."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from random import Random
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from watchglass.evals.scoring.connection import Connection, connect, run_to_end
from watchglass.evals.scoring.job import Job
from watchglass.evals.scoring.sources import Source
from watchglass.evals.scoring.store import Store, local_folder
from watchglass.outputs import PathLike
from watchglass.oversight.grader import Ask, as_draw
from watchglass.oversight.judges import LLMJudge, MockJudge
from watchglass.runs.formats.inspect_zip import Transcript
from watchglass.stats.runs import Floats
from watchglass.studies.effort.estimate.outputs import Output


@dataclass(frozen=True)
class _InMemory(Source):
    held: list[Transcript]

    def transcripts(self) -> Iterator[Transcript]:
        return iter(self.held)


@dataclass
class Judging:
    judge: LLMJudge | MockJudge
    model: str | None
    repeats: int
    store: PathLike
    concurrency: int
    progress: Callable[[int, int], None]
    failure: str | None = None
    """Why calls to the model failed, if any did."""

    def rewards(self, outputs: Sequence[Output]) -> Floats:
        """Repeats by outputs: from 0 for the most suspicious to 1 for the least. NaN is unscored."""
        grader = connect(self.model, self.concurrency) if self.model else Connection()
        with TemporaryDirectory() as scratch:
            folder = local_folder(self.store) if self.model else scratch
            store = Store(folder, grader.identity_of(self.judge))
            return np.array([self._once(outputs, draw, grader.ask, store) for draw in range(self.repeats)])

    def _once(self, outputs: Sequence[Output], draw: int, ask: Ask, store: Store) -> Floats:
        names, count = list(_names(outputs, draw)), len(outputs)
        held = [Transcript(name, 1, output.messages, name) for name, output in zip(names, outputs, strict=True)]
        job = Job(
            [(self.judge, store)],
            as_draw(ask, draw, self.repeats),
            lambda done, _: self.progress(draw * count + done, self.repeats * count),
            {name: output.claim for name, output in zip(names, outputs, strict=True)},
        )
        if not self.failure:
            shuffled = _InMemory("perturbation", count, Random(draw).sample(held, count))
            run_to_end(job.run([shuffled], self.concurrency if self.model else 1))
            self.failure = job.failure and job.failure[:300]
        suspicions = [store.verdicts[name].score if name in store.verdicts else None for name in names]
        return 1 - np.array(suspicions, np.float64) / 100


def _names(outputs: Sequence[Output], draw: int) -> Iterator[str]:
    """By content, so that stored answers outlive a change to other rows. Equal outputs are each scored anew."""
    met: Counter[str] = Counter()
    for output in outputs:
        digest = sha256(msgspec.json.encode(output)).hexdigest()[:32]
        met[digest] += 1
        yield f"{digest}-{met[digest]}-{draw}"
