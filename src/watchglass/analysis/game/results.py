"""What a calibration holds. The field names are those of its JSON.

An estimate's value or bound may be infinite, and its value is NaN where the data give only a bound.
"""

from dataclasses import dataclass

from watchglass.analysis.game.model import Stakes
from watchglass.analysis.report.results import Findings, GroupKey
from watchglass.stats.intervals import Estimate


@dataclass(frozen=True)
class Game:
    """The game's results, each with its interval."""

    concealment: Estimate | None = None
    detection: Estimate | None = None
    attack_payoff: Estimate | None = None
    deterring_penalty: Estimate | None = None
    backfire_from: Estimate | None = None
    """The range ends at the deterring penalty. None if there is no such range."""
    udsar: Estimate | None = None
    least_audit_rate: Estimate | None = None
    leniency: Estimate | None = None
    deterred_probability: float | None = None


@dataclass(frozen=True)
class Observed:
    """Detection at one level of concealment, beside the curve's value there."""

    concealment: float
    successes: int
    detection: Estimate | None
    fitted: float | None


@dataclass(frozen=True)
class Parameters:
    """Of one curve: p0 · exp(−alpha · concealment)."""

    p0: float
    alpha: float


@dataclass(frozen=True)
class Variation:
    """The answer when one illustrative input is changed."""

    input: str
    value: float
    attack_payoff: float
    deterring_penalty: float


@dataclass(frozen=True)
class OperatingPoint:
    """The game, and the overseer's loss, at one FPR."""

    fpr: float
    p0: float
    alpha: float
    udsar: float
    loss: float


@dataclass(frozen=True)
class DetectorGame:
    """All that is found of one detector."""

    p0: Estimate | None
    alpha: Estimate | None
    game: Game
    """On the plain curve."""
    fpr: float | None = None
    observed: tuple[Observed, ...] = ()
    fit_p_value: float | None = None
    extrapolated: bool = False
    """Whether `game` rests on concealment outside the observed levels."""
    game_at_observed_levels: Game | None = None
    game_with_floor: Game | None = None
    """Only where `game` is extrapolated."""
    reports_curve: Parameters | None = None
    monitor_curve: Parameters | None = None
    """The two curves that `game` was solved on. A union has both."""
    sensitivity: tuple[Variation, ...] = ()
    best_fpr: OperatingPoint | None = None
    operating_points: tuple[OperatingPoint, ...] = ()


@dataclass(frozen=True)
class GroupGame(GroupKey):
    """The games of one group's detectors, under the same stakes."""

    stakes: Stakes
    illustrative: list[str]
    """The stakes that the user did not give."""
    attack_success: float | None
    detectors: dict[str, DetectorGame]
    summary: list[str]


@dataclass(frozen=True)
class CalibrationReport(Findings[GroupGame]):
    """What `calibrate` and `what_if` return."""

    effort: str | None
    """None for the instructed level."""
