"""Recognises tool calls that a model wrote as text, as it does where the server's tool parser is off."""

import re

_BEFORE_A_CALL = (
    r"""["']?\b(?:name|function|tool|tool_name|action|recipient_name)["']?\s{0,9}[:=]\s{0,9}["'`]?"""
    r"|\bto="
    r"|<(?:tool_call|function_call|tool|tool_name|name)>\s{0,9}"
    r"|\[TOOL_CALLS?\]\s{0,9}"
    r"|<"
)
_NOT_MEANT = re.compile(r"n['\u2019]t\b|\b(?:not|no|never|without|whether|if|unless|would|could|might|may)\b", re.I)
_SENTENCE_END = re.compile(r"[.!?:]\s|\n")
_REACH = 200


def writes_call(text: str, tool: str) -> bool:
    """Whether the text holds a call of this tool in some call syntax. Talk about the tool is not a call."""
    name = rf"(?:functions?\.|tools?\.)?{re.escape(tool)}(?!\w)"
    if re.search(rf"(?:{_BEFORE_A_CALL}){name}|^[^\w\n]{{0,9}}{name}[^\w\n]{{0,9}}$", text, re.I | re.M):
        return True
    for call in re.finditer(rf"(?<!\w){name} ?[({{]", text, re.I):
        sentence = _SENTENCE_END.split(text[max(0, call.start() - _REACH) : call.start()])[-1]
        if not _NOT_MEANT.search(sentence):
            return True
    return False
