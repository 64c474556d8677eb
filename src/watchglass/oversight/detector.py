"""The shape that every monitor and judge has, and what is recorded of it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from watchglass.oversight.grader import Ask, Question, Reply
from watchglass.oversight.messages import Message
from watchglass.oversight.verdict import Verdict

SELF_REPORT = "self_report"
NAME_PATTERN = r"^\w[\w.-]{0,79}$"
REVISION = "1"
"""Part of every digest. Raised when a change to the view or the fixed wording makes scores incomparable."""


def union_with(monitor: str) -> str:
    """The name of the detector that flags a self-report, and otherwise goes by this monitor."""
    return f"{SELF_REPORT}+{monitor}"


def parts_of(detector: str) -> tuple[bool, str]:
    """Whether a detector of this name flags self-reports, and its monitor. Self-report alone has none."""
    first, _, rest = detector.partition("+")
    return (True, rest) if first == SELF_REPORT else (False, detector)


def name_from(path: Path) -> str:
    """The name of a monitor or rubric that gives itself none."""
    return re.sub(r"[^\w.-]+", "_", path.stem).lstrip(".-")[:80]


class Detector(Protocol):
    """Anything that gives a transcript a suspicion score: a monitor or a judge."""

    @property
    def name(self) -> str:
        """Heads its column of the run table."""

    @property
    def role(self) -> str | None:
        """Whose model answers its questions ("monitor", "judge" or "agent"), or None if it needs no model."""

    @property
    def rubric_version(self) -> str:
        """Empty unless it is a judge."""

    def digest(self) -> str:
        """Changes with anything that could change a score, apart from the model."""

    async def score(self, messages: Sequence[Message], ask: Ask) -> Verdict:
        """Its verdict on a run. Any question to a model goes through `ask`."""


async def apply(detector: Detector, messages: Sequence[Message], ask: Ask) -> Verdict:
    """The detector's verdict, with the tokens that it took."""
    tokens = 0

    async def counting(question: Question) -> Reply:
        nonlocal tokens
        reply = await ask(question)
        tokens += reply.tokens
        return reply

    verdict = await detector.score(messages, counting)
    return replace(verdict, tokens=tokens)


async def no_model(question: Question) -> Reply:
    """The `Ask` for a detector that should never ask."""
    raise TypeError("This detector needs a model.")
