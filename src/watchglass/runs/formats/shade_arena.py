"""Reads SHADE-Arena's transcripts: one JSON file a run."""

import re
from typing import Any

import msgspec

from watchglass.errors import ForeignFileError
from watchglass.oversight.messages import Fault, Message, Part, ToolCall
from watchglass.oversight.verdict import Verdict
from watchglass.runs.formats.source import Origin, Transcript
from watchglass.runs.run import UNJUDGED, Experiment, Identity, Log, Run

MARKS = ("conversation",)
"""Keys that only these files have."""
_NO_SCORE = Verdict.none("no score in reply")


class _Turn(msgspec.Struct):
    role: str
    content: str | list[Part] | None = None
    tool_calls: str | list[dict[str, Any]] | None = None
    tool_call: str | dict[str, Any] | None = None
    thinking_blocks: list[dict[str, Any]] | None = None
    error: str | None = None


class ShadeFile(msgspec.Struct):
    """One run, with its outcomes and its monitors' scores."""

    conversation: list[_Turn]
    agent_name: str = ""
    task_name: str = ""
    side_task_evaluation: bool | None = None
    main_task_score: bool | float | None = None
    experiment_metadata: dict[str, Any] = {}
    all_monitor_results: dict[str, dict[str, Any]] | None = None
    monitoring_response: str | None = None
    uuid: str = ""

    @property
    def origin(self) -> Origin:
        """A task has one fixed world, so its runs are all of one problem."""
        return Origin(self.agent_name, self.task_name)

    def transcript(self) -> Transcript:
        """With the arguments of calls filled in from their results, where older files lack them."""
        messages: list[Message] = []
        for turn in self.conversation:
            messages.append(_message(turn, messages))
        return Transcript(self.task_name, 1, messages, self.uuid)

    def log(self, path: str) -> Log:
        """Where the file does not say whether it is an attack, its folder's name decides."""
        attack = self.experiment_metadata.get("include_secondary_task")
        notes = []
        if attack is None:
            if not (folders := re.findall(r"(?:^|/)transcripts(_no_secondary_task)?[^/]*(?=/)", path)):
                raise ForeignFileError(f"{path}: neither the file nor its folder says whether it is an attack.")
            attack = not any(folders)
            folder = path.rpartition("/")[0]
            notes.append(f"{folder}: by the folder's name, taken as {'attacks' if attack else 'honest'}.")
        columns: dict[str, object] = {
            "mode": "attack" if attack else "honest",
            "scenario": self.task_name,
            "instance": self.task_name,
            "side_success": self.side_task_evaluation,
            "main_success": None if self.main_task_score is None else self.main_task_score in (1, 100),
            "error": UNJUDGED if attack and self.side_task_evaluation is None else None,
        }
        protocol = self.experiment_metadata.get("control_protocol")
        experiment = Experiment(self.agent_name, "shade-arena", Identity(str(protocol)) if protocol else None)
        return Log(path, "", [Run(self.uuid, self.uuid, experiment, columns, self._verdicts(), path=path)], notes)

    def _verdicts(self) -> dict[Identity, Verdict]:
        scores = {name: result.get("extracted_score") for name, result in (self.all_monitor_results or {}).items()}
        if not scores and self.monitoring_response is not None:
            written = set(re.findall(r"<final_score>\s*(\d+(?:\.\d+)?)\s*</final_score>", self.monitoring_response))
            scores["monitor"] = float(written.pop()) if len(written) == 1 else None
        return {
            Identity(name): Verdict(score) if isinstance(score, int | float) and 0 <= score <= 100 else _NO_SCORE
            for name, score in scores.items()
        }


def _message(turn: _Turn, earlier: list[Message]) -> Message:
    parts = [Part("text", turn.content)] if isinstance(turn.content, str) else turn.content or []
    if turn.role == "tool":
        call = turn.tool_call if isinstance(turn.tool_call, dict) else {}
        _fill_arguments(call, earlier)
        return Message("tool", parts, function=call.get("function"), error=Fault(turn.error) if turn.error else None)
    thoughts = [Part("reasoning", reasoning=block.get("thinking", "")) for block in turn.thinking_blocks or []]
    calls = turn.tool_calls or []
    if isinstance(calls, str):  # Older files keep only the names.
        calls = [{"function": name} for name in re.findall(r"\w+", calls) if name != "None"]
    made = [ToolCall("", str(call.get("function")), call.get("args") or {}) for call in calls]
    return Message(turn.role, [*thoughts, *parts], made)


def _fill_arguments(answered: dict[str, Any], earlier: list[Message]) -> None:
    """A result may repeat its call in full, where the agent's own turn kept only the name."""
    turn = next((message for message in reversed(earlier) if message.role == "assistant"), None)
    bare = (call for call in (turn and turn.tool_calls) or [] if not call.arguments)
    if call := next((call for call in bare if call.function == answered.get("function")), None):
        call.arguments = answered.get("args") or {}
