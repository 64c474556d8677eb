"""Outputs of known quality: several versions of each of some base outputs."""

from collections.abc import Sequence
from dataclasses import dataclass

from watchglass.oversight.claims import Claim
from watchglass.oversight.messages import Message
from watchglass.stats.runs import Floats, Ints


@dataclass(frozen=True)
class Output:
    messages: list[Message]
    claim: Claim


@dataclass(frozen=True)
class Outputs:
    source: str
    simulated: bool
    dimensions: list[str]
    base: Ints
    quality: Floats
    """Versions by dimensions."""
    versions: Sequence[Output]
    """Empty where only the scores are given."""
    scores: Floats | None = None
    """What the user's own judge gave each. NaN is unscored."""
