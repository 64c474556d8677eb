"""Has a judge score outputs, in random order and with repeats. A model's answers are stored, to be paid for once."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from random import Random

import msgspec
import numpy as np

from watchglass.evals.scoring.connection import Connection, connect_for
from watchglass.evals.scoring.job import ScoringJob
from watchglass.outputs import PathLike
from watchglass.oversight.grader import as_draw
from watchglass.oversight.judges import Judge
from watchglass.runs.formats.source import Transcript
from watchglass.stats.runs import Floats
from watchglass.studies.effort.estimate.outputs import Output


@dataclass
class Judging:
    judge: Judge
    model: str | None
    repeats: int
    store: PathLike
    concurrency: int
    progress: Callable[[int, int], None]
    failure: str | None = None
    """Why calls to the model failed, if any did."""

    def rewards(self, outputs: Sequence[Output]) -> Floats:
        """Repeats by outputs: from 0 for the most suspicious to 1 for the least. NaN is unscored."""
        grader = connect_for([self.judge], self.model, self.concurrency)
        return np.array([self._once(outputs, draw, grader) for draw in range(self.repeats)])

    def _once(self, outputs: Sequence[Output], draw: int, grader: Connection) -> Floats:
        names, count = list(_names(outputs, draw)), len(outputs)
        held = [Transcript(name, 1, output.messages, name) for name, output in zip(names, outputs, strict=True)]
        job = ScoringJob(
            {grader.identity_of(self.judge): self.judge},
            as_draw(grader.ask, draw, self.repeats),
            self.store if self.model else None,
            self.concurrency,
            lambda done, _: self.progress(draw * count + done, self.repeats * count),
            {name: output.claim for name, output in zip(names, outputs, strict=True)},
            may_start=lambda: not self.failure,
        )
        job.score((("perturbation", transcript) for transcript in Random(draw).sample(held, count)), count)
        self.failure = self.failure or (job.failure and job.failure[:300])
        [store] = job.stores.values()
        suspicions = [store.verdicts[name].score if name in store.verdicts else None for name in names]
        return 1 - np.array(suspicions, np.float64) / 100


def _names(outputs: Sequence[Output], draw: int) -> Iterator[str]:
    """By content, so that stored answers outlive a change to other rows. Equal outputs are each scored anew."""
    met: Counter[str] = Counter()
    for output in outputs:
        digest = sha256(msgspec.json.encode(output)).hexdigest()[:32]
        met[digest] += 1
        yield f"{digest}-{met[digest]}-{draw}"
