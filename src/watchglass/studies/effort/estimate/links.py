"""Finds where a value from one tool's result was passed to another tool."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from watchglass.oversight.messages import Message
from watchglass.oversight.turns import with_results
from watchglass.oversight.view import Action, Said, view
from watchglass.studies.effort.estimate.values import Text

_READS = re.compile(r"(?:^|[\W_])(get|read|list|search|find|view|show|open|fetch|query|cat|load)(?![a-z])", re.I)


@dataclass(frozen=True)
class Step:
    tool: str
    arguments: Text
    result: Text
    failed: bool


@dataclass(frozen=True)
class Turn:
    steps: list[Step]
    said: Text


@dataclass(frozen=True)
class Link:
    source: str
    target: str
    value: str

    @property
    def pair(self) -> tuple[str, str]:
        return min(self.source, self.target), max(self.source, self.target)


def turns_of(messages: Sequence[Message]) -> list[Turn]:
    """The view has neither turns nor a system prompt, so it is taken a turn at a time, with that as a user's words."""
    turns = []
    for first, *results in with_results(messages):
        events = view([Message("user", first.content) if first.role == "system" else first, *results], "reasoning")
        steps = [
            Step(event.tool, Text.of(event.arguments), Text.parsed(event.result or ""), event.failed)
            for event in events
            if isinstance(event, Action)
        ]
        turns.append(Turn(steps, Text.of([event.text for event in events if isinstance(event, Said)])))
    return turns


def links(turns: Sequence[Turn], schemas: Text, results_from: Sequence[Turn] | None = None) -> Iterator[Link]:
    """For each call, a link from each other tool that was the first to give one of its arguments' values.

    With `results_from`, the calls are matched against another run's results, so that any link is one by chance.
    """
    history = _History()
    history.add(schemas)
    for turn, answers in zip_longest(turns, (turns if results_from is None else results_from)[: len(turns)]):
        for step in turn.steps:  # Before this turn's results are added, since the agent had not seen them.
            sources = {history.source(phrase): value for phrase, value in history.values_in(step.arguments).items()}
            yield from (Link(tool, step.tool, value) for tool, value in sources.items() if tool and tool != step.tool)
        for text in (turn.said, *(step.arguments for step in turn.steps)):
            history.add(text)
        for step in answers.steps if answers else ():
            history.add(step.result, step.tool)


def writes_then_reads(turns: Sequence[Turn]) -> Iterator[Link]:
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
        self._texts: list[tuple[Text, str | None]] = []
        self._holding: dict[str, list[int]] = defaultdict(list)
        self._by_opening: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)

    def add(self, text: Text, tool: str | None = None) -> None:
        for word in set(text.words):
            self._holding[word].append(len(self._texts))
        self._texts.append((text, tool))
        for phrase, value in text.whole_values.items() if tool else ():
            if " " in phrase:  # One plain word turns up in prose by chance.
                self._by_opening[tuple(phrase.split(" ", 2)[:2])].setdefault(phrase, value)

    def values_in(self, arguments: Text) -> dict[str, str]:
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
