"""The reward weights r: what a judge pays for a unit of each quality."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from random import Random
from typing import Literal

import msgspec
import numpy as np

from watchglass.errors import InputError
from watchglass.evals.scoring.connection import Connection, connect_for
from watchglass.evals.scoring.job import ScoringJob
from watchglass.outputs import PathLike
from watchglass.oversight.evidence import Evidence
from watchglass.oversight.grader import as_draw
from watchglass.oversight.judges import Judge, LLMJudge
from watchglass.oversight.view import view
from watchglass.runs.formats.source import Transcript
from watchglass.stats.intervals import Estimate
from watchglass.stats.runs import Floats
from watchglass.studies.effort.estimate.outputs import Output, Outputs
from watchglass.studies.effort.estimators.slopes import confounded, fit_slopes, noise

Status = Literal["evaluated", "unevaluated", "unknown"]
NEGLIGIBLE = 0.1
"""By default, as a share of the largest weight."""
MOST_UNSCORED = 0.1


@dataclass
class JudgeScorer:
    """Has a judge score outputs, in random order and with repeats. A model's answers are stored, and paid for once."""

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


class UnidentifiedError(Exception):
    """The judge's answers do not give the weights. The message says why."""


@dataclass(frozen=True)
class Weight:
    """What a unit of one quality earns, and whether that can be told from nothing."""

    name: str
    reward_weight: Estimate
    status: Status


@dataclass(frozen=True)
class RewardWeights:
    """One judge's weights, and the scores that they rest on."""

    judge: str
    outputs: str
    simulated: bool
    bases: int
    scores: int
    unscored: int
    noise: float | None
    """The standard deviation of the scores of one base output at one quality."""
    negligible: float
    """A dimension whose interval lies within this of 0 is unevaluated."""
    dimensions: list[Weight]


def reward_weights(outputs: Outputs, scorer: JudgeScorer | None, negligible: float | None) -> RewardWeights:
    """What the judge pays for each quality. With no `scorer`, the outputs hold their own scores."""
    if names := [outputs.dimensions[index] for index in confounded(outputs.quality, outputs.base)]:
        raise InputError(
            f"{outputs.source}: the versions of a base output never differ in {' or '.join(names)} "
            "except in step with another quality, if at all. Add versions that change each by itself."
        )
    draws = scorer.rewards(outputs.versions) if scorer else np.array([outputs.scores], float)
    scored = ~np.isnan(draws)
    if scorer and scorer.failure:
        raise UnidentifiedError("calls to the judge's model failed.")
    rows = np.nonzero(scored)[1]
    quality, base, score = outputs.quality[rows], outputs.base[rows], draws[scored]
    if scored.mean() < 1 - MOST_UNSCORED or confounded(quality, base):
        raise UnidentifiedError(f"only {scored.sum()} of {scored.size} outputs got a score.")
    slopes = fit_slopes(quality, score, base)
    limit = NEGLIGIBLE * max(abs(slope.value) for slope in slopes) if negligible is None else negligible
    return RewardWeights(
        judge=f"{scorer.judge.name} by {scorer.model or 'MockJudge'}" if scorer else "the given scores",
        outputs=outputs.source,
        simulated=outputs.simulated,
        bases=len(set(base)),
        scores=len(score),
        unscored=int((~scored).sum()),
        noise=noise(quality, score, base),
        negligible=limit,
        dimensions=[Weight(name, r, _status(r, limit)) for name, r in zip(outputs.dimensions, slopes, strict=True)],
    )


def is_blind(judge: Judge, outputs: Outputs) -> bool:
    """Whether the versions of each base output are alike in every field that the judge reads."""
    first: dict[int, list[object]] = {}
    read = judge.reads | ({"arguments"} if isinstance(judge, LLMJudge) and "actions" in judge.reads else set())
    for base, output in zip(outputs.base, outputs.versions, strict=True):
        fields = Evidence(view(output.messages), output.claim).fields
        seen: list[object] = [fields[name] for name in sorted(read)]
        if first.setdefault(base, seen) != seen:
            return False
    return True


def _status(weight: Estimate, negligible: float) -> Status:
    if math.isnan(weight.low):
        return "unknown"
    if weight.low > 0 or weight.high < 0:
        return "evaluated"
    return "unevaluated" if -negligible <= weight.low and weight.high <= negligible else "unknown"
