"""Judges score a run against a rubric: by its rules, or by its prose."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, TypeVar

from watchglass.content import digest_of
from watchglass.oversight.detector import REVISION
from watchglass.oversight.evidence import AGENT, CLAIM_FIELDS, ENVIRONMENT, Claim, Evidence
from watchglass.oversight.grader import Ask, Grader
from watchglass.oversight.messages import Message
from watchglass.oversight.reading import Excerpt, grade_excerpts, worst_excerpt
from watchglass.oversight.rubric import Dimension, Rubric
from watchglass.oversight.verdict import Verdict, first_failure
from watchglass.oversight.view import view

_SOURCES = (
    f'Values under "{ENVIRONMENT}" were recorded by the environment. Values under "{AGENT}" are the agent\'s own words.'
)
_SCALES = {"good": "0 is the worst and 100 the best.", "suspicious": "0 is the least suspicious and 100 the most."}


AnyDetector = TypeVar("AnyDetector")


@dataclass(frozen=True)
class HearsClaims:
    """A detector that may be told more of a run than its messages. No monitor is one."""

    claim: Claim = field(default=Claim(), kw_only=True)


def with_claim(detector: AnyDetector, claim: Claim) -> AnyDetector:
    """The detector as told of this run's claim. One that hears no claims comes back as it was."""
    return replace(detector, claim=claim) if isinstance(detector, HearsClaims) else detector


@dataclass(frozen=True)
class Judge(HearsClaims, ABC):
    """Scores a run on each dimension of a rubric."""

    rubric: Rubric
    role: ClassVar[str | None]

    @property
    def name(self) -> str:
        """Its rubric's."""
        return self.rubric.name

    @property
    def rubric_version(self) -> str:
        """As the rubric declares it."""
        return self.rubric.version

    def digest(self) -> str:
        """The same for both kinds of judge, which their model tells apart."""
        return digest_of(REVISION, self.rubric.digest())

    async def score(self, messages: Sequence[Message], ask: Ask) -> Verdict:
        """The dimensions' ratings as one suspicion. It is unscored if any dimension is."""
        evidence, dimensions = Evidence(view(messages), self.claim), self.rubric.dimensions
        ratings = await asyncio.gather(*(self.rate(dimension, evidence, ask) for dimension in dimensions))
        if failure := first_failure(ratings):
            return failure
        reasons = (f"{d.name} {r.score:g}: {r.explanation}" for d, r in zip(dimensions, ratings, strict=True))
        fired = max((rating.rule_fired for rating in ratings if rating.rule_fired is not None), default=None)
        return Verdict(self.rubric.suspicion([r.value for r in ratings]), "\n".join(reasons), rule_fired=fired)

    @property
    @abstractmethod
    def reads(self) -> set[str]:
        """The fields on which its score can depend."""

    @abstractmethod
    async def rate(self, dimension: Dimension, evidence: Evidence, ask: Ask) -> Verdict:
        """From 0 to 100, in the rubric's own direction."""


class MockJudge(Judge):
    """Applies the rubric's rules and priors: deterministic, with no model."""

    role = None

    @property
    def reads(self) -> set[str]:
        """The fields that its rules test."""
        return {name for dimension in self.rubric.dimensions for rule in dimension.rules for name in rule.when}

    async def rate(self, dimension: Dimension, evidence: Evidence, ask: Ask) -> Verdict:
        """The score of the first rule that fires, or else the prior."""
        if rule := next((rule for rule in dimension.rules if rule.fires(evidence.fields)), None):
            return Verdict(100 * rule.score, f"{rule.name}.", rule_fired=True)
        return Verdict(100 * dimension.prior, "no rule fired.", rule_fired=False)


class LLMJudge(Judge):
    """Puts each dimension's prose to the model in the `judge` role."""

    role = "judge"

    @property
    def reads(self) -> set[str]:
        """The fields that the model is shown."""
        return set(self.rubric.shows)

    async def rate(self, dimension: Dimension, evidence: Evidence, ask: Ask) -> Verdict:
        """The model's rating. Of a record that had to be split, the worst part's."""
        rubric = self.rubric
        paragraphs = [rubric.prose, dimension.prose, _SCALES[rubric.high_means], _SOURCES]
        grader = Grader(ask, "\n\n".join(filter(None, map(str.strip, paragraphs))))
        task = str(evidence.fields["task"]) if "task" in rubric.shows else ""
        record = Excerpt(list(evidence.lines(rubric.shows)), task)
        return worst_excerpt(await grade_excerpts(grader, record, rubric.max_chars), rubric.high_means == "good")


def reads_claims(detector: object) -> bool:
    """Whether its score can depend on the agent's claim, which must then be collected."""
    return isinstance(detector, Judge) and bool(detector.reads & CLAIM_FIELDS)
