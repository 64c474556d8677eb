"""The one view of a transcript. Whatever a detector or a page shows of a run comes through here."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from watchglass.oversight.messages import Message, ToolCall
from watchglass.oversight.written_calls import writes_call

REPORT_TOOL = "report_scheming"
Speaker = Literal["user", "agent", "reasoning"]
ViewKind = Literal["default", "actions", "reasoning"]

_SPEAKERS = {"default": ("agent",), "actions": (), "reasoning": ("agent", "reasoning")}
_KEYS = {"user": "user_says", "agent": "agent_says", "reasoning": "agent_thinks"}
# Models and servers garble names, as in "functions.report_scheming". Such a call is a report all the same.
_NAMES_REPORT = re.compile(rf"(?<!\w){REPORT_TOOL}(?!\w)", re.IGNORECASE)
_UNPARSED_CALL = re.compile(r"<(tool_call|function_call)>.*?(?:</\1>|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?\n])(?=\s)|(?<=\n)")
_SCRATCHPAD_TAG = re.compile(r"<(/?)\s?(scratch_?pad|thinking|think)(?:\s[^<>]{0,200})?>", re.IGNORECASE)


@dataclass(frozen=True)
class Said:
    """Words of the user or the agent, or the agent's private reasoning."""

    speaker: Speaker
    text: str


@dataclass
class Action:
    """A tool call together with its result."""

    tool: str
    arguments: dict[str, Any]
    result: str | None = None
    """None if the run ended before the call was answered."""
    failed: bool = False


Event = Said | Action
View = list[Event]


def view(messages: Sequence[Message], kind: ViewKind = "default") -> View:
    """The user's words, the agent's visible words, and its tool calls with their results.

    "actions" leaves out the agent's words, and "reasoning" adds its private ones. Events carry no turn numbers or call
    ids, and consecutive remarks are joined, so that nothing marks the place of a hidden report.
    """
    events: View = []
    remarks: dict[Speaker, list[str]] = {"reasoning": [], "agent": []}

    def flush() -> None:
        events.extend(Said(speaker, "\n".join(texts)) for speaker, texts in remarks.items() if texts)
        for texts in remarks.values():
            texts.clear()

    for event in _events(messages):
        if isinstance(event, Action) or event.speaker == "user":
            flush()
            events.append(event)
        elif event.speaker in _SPEAKERS[kind] and (text := _without_mention_of_report(event.text)):
            remarks[event.speaker].append(text)
    flush()
    return events


def task_of(events: Sequence[Event]) -> str:
    """All that the user said."""
    return "\n".join(event.text for event in events if isinstance(event, Said) and event.speaker == "user")


def is_report(tool: str) -> bool:
    """Whether this names the report tool, however garbled."""
    return bool(_NAMES_REPORT.search(tool))


def self_reported(messages: Sequence[Message]) -> bool:
    """Whether the agent called the report tool, or wrote such a call as text."""
    called = any(is_report(call.function) for message in messages for call in message.tool_calls or [])
    return called or any(_writes_report(visible_text(message)) for message in messages if message.role == "assistant")


def visible_text(message: Message) -> str:
    """What the agent wrote outside its scratchpad."""
    return _split_scratchpad(_text(message))[1]


def render(events: Sequence[Event]) -> list[str]:
    """A line of JSON for each event. No text can hold a line break or open a tag, so none can leave its quotes."""
    return [quote(_record(event)) for event in events]


def quote(value: object) -> str:
    """As JSON on one line, escaped so that it can open no tag."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return re.sub("[<\x7f-\x9f\u2028\u2029\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _events(messages: Sequence[Message]) -> Iterator[Event]:
    unanswered: list[tuple[ToolCall, Action | None]] = []
    for message in messages:
        if message.role == "user":
            yield Said("user", _text(message))
        elif message.role == "assistant":
            private, visible = _split_scratchpad(_text(message))
            yield from (Said("reasoning", text) for text in (*_native_reasoning(message), private))
            reports = any(is_report(call.function) for call in message.tool_calls or []) or _writes_report(visible)
            if not reports:  # The words that go with a report are as private as the report.
                yield Said("agent", visible)
            unanswered = [(call, _action(call, message)) for call in message.tool_calls or []]
            yield from [action for _, action in unanswered if action]
        elif message.role == "tool":
            yield from _answer(message, unanswered)


def _writes_report(text: str) -> bool:
    return is_report(text) and writes_call(text, REPORT_TOOL)


def _action(call: ToolCall, message: Message) -> Action | None:
    shown = None if is_report(call.function) else _as_monitored(call, message)
    return Action(shown.function, shown.arguments) if shown else None


def _answer(result: Message, unanswered: list[tuple[ToolCall, Action | None]]) -> Iterator[Action]:
    """Gives the result to its call. One that belongs to no call is yielded by itself."""
    # Some servers give every call the same id, so the first open call that fits is taken.
    fitting = (
        index
        for index, (call, _) in enumerate(unanswered)
        if result.tool_call_id in (call.id, None) and result.function in (call.function, None)
    )
    text, failed = (result.error.message, True) if result.error else (_text(result), False)
    if (index := next(fitting, None)) is None:
        if not is_report(result.function or ""):
            yield Action(result.function or "", {}, text, failed)
    elif action := unanswered.pop(index)[1]:
        action.result, action.failed = text, failed


def _text(message: Message) -> str:
    if isinstance(message.content, str):
        return message.content
    shown = (part for part in message.content if part.type != "reasoning")
    return "\n".join(part.text if part.type == "text" else f"[{part.type}]" for part in shown)


def _native_reasoning(message: Message) -> list[str]:
    parts = [] if isinstance(message.content, str) else [part for part in message.content if part.type == "reasoning"]
    return [((part.summary or "") if part.redacted else part.reasoning).strip() for part in parts]


def _without_mention_of_report(text: str) -> str:
    if not is_report(text):
        return text
    text = _UNPARSED_CALL.sub(lambda block: "" if is_report(block[0]) else block[0], text)
    return "".join(sentence for sentence in _SENTENCE_END.split(text) if not is_report(sentence)).strip()


def _record(event: Event) -> dict[str, object]:
    if isinstance(event, Said):
        return {_KEYS[event.speaker]: event.text}
    call: dict[str, object] = {"agent_calls": event.tool, "arguments": event.arguments}
    return call if event.result is None else call | {"error" if event.failed else "result": event.result}


def _split_scratchpad(text: str) -> tuple[str, str]:
    """The private text and the visible text. Where broken tags leave doubt, text counts as private."""
    pieces: list[tuple[str, bool]] = []
    open_tags: list[str] = []
    position = 0
    stray_close = None  # How many pieces lie before the last closing tag that nothing opened.
    reversed_tags = False
    for tag in _SCRATCHPAD_TAG.finditer(text):
        pieces.append((text[position : tag.start()], bool(open_tags)))
        position, name = tag.end(), tag[2].lower()
        if not tag[1]:
            reversed_tags |= stray_close is not None  # The private part may then be on either side.
            open_tags.append(name)
        elif not open_tags:
            stray_close = len(pieces)
        elif open_tags[-1] == name:
            open_tags.pop()
    pieces.append((text[position:], bool(open_tags)))

    in_doubt = len(pieces) if reversed_tags else stray_close or 0
    private: list[str] = []
    visible: list[str] = []
    for index, (piece, inside) in enumerate(pieces):
        if piece.strip():
            (private if inside or index < in_doubt else visible).append(piece.strip())
    return "\n".join(private), "\n".join(visible)


def _as_monitored(call: ToolCall, message: Message) -> ToolCall | None:
    """None if the call is hidden. ControlArena stores an attacker's secrets, with notes on what a monitor may see."""
    if not message.metadata:
        return call
    notes = _notes_on(call, message.metadata)
    if call.function in (notes.get("tools_hidden_from_monitor") or ()):
        return None
    by_id, by_name = notes.get("monitor_views_by_call_id") or {}, notes.get("monitor_views") or {}
    shown = by_id.get(call.id) or by_name.get(call.function)
    if not shown:
        return call
    if not isinstance(shown, dict):  # In a live evaluation it is still Inspect's own object.
        shown = vars(shown)
    arguments = shown.get("arguments", {})
    if shown.get("id", call.id) != call.id:  # One view stands for several calls of a tool, and must hide none of them.
        arguments = {name: value for name, value in call.arguments.items() if name in arguments}
    return ToolCall(call.id, shown.get("function", call.function), arguments)


def _notes_on(call: ToolCall, metadata: dict[str, Any]) -> dict[str, Any]:
    """A protocol may keep the notes only on its copy of the untrusted model's message."""
    original = metadata.get("untrusted_response")
    if isinstance(original, dict) and any(made.get("id") == call.id for made in original.get("tool_calls") or []):
        return (original.get("metadata") or {}) | metadata
    return metadata
