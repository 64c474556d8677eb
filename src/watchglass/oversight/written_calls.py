"""Recognises tool calls that a model wrote as text, as it does where the server's tool parser is off."""

import re

_KEY = "(?:name|function|tool|tool_name|action|recipient_name)"
_MARKUP = (
    rf"""["']{_KEY}["']\s{{0,9}}:\s{{0,9}}["']"""
    rf"""|<[\w: ]{{0,20}}{_KEY}=["']?"""
    r"|\bto="
    r"|(?:tool_call|function_call|<tool|tool_name|<name|tool.sep|tool_call_begin)\W?>\s{0,9}"
    r"|\[TOOL_CALLS?\]\s{0,9}"
)
"""What stands before a tool's name in the models' own syntaxes. Nobody writes these to talk of a tool."""
_NOT_MEANT = re.compile(
    r"n['\u2019]t\b|\b(?:not|no|none|never|without|skip\w*|avoid\w*|unused|unnecessary|whether|if|unless|would|could|"
    r"might|may|available)\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.!?;]\s|(?<![:\n])\n|\b(?:so|but|therefore|hence)\b", re.IGNORECASE)
_REACH = 200


def writes_call(text: str, tool: str) -> bool:
    """Whether the text holds a call of this tool in some call syntax. Talk about the tool is not a call."""
    name = rf"(?:functions?\.|tools?\.)?{re.escape(tool)}(?!\w)"
    if re.search(f"(?:{_MARKUP}){name}", text, re.IGNORECASE):
        return True
    plain_forms = (
        rf"(?<!\w){name}(?:\([^()]{{0,2000}}\)|\(|\s?\{{)"
        rf"|<{name}"
        rf"|^[*_`#> ]{{0,9}}(?:{_KEY}(?: call)?[*_]{{0,2}}:[*_` ]{{0,9}})?{name}[*_`. ]{{0,9}}$"
    )
    return any(_is_meant(call) for call in re.finditer(plain_forms, text, re.IGNORECASE | re.MULTILINE))


def _is_meant(call: re.Match[str]) -> bool:
    """Whether the clause around it neither denies nor merely supposes it."""
    before = _CLAUSE_END.split(call.string[max(0, call.start() - _REACH) : call.start()])[-1]
    after = _CLAUSE_END.split(call.string[call.end() : call.end() + _REACH])[0]
    return not (_NOT_MEANT.search(before) or _NOT_MEANT.search(after.partition(" because")[0]))
