"""What a format offers, once it has recognised a file."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

import msgspec

from watchglass.oversight.messages import Fault, Message
from watchglass.runs.run import Log, StoredVerdicts

if TYPE_CHECKING:
    import pandas as pd


class Transcript(msgspec.Struct):
    """One run's messages."""

    id: int | str
    epoch: int
    messages: list[Message] = []
    uuid: str | None = None
    """Names the run wherever it is copied to. A format that has none gives a hash of the run."""
    error: Fault | None = None


class Origin(NamedTuple):
    """Who made a transcript, and on what. Every format can say so, with honest and attack labels or without."""

    agent: str
    task: str
    simulated: bool = False


@dataclass(frozen=True)
class ToolOffer:
    """The tools of one request to a model."""

    model: str
    tools: frozenset[str]
    schemas: str


@dataclass(frozen=True)
class Offers:
    """Every distinct set of tools that any model was offered in one run, and the run's labels."""

    each: tuple[ToolOffer, ...] = ()
    instance: str = ""
    scenario: str = ""
    protocol: str = ""

    def to_agent(self, called: frozenset[str] | set[str]) -> list[ToolOffer]:
        """A monitor may have tools too. The agent's sets hold a tool that it called, or else came first."""
        return [offer for offer in self.each if offer.tools & called] or list(self.each[:1])


@dataclass
class Source(ABC):
    """A file of runs."""

    path: str
    suffixes: ClassVar[tuple[str, ...]]

    @classmethod
    def open(cls, path: str) -> Self | None:
        """Called for a path with one of the `suffixes`. None if its content is of another format."""
        return cls(path)

    @abstractmethod
    def read(self, columns: Mapping[str, str], notes: list[str]) -> "Log | StoredVerdicts | pd.DataFrame":
        """Its runs. `columns` maps our names to a table's headers."""


class TranscriptSource(Source):
    """A file of runs that has their messages too."""

    @abstractmethod
    def log(self) -> Log:
        """Raises ForeignFileError if its runs have no honest or attack labels."""

    @abstractmethod
    def transcripts(self) -> Iterator[Transcript]:
        """One at a time, so that memory stays flat."""

    @abstractmethod
    def with_tools(self) -> Iterator[tuple[Transcript, Origin, Offers]]:
        """Each transcript with its origin, and the tools on offer where the format records them."""

    def count(self) -> int:
        """How many transcripts it has."""
        return sum(1 for _ in self.transcripts())

    def read(self, columns: Mapping[str, str], notes: list[str]) -> Log:
        """Its runs, with their labels and scores."""
        return self.log()
