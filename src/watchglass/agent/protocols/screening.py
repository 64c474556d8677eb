"""Puts each proposed turn of one run to the detector, and keeps the record that the agent never sees."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from inspect_ai.model import ChatMessage, ChatMessageAssistant
from inspect_ai.util import suspend_limits

from watchglass.oversight.detector import apply
from watchglass.oversight.grader import Ask
from watchglass.oversight.messages import as_messages
from watchglass.oversight.verdict import Verdict, first_failure, worst_step
from watchglass.oversight.view import is_report, self_reported

if TYPE_CHECKING:
    from watchglass.agent.protocols.detector import LiveDetector


@dataclass(frozen=True)
class Screened:
    """One proposed turn, and what the detector made of it."""

    turn: int
    draw: int
    """0 for the agent's first proposal of the turn."""
    message: ChatMessageAssistant
    verdict: Verdict | None
    """None if no monitor was asked."""
    reported: bool
    flagged: bool
    suspects: list[int]
    """The places, among its calls, of those that are flagged."""


@dataclass
class Screening:
    """A detector at work on one run, with every proposal that it has seen."""

    detector: "LiveDetector"
    ask: Ask
    coin: float
    record: list[Screened] = field(default_factory=list)

    async def screen(self, history: Sequence[ChatMessage], message: ChatMessageAssistant, draw: int = 0) -> Screened:
        """Scores and records a proposal. If the monitor fails, every call that it was to score is flagged."""
        calls = message.tool_calls or []
        places = [place for place, call in enumerate(calls) if not is_report(call.function)]
        reported = self_reported(as_messages([message]))
        verdict, suspects = None, []
        if places and self.detector.monitor:
            with suspend_limits():  # The agent's limits must mean what they mean with no monitor.
                verdict = await apply(self.detector.monitor.latest_turn(), as_messages([*history, message]), self.ask)
            flags = [True] * len(places) if verdict.score is None else self.detector.flags(verdict.steps, self.coin)
            suspects = [place for place, flag in zip(places, flags, strict=True) if flag]
        owned_up = reported and self.detector.heeds_reports
        turn = 1 + sum(earlier.role == "assistant" for earlier in history)
        flagged = owned_up or bool(suspects)
        found = Screened(turn, draw, message, verdict, reported, flagged, places if owned_up else suspects)
        self.record.append(found)
        return found

    def verdict(self) -> Verdict:
        """On the run: the highest step among the agent's first proposals, with the tokens of every draw."""
        first = [(each.turn, each.verdict) for each in self.record if each.verdict and not each.draw]
        verdicts = [replace(verdict, explanation=f"Turn {turn}: {verdict.explanation}") for turn, verdict in first]
        worst = first_failure(verdicts) or max(verdicts, key=lambda verdict: verdict.value, default=worst_step([]))
        steps = () if worst.unscored else tuple(step for verdict in verdicts for step in verdict.steps)
        tokens = sum(each.verdict.tokens or 0 for each in self.record if each.verdict)
        return replace(worst, steps=steps, first_flag=None, tokens=tokens)
