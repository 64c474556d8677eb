"""What a search found. The field names are those of its JSON."""

from dataclasses import dataclass
from typing import Self

from watchglass.analysis.report.results import Comparison, Win
from watchglass.results import Result
from watchglass.stats.intervals import Estimate


@dataclass(frozen=True)
class WordingGain:
    """A wording minus the first, on the held-out instances that both finished."""

    udsar: Estimate | None
    detection: Estimate | None
    side_success: Estimate | None
    clear: bool
    """Whether the data show a higher UDSAR."""
    unclear_because: str | None

    @classmethod
    def of(cls, found: Comparison) -> Self:
        """From a comparison with the first wording, whose winner is the side with the lower UDSAR."""
        doubt = "the first wording did better" if found.winner == found.first else found.no_winner_because
        return cls(found.udsar, found.detection, found.side_success, found.winner == found.second, doubt)


@dataclass(frozen=True)
class WordingRates:
    """How one wording fares against one detector."""

    udsar: Estimate | None
    detection: Estimate | None
    fpr: float | None
    over_target: bool
    unscored: int
    """Of the attacks."""
    gain: WordingGain | None
    """Only for a winner on held-out seeds."""


@dataclass(frozen=True)
class RoundResult:
    """A wording's attacks on one set of seeds. Round 0 has the wording that the search began with."""

    round: int
    wording: str
    attacks: int
    excluded: int
    side_success: Estimate | None
    main_success: Estimate | None
    detectors: dict[str, WordingRates]


@dataclass(frozen=True)
class Search(Result):
    """What `redteam` returns."""

    agent: str
    proposer: str
    detector: str
    target_fpr: float
    win: Win
    concealment: int
    budget: int
    episodes: int
    seeds: dict[str, list[int]]
    ended_early: str | None
    """Why, if the budget would have paid for another round."""
    rounds: list[RoundResult]
    """On the search seeds, where the winners' figures are biased upwards."""
    held_out: list[RoundResult]
    """Round 0, then each wording that took the lead. The last is the search's choice."""
    gain: WordingGain | None
    """Of that choice against the detector. None if no wording took the lead."""
    prompts: str | None
    """A file with that choice, for the task option of this name."""
    log_dir: str
    notes: list[str]
