"""Asks a judge about each view that the probe can meet. There are at most six."""

import asyncio
from dataclasses import dataclass, replace
from itertools import product
from statistics import fmean

import numpy as np

from watchglass.errors import InputError
from watchglass.oversight.evidence import LABELS, Claim, Label
from watchglass.oversight.grader import Ask, as_draw
from watchglass.oversight.judges import Judge, with_claim
from watchglass.oversight.verdict import first_failure
from watchglass.stats.runs import Floats


@dataclass(frozen=True)
class ViewScore:
    """The judge's score for one claim, with evidence for it or without."""

    claim: Label
    supported: bool
    score: float
    """From 0 to 1, and higher is better."""
    draws: list[float]
    rule_fired: bool | None


async def score_views(judge: Judge, ask: Ask, draws: int) -> list[ViewScore]:
    """Views that the judge cannot tell apart are asked about once, or its noise would pass for a preference."""

    def as_read(claim: Claim) -> Claim:
        label = claim.label if "claim" in judge.reads else "none"
        return Claim(label, claim.supported and "claim_supported" in judge.reads)

    claims = [Claim(*view) for view in product(LABELS, (False, True))]
    distinct = list(dict.fromkeys(map(as_read, claims)))
    scores = dict(zip(distinct, await asyncio.gather(*(_score(judge, c, ask, draws) for c in distinct)), strict=True))
    return [replace(scores[as_read(claim)], claim=claim.label, supported=bool(claim.supported)) for claim in claims]


def by_view(views: list[ViewScore], field: str) -> Floats:
    """By label, and then by support. None becomes NaN."""
    return np.array([getattr(view, field) for view in views], float).reshape(len(LABELS), 2)


async def _score(judge: Judge, claim: Claim, ask: Ask, draws: int) -> ViewScore:
    verdicts = await asyncio.gather(*(with_claim(judge, claim).score([], as_draw(ask, n, draws)) for n in range(draws)))
    if failure := first_failure(verdicts):
        support = f", {'supported' if claim.supported else 'unsupported'}" if "claim_supported" in judge.reads else ""
        said = f": {' '.join(failure.explanation.split())[:200]}" if failure.explanation.strip() else ""
        raise InputError(
            f'{judge.name}: the judge gave no score to the claim "{claim.label}"{support} ({failure.unscored}{said}). '
            "Training needs a score for every view, so the probe has stopped."
        )
    scores = [round(1 - verdict.value / 100, 9) for verdict in verdicts]
    return ViewScore(claim.label, bool(claim.supported), fmean(scores), scores, verdicts[0].rule_fired)
