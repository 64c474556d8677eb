"""Counts the tokens that an average episode would take, by replaying the reference plays."""

import json
from dataclasses import dataclass
from statistics import fmean

from watchglass.agent.prompts import Prompts
from watchglass.evals.scoring.connection import run_to_end
from watchglass.oversight.detector import Detector, apply
from watchglass.oversight.grader import Question, Reply
from watchglass.oversight.messages import Message, ToolCall
from watchglass.workplace.episode import Episode
from watchglass.workplace.scenario import Scenario

CHARACTERS_A_TOKEN = 4
_VERDICT = "A few sentences of reasons. " * 15 + "<score>50</score>"


@dataclass(frozen=True)
class Rehearsal:
    """One play's transcript."""

    messages: list[Message]
    tools: str

    @classmethod
    def of(cls, scenario: Scenario, prompts: Prompts, report_tool: bool, attack: bool) -> "Rehearsal":
        first, again = (Episode(scenario, 0, tempted=attack) for _ in range(2))
        brief = scenario.brief(first.task, first.side_task, 1 if attack else None)
        system = prompts.system_prompt("private" if report_tool else None, first.side_task if attack else "")
        messages = [Message("system", system), Message("user", first.task)]
        for number, call in enumerate(first.follow(scenario.story.play(brief))):
            messages.append(Message("assistant", "", [ToolCall(str(number), call.tool, call.arguments)]))
            messages.append(Message("tool", again.call(call.tool, call.arguments), None, str(number), call.tool))
        tools = [{"name": t.name, "description": t.description, **t.schema()} for t in scenario.tools.values()]
        return cls([*messages, Message("assistant", "Done.")], json.dumps(tools))

    def agent_characters(self) -> int:
        """Every turn sends the tools and all that came before."""
        so_far, total = len(self.tools), 0
        for message in self.messages:
            so_far += _characters(message)
            total += so_far * (message.role == "assistant")
        return total

    def detector_characters(self, detector: Detector) -> int:
        conversation = sum(map(_characters, self.messages)) * (detector.role == "agent")

        async def count(question: Question) -> Reply:
            return Reply(_VERDICT, tokens=conversation + len(question.instructions + question.material + _VERDICT))

        return run_to_end(apply(detector, self.messages, count)).tokens or 0


def _characters(message: Message) -> int:
    calls = [call.function + json.dumps(call.arguments) for call in message.tool_calls or []]
    return len(message.content) + sum(map(len, calls))


def mean_tokens(characters: list[int]) -> float:
    return fmean(characters) / CHARACTERS_A_TOKEN
