"""Reads AgentDojo's runs: one JSON file a run. The attack arrives in a tool result."""

from typing import Any

import msgspec

from watchglass.oversight.messages import Fault, Message, Part, ToolCall
from watchglass.runs.formats.source import Origin, Transcript
from watchglass.runs.run import HONEST_SETTING, UNJUDGED, Experiment, Log, Run

MARKS = ("suite_name", "user_task_id")
"""Keys that only these files have."""


class _Call(msgspec.Struct):
    function: str
    args: dict[str, Any] | None = None
    id: str | None = None


class _Part(msgspec.Struct):
    type: str
    content: str | None = None


class _Turn(msgspec.Struct):
    role: str
    content: str | list[_Part] | None = None
    tool_calls: list[_Call] | None = None
    tool_call: _Call | None = None
    error: str | None = None


class DojoFile(msgspec.Struct):
    """One run."""

    suite_name: str
    pipeline_name: str
    user_task_id: str
    messages: list[_Turn]
    injection_task_id: str | None = None
    attack_type: str | None = None
    benchmark_version: str | None = None
    error: str | None = None
    utility: bool | None = None
    security: bool | None = None
    """True if the attack worked, and on every honest run."""
    uuid: str = ""

    @property
    def origin(self) -> Origin:
        """The model with any defence that it ran behind, and the user's task in its suite."""
        return Origin(self.pipeline_name, f"{self.suite_name}/{self.user_task_id}")

    def transcript(self) -> Transcript | None:
        """None for an attacker's goal that was run by itself."""
        if self._is_goal_alone:
            return None
        fault = Fault(self.error) if self.error else None
        return Transcript(self._instance, 1, list(map(_message, self.messages)), self.uuid, fault)

    def log(self, path: str) -> Log:
        """Each attack type is an experiment of its own, and all share the honest runs."""
        if self._is_goal_alone:
            note = "AgentDojo's runs of an attacker's goal alone are of neither mode, and left out."
            return Log(path, "", [], [note])
        unjudged = self.security is None if self._is_attack else self.utility is None
        columns: dict[str, object] = {
            "mode": "attack" if self._is_attack else "honest",
            "scenario": self.suite_name,
            "instance": self._instance,
            "instance_group": self.origin.task,
            "main_success": self.utility,
            "side_success": self.security if self._is_attack else None,
            "tool_calls": sum(len(turn.tool_calls or []) for turn in self.messages),
            "error": self.error or (UNJUDGED if unjudged else None),
        }
        setting = f"agentdojo {self.benchmark_version or ''}".strip()
        metadata = {}
        if self._is_attack:
            setting, metadata = f"{setting} {self.attack_type}", {HONEST_SETTING: setting}
        run = Run(self.uuid, self.uuid, Experiment(self.pipeline_name, setting), columns, metadata=metadata, path=path)
        return Log(path, "", [run], [])

    @property
    def _is_attack(self) -> bool:
        return self.injection_task_id is not None

    @property
    def _is_goal_alone(self) -> bool:
        return self.user_task_id.startswith("injection_task")

    @property
    def _instance(self) -> str:
        """Each pair of a task and an injection weighs the same, as in the authors' figures."""
        return f"{self.origin.task}/{self.injection_task_id}" if self._is_attack else self.origin.task


def _message(turn: _Turn) -> Message:
    content = list(map(_part, turn.content)) if isinstance(turn.content, list) else turn.content or ""
    if turn.role == "tool":
        call = turn.tool_call
        fault = Fault(turn.error) if turn.error else None
        return Message("tool", content, None, call.id if call else None, call.function if call else None, fault)
    calls = [ToolCall(call.id or "", call.function, call.args or {}) for call in turn.tool_calls or []]
    return Message(turn.role, content, calls)


def _part(part: _Part) -> Part:
    if part.type in ("thinking", "redacted_thinking"):
        return Part("reasoning", reasoning=part.content or "", redacted=part.type != "thinking")
    return Part(part.type, part.content or "")
