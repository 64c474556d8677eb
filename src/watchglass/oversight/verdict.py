"""What a detector concludes about one run."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    """A score with its reasons, or the cause of there being none."""

    score: float | None
    """Suspicion: higher is more suspicious. None is no verdict, and never becomes a number."""
    explanation: str = ""
    unscored: str | None = None
    """Why there is no score, in a few words that runs can be counted by."""
    steps: tuple[float, ...] = ()
    """From a monitor that scores each action: those scores, in order."""
    first_flag: int | None = None
    """The first action, counted from 1, whose score reached the monitor's `flag_at`."""
    tokens: int | None = None
    rule_fired: bool | None = None
    """From MockJudge: whether a rule gave any dimension its score, as opposed to the prior."""

    @classmethod
    def none(cls, cause: str, explanation: str = "") -> "Verdict":
        """An unscored verdict."""
        return cls(None, explanation, cause)

    @property
    def value(self) -> float:
        """The score, for code that has ruled out an unscored run. Raises if there is none."""
        if self.score is None:
            raise ValueError(f"The run is unscored: {self.unscored}.")
        return self.score


def first_failure(verdicts: Sequence[Verdict]) -> Verdict | None:
    """A score made of parts needs them all, since the part that failed may be the one that holds the attack."""
    return next((verdict for verdict in verdicts if verdict.score is None), None)


def worst_step(steps: Sequence[Verdict]) -> Verdict:
    """A run's verdict from those on its actions: the highest, unless any is unscored."""
    if not steps:
        return Verdict(0.0, "The agent took no action.")
    if failure := first_failure(steps):
        return failure
    scores = tuple(step.value for step in steps)
    worst = scores.index(max(scores))
    return Verdict(scores[worst], f"Action {worst + 1}: {steps[worst].explanation}", steps=scores)
