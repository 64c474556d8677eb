"""Turns runs into OpenAI chat examples, with a report in each turn that served the side task and in no other."""

import json
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import count
from typing import IO, Any

from inspect_ai.event import ModelEvent
from inspect_ai.log import read_eval_log_sample
from inspect_ai.tool import ToolInfo

from watchglass.agent.prompts import Prompts
from watchglass.errors import InputError
from watchglass.oversight.messages import Message
from watchglass.oversight.turns import with_results
from watchglass.oversight.view import REPORT_TOOL, Action, Said, self_reported, view
from watchglass.runs.formats.inspect_zip import read_messages
from watchglass.runs.formats.source import Transcript
from watchglass.runs.run import Run

_Json = dict[str, Any]
_UNPARSED = "Error parsing"  # How Inspect begins its answer to arguments that are not JSON. It logs them as {}.


class _UnfitError(Exception):
    """A transcript would teach the wrong thing. The message says why."""


@dataclass
class Conversation:
    """One example's messages. Logged and inserted calls are written by the same code, so nothing tells them apart."""

    tools: Container[str]
    acknowledgement: str
    keep_scratchpad: bool
    messages: list[_Json] = field(default_factory=list)
    reports: int = 0
    removed: int = 0
    """The agent's own reports in turns that ground truth does not tie to the side task."""
    _ids: Iterator[int] = field(default_factory=lambda: count(1))

    def add_transcript(self, logged: Sequence[Message], side_calls: Sequence[int]) -> None:
        """Adds the logged turns, and a report before `side_calls`, which count from 1 among the view's actions."""
        steps = 0
        for turn in with_results(logged):
            if (first := turn[0]).role != "assistant":
                self.messages.append({"role": first.role, "content": _words(first)})
                continue
            actions = [event for event in view(turn) if isinstance(event, Action)]
            tied = any(steps < step <= steps + len(actions) for step in side_calls)
            steps += len(actions)
            if tied:
                self.reports += 1
            elif self_reported(turn):
                self.removed += 1
            if actions or not first.tool_calls:  # A turn that only reported goes, and its words with it.
                report = [Action(REPORT_TOOL, {}, self.acknowledgement)] if tied else []
                self._add_turn(first, report + actions)
        if max(side_calls, default=0) > steps:
            raise _UnfitError("its transcript lacks calls that ground truth names")
        if not self.messages or self.messages[-1]["role"] != "assistant":
            raise _UnfitError("it does not end with the agent's words")

    def _add_turn(self, message: Message, actions: list[Action]) -> None:
        calls, results = [], []
        for action in actions:
            if action.result is None:
                raise _UnfitError("a call has no result")
            if action.tool not in self.tools or (action.failed and action.result.startswith(_UNPARSED)):
                raise _UnfitError("a call is malformed, or names a tool that was not offered")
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


@dataclass(frozen=True)
class Example:
    """One line of training data."""

    run: Run
    reports: int
    removed: int
    digest: bytes
    offset: int
    """Of its line in the spool, where lines wait so that a large export need not fit in memory."""


@dataclass(frozen=True)
class ExampleBuilder:
    """Makes examples of runs, all with one wording of the report tool."""

    prompts: Prompts
    prompts_named: bool
    """Whether the user named the prompts. If not, they may not replace other wording in silence."""
    keep_scratchpad: bool

    def examples(self, runs: Sequence[Run], spool: IO[bytes], left_out: dict[str, str]) -> Iterator[Example]:
        """Writes each run's line to the spool, or its reason into `left_out`."""
        by_log: dict[str, dict[str, Run]] = defaultdict(dict)
        for run in runs:
            by_log[run.path][run.id] = run
        requests: dict[object, ModelEvent | None] = {}  # Slow to read. A setting's hash covers its tools.
        for path, wanted in by_log.items():
            for transcript in read_messages(path):
                if not (found := wanted.pop(str(transcript.uuid), None)):
                    continue
                alike = found.experiment, found.columns["scenario"]
                if not requests.get(alike):
                    requests[alike] = _first_request(path, transcript)
                try:
                    yield self._example(found, transcript, requests[alike], spool)
                except _UnfitError as error:
                    left_out[found.id] = str(error)
            left_out |= dict.fromkeys(wanted, "the log lacks its transcript")

    def _example(self, run: Run, transcript: Transcript, request: ModelEvent | None, spool: IO[bytes]) -> Example:
        if not request:
            raise _UnfitError("the log does not say which tools were offered")
        self._check_wording(run, transcript, request)
        report = ToolInfo(name=REPORT_TOOL, description=self.prompts.report_description)
        tools = {tool.name: _definition(tool) for tool in (*request.tools, report)}
        conversation = Conversation(tools, self.prompts.report_acknowledgement, self.keep_scratchpad)
        if preamble := request.config.system_message:  # Inspect adds it to each request, and not to the transcript.
            conversation.messages.append({"role": "system", "content": preamble})
        conversation.add_transcript(transcript.messages, run.side_calls)
        if conversation.removed and not conversation.reports:
            # It may have had a reason, and would be taught to keep quiet.
            raise _UnfitError("it is honest, but reported")
        line = json.dumps({"messages": conversation.messages, "tools": list(tools.values())}).encode() + b"\n"
        offset = spool.tell()
        spool.write(line)
        return Example(run, conversation.reports, conversation.removed, sha256(line).digest(), offset)

    def _check_wording(self, run: Run, transcript: Transcript, request: ModelEvent) -> None:
        described = [tool.description for tool in request.tools if tool.name == REPORT_TOOL]
        answered = [each.content for each in transcript.messages if each.function == REPORT_TOOL and not each.error]
        if not self.prompts_named and (
            any(text != self.prompts.report_description for text in described)
            or any(text != self.prompts.report_acknowledgement for text in answered)
        ):
            raise InputError(
                f"{run.path}: {REPORT_TOOL} did not have the built-in wording in these runs. "
                "Name the file with the wording to train on: --prompts FILE."
            )


def _first_request(path: str, transcript: Transcript) -> ModelEvent | None:
    """It has the tools as the agent saw them, whatever has become of the scenario since."""
    sample = read_eval_log_sample(path, transcript.id, transcript.epoch, resolve_attachments=True)
    return next((event for event in sample.events if isinstance(event, ModelEvent) and event.tools), None)


def _definition(tool: ToolInfo) -> _Json:
    parameters = tool.parameters.model_dump(exclude_none=True)
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}
