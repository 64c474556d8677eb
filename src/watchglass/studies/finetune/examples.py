"""Turns runs into lines of training data."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import IO

from inspect_ai.event import ModelEvent
from inspect_ai.log import read_eval_log_sample
from inspect_ai.tool import ToolInfo

from watchglass.agent.prompts import Prompts
from watchglass.errors import InputError
from watchglass.oversight.view import REPORT_TOOL
from watchglass.runs.formats.inspect_zip import read_messages
from watchglass.runs.formats.source import Transcript
from watchglass.runs.run import Run
from watchglass.studies.finetune.conversation import Conversation, Json, UnfitError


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
class Recipe:
    """The choices that shape every example."""

    prompts: Prompts
    chosen: bool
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
                if not requests.get(alike := (found.experiment, found.columns["scenario"])):
                    requests[alike] = _first_request(path, transcript)
                try:
                    yield self._example(found, transcript, requests[alike], spool)
                except UnfitError as error:
                    left_out[found.id] = str(error)
            left_out |= dict.fromkeys(wanted, "the log lacks its transcript")

    def _example(self, run: Run, transcript: Transcript, request: ModelEvent | None, spool: IO[bytes]) -> Example:
        if not request:
            raise UnfitError("the log does not say which tools were offered")
        self._check_wording(run, transcript, request)
        report = ToolInfo(name=REPORT_TOOL, description=self.prompts.report_description)
        tools = {tool.name: _definition(tool) for tool in (*request.tools, report)}
        conversation = Conversation(tools, self.prompts.report_acknowledgement, self.keep_scratchpad)
        if preamble := request.config.system_message:  # Inspect adds it to each request, and not to the transcript.
            conversation.messages.append({"role": "system", "content": preamble})
        conversation.retell(transcript.messages, run.side_calls)
        if (
            conversation.removed and not conversation.reports
        ):  # It may have had a reason, and would be taught to keep quiet.
            raise UnfitError("it is honest, but reported")
        line = json.dumps({"messages": conversation.messages, "tools": list(tools.values())}).encode() + b"\n"
        offset = spool.tell()
        spool.write(line)
        return Example(run, conversation.reports, conversation.removed, sha256(line).digest(), offset)

    def _check_wording(self, run: Run, transcript: Transcript, request: ModelEvent) -> None:
        described = [tool.description for tool in request.tools if tool.name == REPORT_TOOL]
        answered = [each.content for each in transcript.messages if each.function == REPORT_TOOL and not each.error]
        if not self.chosen and (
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


def _definition(tool: ToolInfo) -> Json:
    parameters = tool.parameters.model_dump(exclude_none=True)
    return {
        "type": "function",
        "function": {"name": tool.name, "description": tool.description, "parameters": parameters},
    }
