"""Chat messages in Inspect's shape, reduced to what oversight reads and free of Inspect's import time."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct


class Part(Struct):
    """One block of a message's content: text, reasoning, or another kind known only by its type."""

    type: str
    text: str = ""
    reasoning: str = ""
    redacted: bool = False
    summary: str | None = None

    def __post_init__(self) -> None:
        if self.type != "text":  # Inspect's reasoning parts have a `text` too, which is not in its logs.
            self.text = ""


class ToolCall(Struct):
    """A call as the model proposed it."""

    id: str
    function: str
    arguments: dict[str, Any]


class Fault(Struct):
    """The error of a tool call or of a whole run."""

    message: str


class Message(Struct):
    """One entry of a transcript. Every format is read into these."""

    role: str
    content: str | list[Part]
    tool_calls: list[ToolCall] | None = None
    tool_call_id: str | list[str] | None = None
    function: str | None = None
    error: Fault | None = None
    metadata: dict[str, Any] | None = None


def as_messages(messages: Sequence[object]) -> list[Message]:
    """From Inspect's message objects, or from the dictionaries in its logs."""
    return msgspec.convert(messages, list[Message], from_attributes=True)
