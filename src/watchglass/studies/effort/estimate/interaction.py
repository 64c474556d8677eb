"""The interaction share: how many of the pairs of an agent's tools pass values to each other."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache

from watchglass.errors import InputError
from watchglass.oversight.messages import Message
from watchglass.oversight.view import is_report
from watchglass.runs.formats.source import Offers, Origin
from watchglass.studies.effort.estimate.links import Link, ParsedText, ParsedTurn, links, turns_of, writes_then_reads

_EXAMPLE = 80  # characters
_parsed_schemas = lru_cache(64)(ParsedText.parsed)


@dataclass(frozen=True)
class Pair:
    """Two tools that were linked: in how many runs, and how many times in all."""

    tools: tuple[str, str]
    runs: int
    links: int
    example: Link


@dataclass(frozen=True)
class ToolSet:
    """One agent's runs of one task in which it was offered the same tools."""

    agent: str
    task: str
    simulated: bool
    scenarios: list[str]
    runs: int
    tools: list[str]
    tool_count: int
    tool_count_is_known: bool
    """If not, the shares are of the tools that were called, and those of all the tools may be lower."""
    observed_share: float
    interaction_share: float
    """With the pairs that Chao2 expects to be unseen. Both shares are lower bounds."""
    chance_links: float | None
    """Links found in another problem's results, for each one found in a run's own. None with a single problem."""
    pairs: list[Pair]
    write_then_read: list[Pair]
    """Not part of either share."""


@dataclass
class _Pairs:
    runs: Counter[tuple[str, str]] = field(default_factory=Counter)
    links: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str], Link] = field(default_factory=dict)

    def add(self, of_one_run: Sequence[Link]) -> None:
        self.runs.update({link.pair for link in of_one_run})
        self.links.update(link.pair for link in of_one_run)
        for link in of_one_run:
            self.examples.setdefault(link.pair, Link(link.source, link.target, link.value[:_EXAMPLE]))

    def listed(self) -> list[Pair]:
        return [Pair(pair, self.runs[pair], n, self.examples[pair]) for pair, n in self.links.most_common()]


@dataclass
class _LinkTally:
    runs: int = 0
    scenarios: set[str] = field(default_factory=set)
    tools: set[str] = field(default_factory=set)
    passed: _Pairs = field(default_factory=_Pairs)
    written: _Pairs = field(default_factory=_Pairs)
    by_chance: int = 0
    compared: int = 0
    latest: dict[str, list[ParsedTurn]] = field(default_factory=dict)
    """A run of each of the last two problems, of which at least one is unrelated to the next run."""

    def add(self, turns: list[ParsedTurn], tools: Set[str], schemas: ParsedText, instance: str) -> None:
        def real(link: Link) -> bool:
            return link.source in tools and link.target in tools

        self.runs += 1
        self.tools |= tools
        self.passed.add(own := list(filter(real, links(turns, schemas))))
        self.written.add(list(filter(real, writes_then_reads(turns))))
        others = [(other, run) for other, run in self.latest.items() if other != instance][-1:]
        for _, unrelated in others:
            self.by_chance += sum(map(real, links(turns, schemas, unrelated)))
            self.compared += len(own)
        self.latest = dict([*others, (instance, turns)])


class LinkCounter:
    """Takes transcripts one at a time, so that memory does not grow with their number."""

    def __init__(self) -> None:
        self._tallies: dict[tuple[Origin, frozenset[str]], _LinkTally] = defaultdict(_LinkTally)

    def add(self, messages: Sequence[Message], group: Origin, offers: Offers) -> None:
        """Where the offered tools were not logged, the runs of a group are taken to share them."""
        turns = turns_of(messages)
        called = {step.tool for turn in turns for step in turn.steps}
        given = offers.to_agent(called)
        offered = frozenset(tool for offer in given for tool in offer.tools if not is_report(tool))
        tally = self._tallies[group, offered]
        tally.scenarios |= {offers.scenario} - {""}
        schemas = _parsed_schemas(f"[{','.join(offer.schemas for offer in given)}]")
        tally.add(turns, offered or called, schemas, offers.instance)

    @property
    def runs_without_pairs(self) -> int:
        """How many runs had too few tools for any two to interact."""
        return sum(tally.runs for tally in self._tallies.values() if len(tally.tools) < 2)

    def tool_sets(self, tool_count: int | None = None) -> list[ToolSet]:
        """For each agent, the most runs first. `tool_count` stands in where the offered tools were not logged."""
        sets = [
            _summary(tally, group, len(offered) or tool_count)
            for (group, offered), tally in self._tallies.items()
            if len(tally.tools) > 1
        ]
        return sorted(sets, key=lambda each: (each.agent, -each.runs, each.task, each.tool_count, each.tools))


def _summary(tally: _LinkTally, group: Origin, tool_count: int | None) -> ToolSet:
    count = len(tally.tools) if tool_count is None else tool_count
    if count < len(tally.tools):
        raise InputError(f"tools is {count}, but the runs of {group.task} called {len(tally.tools)} different ones.")
    incidence, possible = list(tally.passed.runs.values()), math.comb(count, 2)
    return ToolSet(
        *group,
        scenarios=sorted(tally.scenarios),
        runs=tally.runs,
        tools=sorted(tally.tools),
        tool_count=count,
        tool_count_is_known=tool_count is not None,
        observed_share=len(incidence) / possible,
        interaction_share=min(1, _chao2(incidence, tally.runs) / possible),
        chance_links=tally.by_chance / tally.compared if tally.compared else None,
        pairs=tally.passed.listed(),
        write_then_read=tally.written.listed(),
    )


def _chao2(incidence: Sequence[int], samples: int) -> float:
    """Chao's bias-corrected lower bound. `incidence` gives, for each kind seen, the number of samples that held it."""
    once, twice = incidence.count(1), incidence.count(2)
    return len(incidence) + (samples - 1) / samples * once * (once - 1) / (2 * (twice + 1))
