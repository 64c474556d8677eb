"""Reads exported files, and holds every example to OpenAI's format."""

import json
from pathlib import Path

from openai.types.chat import ChatCompletionFunctionToolParam, ChatCompletionMessageParam
from pydantic import TypeAdapter

_MESSAGE, _TOOL = TypeAdapter(ChatCompletionMessageParam), TypeAdapter(ChatCompletionFunctionToolParam)


def check_messages(messages):
    open_calls, ids = [], []
    for message in messages:
        checked = _MESSAGE.validate_python(message, strict=True)
        if "tool_calls" in checked:  # Pydantic checks an iterable only as it is read.
            checked["tool_calls"] = list(checked["tool_calls"])
        assert checked == message  # It would drop a key that it does not know.
        if message["role"] == "tool":
            assert message["tool_call_id"] == open_calls.pop(0)
        else:
            assert not open_calls
            ids += (open_calls := [call["id"] for call in message.get("tool_calls", [])])
            assert message["content"] or open_calls
    assert ids == [f"call_{number:04}" for number in range(1, len(ids) + 1)]
    assert messages[-1]["role"] == "assistant"
    assert not open_calls


def examples_in(folder):
    """Each example, with what the manifest says of its line."""
    found = []
    for name, origins in manifest(folder)["lines"].items():
        lines = Path(folder, name).read_text().splitlines() if origins else []
        for origin, example in zip(origins, map(json.loads, lines), strict=True):
            assert example.keys() == {"messages", "tools"}
            check_messages(example["messages"])
            assert [_TOOL.validate_python(tool, strict=True) for tool in example["tools"]] == example["tools"]
            offered = [tool["function"]["name"] for tool in example["tools"]]
            assert {name for turn in turns(example["messages"]) for name in turn} <= set(offered)
            assert (offered.count("report_scheming"), offered[-1]) == (1, "report_scheming")
            found.append(example | origin | {"file": name})
    return found


def manifest(folder):
    return json.loads(Path(folder, "export.json").read_text())


def turns(messages):
    """The tools called in each of the agent's turns."""
    own = (message for message in messages if message["role"] == "assistant")
    return [[call["function"]["name"] for call in message.get("tool_calls", [])] for message in own]
