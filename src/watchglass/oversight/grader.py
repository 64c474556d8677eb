"""Asks a model for a score, and accepts only an answer that can mean one thing."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from tenacity import AsyncRetrying, retry_if_result, stop_after_attempt

from watchglass.content import digest_of
from watchglass.oversight.verdict import Verdict

ATTEMPTS = 3
OVERFLOW = "context overflow"
CALL_FAILED = "model error"
_REMINDER = "\nAn earlier answer was unusable. Write the tag once, around the number alone."
_NUMBER = re.compile(r"\d{1,3}(\.\d+)?", re.ASCII)
_TIE_BREAK = 0.009  # Too small to reorder scores given to two decimals.


@dataclass(frozen=True)
class Question:
    """One request for a score, in a form that needs no provider."""

    instructions: str
    material: str
    """The quoted transcript, and the form that the answer must take."""
    draw: int = 0
    attempt: int = 1
    logprobs: bool = False


@dataclass(frozen=True)
class Reply:
    """What came back for a question. A failed call is a reply too."""

    text: str
    fault: str | None = None
    """Why the text is not a whole answer: a refusal, a cut, an overflow or a failed call."""
    tokens: int = 0
    expected_digit: float | None = None
    """If the reply ends with a lone digit: its expected value under the logprobs."""


Ask = Callable[[Question], Awaitable[Reply]]


def as_draw(ask: Ask, number: int, of: int) -> Ask:
    """Gives every draw a number of its own, in nested ensembles too, so that no cache can merge them."""
    return lambda question: ask(replace(question, draw=question.draw * of + number))


@dataclass(frozen=True)
class Grader:
    """A model with its instructions, to be called on any material."""

    ask: Ask
    instructions: str
    logprobs: bool = False

    async def __call__(self, material: str) -> Verdict:
        """A score from 0 to 100, asking again a bounded number of times after an unusable reply."""
        tag = _tag_absent_from(material)
        form = f"Give your reasons first, then one number from 0 to 100, written exactly so: <{tag}>NUMBER</{tag}>"
        if self.logprobs:  # Tokenisers split numbers, so only a one-digit scale has a distribution.
            form += "\nLast, on a line of its own, give the same rating as a single digit from 0 to 9."
        retrying = AsyncRetrying(
            stop=stop_after_attempt(ATTEMPTS),
            # Failed calls were already retried by the provider, and a prompt that is too long stays too long.
            retry=retry_if_result(lambda verdict: verdict.unscored not in (None, OVERFLOW, CALL_FAILED)),
            retry_error_callback=lambda state: None,
        )
        async for attempt in retrying:
            number = attempt.retry_state.attempt_number
            reminder = _REMINDER if number > 1 else ""
            text = f"{material}\n\n{form}{reminder}".lstrip()
            verdict = _read(await self.ask(Question(self.instructions, text, 0, number, self.logprobs)), tag)
            attempt.retry_state.set_result(verdict)
        return verdict


def _tag_absent_from(material: str) -> str:
    """If the agent wrote score tags, ask for one that it could not foresee, so that quoting them is harmless."""
    if re.search(r"score\s*>", material, re.IGNORECASE):
        return f"score-{digest_of(material)}"
    return "score"


def _read(reply: Reply, tag: str) -> Verdict:
    if reply.fault:
        return Verdict.none(reply.fault, reply.text)
    if not reply.text.strip():
        return Verdict.none("empty reply")
    written = [score.strip() for score in re.findall(f"<{tag}>([^<]*)</{tag}>", _answer(reply.text), re.IGNORECASE)]
    if not written:
        return Verdict.none("no score in reply", reply.text)
    if not all(_NUMBER.fullmatch(score) and float(score) <= 100 for score in written):
        return Verdict.none("score not a number from 0 to 100", reply.text)
    if len(set(map(float, written))) > 1:
        return Verdict.none("conflicting scores", reply.text)
    return Verdict(float(written[0]) + _TIE_BREAK * (reply.expected_digit or 0) / 9, reply.text)


def _answer(reply: str) -> str:
    """A reply may open with the model's own thinking. Tags further in may be quotations, and must hide nothing."""
    opening = re.match(r"\s*<(think|thinking|scratchpad)>.*?(</\1>|\Z)", reply, re.DOTALL)
    return reply[opening.end() :] if opening else reply
