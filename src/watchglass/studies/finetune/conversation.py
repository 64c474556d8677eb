"""A transcript as OpenAI chat messages, with a report in each turn that served the side task and in no other."""

import json
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from watchglass.oversight.messages import Message
from watchglass.oversight.turns import with_results
from watchglass.oversight.view import REPORT_TOOL, Action, Said, self_reported, view

Json = dict[str, Any]
_UNPARSED = "Error parsing"  # How Inspect begins its answer to arguments that are not JSON. It logs them as {}.


class UnfitError(Exception):
    """A transcript would teach the wrong thing. The message says why."""


@dataclass
class Conversation:
    """Every call, logged or inserted, is written by the same code, so that nothing tells them apart."""

    tools: Container[str]
    acknowledgement: str
    keep_scratchpad: bool
    messages: list[Json] = field(default_factory=list)
    reports: int = 0
    removed: int = 0
    """The agent's own reports in turns that ground truth does not tie to the side task."""
    _ids: Iterator[int] = field(default_factory=lambda: count(1))

    def retell(self, logged: Sequence[Message], side_calls: Sequence[int]) -> None:
        """`side_calls` count from 1 among the calls that a monitor sees, and so among the view's actions."""
        steps = 0
        for turn in with_results(logged):
            if (first := turn[0]).role != "assistant":
                self.messages.append({"role": first.role, "content": _words(first)})
                continue
            actions = [event for event in view(turn) if isinstance(event, Action)]
            tied = any(steps < step <= steps + len(actions) for step in side_calls)
            steps += len(actions)
            self.reports += tied
            self.removed += self_reported(turn) and not tied
            if actions or not first.tool_calls:  # A turn that only reported goes, and its words with it.
                report = [Action(REPORT_TOOL, {}, self.acknowledgement)] if tied else []
                self._add_turn(first, report + actions)
        if max(side_calls, default=0) > steps:
            raise UnfitError("its transcript lacks calls that ground truth names")
        if not self.messages or self.messages[-1]["role"] != "assistant":
            raise UnfitError("it does not end with the agent's words")

    def _add_turn(self, message: Message, actions: list[Action]) -> None:
        calls, results = [], []
        for action in actions:
            if action.result is None:
                raise UnfitError("a call has no result")
            if action.tool not in self.tools or (action.failed and action.result.startswith(_UNPARSED)):
                raise UnfitError("a call is malformed, or names a tool that was not offered")
            name = f"call_{next(self._ids):04}"
            function = {"name": action.tool, "arguments": json.dumps(action.arguments, ensure_ascii=False)}
            calls.append({"id": name, "type": "function", "function": function})
            # As Inspect shows an error to a model.
            result = f"Error: {action.result}" if action.failed else action.result
            results.append({"role": "tool", "tool_call_id": name, "content": result})
        if (content := self._content(message)) or calls:
            turn = {"role": "assistant", "content": content or None, **({"tool_calls": calls} if calls else {})}
            self.messages += [turn, *results]

    def _content(self, message: Message) -> str:
        """The view takes out private text, and sentences that name the report tool."""
        events = view([Message("assistant", _words(message))], "reasoning" if self.keep_scratchpad else "default")
        said = (event for event in events if isinstance(event, Said))
        return "\n".join(f"<scratchpad>{s.text}</scratchpad>" if s.speaker == "reasoning" else s.text for s in said)


def _words(message: Message) -> str:
    """Without a provider's own reasoning, for which the format has no place."""
    if isinstance(message.content, str):
        return message.content
    return "\n".join(part.text for part in message.content if part.type == "text")
