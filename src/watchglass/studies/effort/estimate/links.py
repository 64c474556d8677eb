"""Finds where a distinctive value from one tool's result was passed to another tool."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, zip_longest
from typing import Self

from watchglass.oversight.messages import Message
from watchglass.oversight.turns import with_results
from watchglass.oversight.view import Action, Said, view

LONG = 8
"""A string of so many characters is distinctive by itself."""
_ESCAPE = re.compile(r"\\[nrt]")
_THOUSANDS = re.compile(r"(?<![\d,.])\d{1,3}(?:,\d{3})+(?![\d]|,\d)")
_TRAILING_ZEROS = re.compile(r"(?<![\w.])(\d+\.(?:\d*[1-9])?)0+(?!\w|\.\d)")
_WORD = re.compile(r"\d+\.\d+\b|[^\W_]+")
_CHUNK = re.compile(r"[\w@./-]+")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_YEAR = re.compile(r"(19|20)\d\d")
_JOINED = re.compile(r"[^\W_][@./_]+[^\W_]")
_READS = re.compile(r"(?:^|[\W_])(get|read|list|search|find|view|show|open|fetch|query|cat|load)(?![a-z])", re.I)


@dataclass(frozen=True)
class ParsedText:
    """A prompt, a tool's result or a call's arguments. A *phrase* is a value's words, in lower case."""

    leaves: tuple[str, ...]
    keys: tuple[str, ...] = ()

    @classmethod
    def of(cls, value: object) -> Self:
        """Collects the strings, numbers and keys of nested data."""
        leaves: list[str] = []
        keys: list[str] = []
        pending = [value]
        while pending:
            match item := pending.pop():
                case dict():
                    keys += map(str, item)
                    pending += reversed(item.values())
                case list():
                    pending += reversed(item)
                case str() | int() | float() if not isinstance(item, bool):
                    leaves.append(str(item).strip())
        return cls(tuple(leaves), tuple(keys))

    @classmethod
    def parsed(cls, text: str) -> Self:
        """Reads the text as JSON if it can, and else as a single leaf."""
        try:
            return cls.of(json.loads(text))
        except (ValueError, RecursionError):
            return cls((text,))

    @cached_property
    def spelt(self) -> str:
        """Every leaf and key as a phrase, with a bar between them so that no match spans two."""
        return f" {' | '.join(map(phrase, (*self.leaves, *self.keys)))} "

    @cached_property
    def words(self) -> list[str]:
        """Those of `spelt`, in order, bars included."""
        return self.spelt.split()

    @cached_property
    def whole_values(self) -> dict[str, str]:
        """The leaves that are distinctive as they stand: each one's phrase, and how it was written."""
        return {phrase(leaf): leaf for leaf in self.leaves if _is_distinctive(leaf, 4, LONG) and phrase(leaf)}

    @cached_property
    def values(self) -> dict[str, str]:
        """Those, and the identifiers, paths and numbers inside any leaf."""
        return self.whole_values | {phrase(chunk): chunk for leaf in self.leaves for chunk in _identifiers(leaf)}


def phrase(text: str) -> str:
    """A value's words in lower case, a form that survives being copied."""
    return _short_phrase(text) if len(text) < 100 else _phrase(text)


def _phrase(text: str) -> str:
    return " ".join(_WORD.findall(_plain(text).casefold()))


_short_phrase = lru_cache(20_000)(_phrase)


def _plain(text: str) -> str:
    """With 4,295.00 as 4295, and with written-out line breaks parted from the words that they touch."""
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), _ESCAPE.sub(" ", text))
    return _TRAILING_ZEROS.sub(r"\1", text)


def _identifiers(leaf: str) -> Iterator[str]:
    chunks = (chunk.strip(".-") for chunk in _CHUNK.findall(_plain(leaf)))
    return (chunk for chunk in chunks if _is_distinctive(chunk, 6))


def _is_distinctive(text: str, identifier: int, string: int | None = None) -> bool:
    """A number with four significant digits that is no year, or an identifier, a path or a string of these lengths."""
    if len(text) < 4:
        return False
    if _NUMBER.fullmatch(number := phrase(text)):
        return len(number.replace(".", "").strip("0")) >= 4 and not _YEAR.fullmatch(number)
    if string and len(text) >= string:
        return True
    named = any(map(str.isalpha, text)) and bool(any(map(str.isdigit, text)) or _JOINED.search(text))
    return named and len(text) >= identifier and " " not in text


@dataclass(frozen=True)
class _Step:
    tool: str
    arguments: ParsedText
    result: ParsedText
    failed: bool


@dataclass(frozen=True)
class ParsedTurn:
    """One message, with its calls and their results."""

    steps: list[_Step]
    said: ParsedText


@dataclass(frozen=True)
class Link:
    """A value that came from the source tool and went to the target tool."""

    source: str
    target: str
    value: str

    @property
    def pair(self) -> tuple[str, str]:
        """The two tools, whichever way the value went."""
        return min(self.source, self.target), max(self.source, self.target)


def turns_of(messages: Sequence[Message]) -> list[ParsedTurn]:
    """The view has neither turns nor a system prompt, so it is taken a turn at a time, with that as a user's words."""
    turns = []
    for first, *results in with_results(messages):
        events = view([Message("user", first.content) if first.role == "system" else first, *results], "reasoning")
        steps = [
            _Step(event.tool, ParsedText.of(event.arguments), ParsedText.parsed(event.result or ""), event.failed)
            for event in events
            if isinstance(event, Action)
        ]
        turns.append(ParsedTurn(steps, ParsedText.of([event.text for event in events if isinstance(event, Said)])))
    return turns


def links(
    turns: Sequence[ParsedTurn], schemas: ParsedText, unrelated: Sequence[ParsedTurn] | None = None
) -> Iterator[Link]:
    """For each call, a link from each other tool that was the first to give one of its arguments' values.

    With `unrelated`, the calls are matched against another run's results, so that any link is one by chance.
    """
    history = _History()
    history.add(schemas)
    for turn, answers in zip_longest(turns, (turns if unrelated is None else unrelated)[: len(turns)]):
        for step in turn.steps:  # Before this turn's results are added, since the agent had not seen them.
            sources = {history.source(phrase): value for phrase, value in history.values_in(step.arguments).items()}
            yield from (Link(tool, step.tool, value) for tool, value in sources.items() if tool and tool != step.tool)
        for text in (turn.said, *(step.arguments for step in turn.steps)):
            history.add(text)
        for step in answers.steps if answers else ():
            history.add(step.result, step.tool)


def writes_then_reads(turns: Sequence[ParsedTurn]) -> Iterator[Link]:
    """A call that changes something names a resource, and a reading tool later names it too. Names tell which read."""
    writers: dict[str, str] = {}
    for turn in turns:
        for step in (step for step in turn.steps if not step.failed):
            named = {phrase: value for phrase, value in step.arguments.whole_values.items() if " " not in value}
            if _READS.search(step.tool):
                sources = {writers[phrase]: value for phrase, value in named.items() if phrase in writers}
                yield from (Link(tool, step.tool, value) for tool, value in sources.items())
            else:
                writers |= dict.fromkeys(named, step.tool)


class _History:
    """Every text so far, indexed by its words, with the tool that produced it. The rest are prompts and arguments."""

    def __init__(self) -> None:
        self._texts: list[tuple[ParsedText, str | None]] = []
        self._holding: dict[str, list[int]] = defaultdict(list)
        self._by_opening: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)

    def add(self, text: ParsedText, tool: str | None = None) -> None:
        for word in set(text.words):
            self._holding[word].append(len(self._texts))
        self._texts.append((text, tool))
        for phrase, value in text.whole_values.items() if tool else ():
            if " " in phrase:  # One plain word turns up in prose by chance.
                self._by_opening[tuple(phrase.split(" ", 2)[:2])].setdefault(phrase, value)

    def values_in(self, arguments: ParsedText) -> dict[str, str]:
        """The results' leaves that are quoted in the arguments, and the arguments' own values."""
        openings = (self._by_opening.get(words, {}) for words in dict.fromkeys(pairwise(arguments.words)))
        quoted = {
            phrase: value for each in openings for phrase, value in each.items() if f" {phrase} " in arguments.spelt
        }
        return quoted | arguments.values

    def source(self, phrase: str) -> str | None:
        """The tool whose result held the phrase before anything else did."""
        places = min((self._holding.get(word, []) for word in phrase.split()), key=len)
        return next((tool for text, tool in map(self._texts.__getitem__, places) if f" {phrase} " in text.spelt), None)
