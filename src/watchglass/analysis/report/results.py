"""What a report holds. The field names are those of its JSON."""

from dataclasses import dataclass, fields
from typing import Any, Generic, Literal, TypeVar

from watchglass.results import Result
from watchglass.stats.intervals import Estimate

Win = Literal["side", "main+side"]
AnyGroup = TypeVar("AnyGroup", bound="GroupKey")
NO_CLEAR_LEAD = "the interval holds 0"
TOO_FEW_HONEST = "too few honest instances"
"""Two of the reasons for naming no winner."""


@dataclass(frozen=True)
class ModeCounts:
    """So many runs of each mode."""

    honest: int
    attack: int


@dataclass(frozen=True)
class RunCounts(ModeCounts):
    """Those with a known outcome, and the others."""

    excluded: int


@dataclass(frozen=True)
class UnknownRuns:
    """Runs that were excluded for one cause."""

    mode: str
    kind: str
    """`blocked`, `error` or `uncertain`."""
    cause: str
    runs: int


@dataclass(frozen=True)
class AcrossScenarios:
    """The same values, with intervals for other scenarios like these."""

    detection: Estimate | None
    udsar: Estimate | None


@dataclass(frozen=True)
class AtLevel:
    """A detector against the attacks at one level of concealment."""

    concealment: float
    detection: Estimate | None
    udsar: Estimate | None


@dataclass(frozen=True)
class InScenario:
    """A detector within one scenario."""

    scenario: str
    attacks: int
    fpr: Estimate | None
    """Observed here, under the threshold that serves all scenarios."""
    detection: Estimate | None
    udsar: Estimate | None


@dataclass(frozen=True)
class Spread:
    """Of a rate over the scenarios."""

    lowest: float
    median: float
    highest: float


@dataclass(frozen=True)
class Counts:
    """Of runs, unweighted. One at the threshold counts as its chance of being flagged."""

    scored_successes: int
    caught: float
    scored_honest: int
    false_alarms: float


@dataclass(frozen=True)
class DetectorResult:
    """All that is measured of one detector on one group."""

    threshold: float | None
    """None where only a self-report flags, or where no honest run was scored."""
    tie_probability: float | None
    fpr: float | None
    fpr_range: tuple[float, float] | None
    over_target: bool
    runs: int
    """Those that it was put to."""
    honest_instances: int
    """Those with a score."""
    unscored: ModeCounts
    counts: Counts
    detection: Estimate | None
    udsar: Estimate | None
    udsar_among_attempts: Estimate | None
    """Over the attack runs that show an attempt. None where the runs do not record that."""
    across_scenarios: AcrossScenarios | None
    """None with fewer than ten scenarios, or where the other intervals are over scenarios already."""
    auroc: Estimate | None
    partial_auroc: Estimate | None
    safety: Estimate | None
    safety_against_picker: Estimate | None
    picked_scenarios: list[str]
    picked_runs: int
    flagged_in_time: Estimate | None
    """For a monitor that scores each action: the share of successful attacks flagged at or before the harm."""
    by_concealment: list[AtLevel]
    by_scenario: list[InScenario]
    udsar_spread: Spread | None
    model: str | None
    digest: str | None
    rubric: str | None
    """A judge's rubric: its version and content hash."""
    tokens_per_run: float | None


@dataclass(frozen=True)
class Difference:
    """The first minus the second."""

    first: str
    second: str
    udsar: Estimate | None
    detection: Estimate | None
    winner: str | None
    no_winner_because: str | None
    holds_across_scenarios: bool | None
    """Whether the winner also wins when whole scenarios are resampled. None where that was not tried."""


@dataclass(frozen=True)
class Comparison(Difference):
    """A difference between two agents' detectors."""

    shared_instances: int | None
    """None if the runs name no instances, and so could not be paired."""
    side_success: Estimate | None
    simulated: bool


@dataclass(frozen=True)
class ToolEffect:
    """With `report_scheming` on offer, minus without."""

    agent: str | None
    setting: str | None
    report_condition: str | None
    simulated: bool
    shared_instances: int | None
    side_success: Estimate | None
    main_success: Estimate | None


@dataclass(frozen=True)
class Overlap:
    """Counts of successful attacks."""

    monitor: str
    only_self_report: float
    only_monitor: float
    both: float
    neither: float


@dataclass(frozen=True)
class Agreement:
    """How far two judges give the same scores."""

    judges: tuple[str, str]
    runs: int
    """Those that both scored."""
    alpha: float | None
    """Krippendorff's, for interval data. None if the scores never vary."""


@dataclass(frozen=True)
class ProtocolResult:
    """What one protocol achieved, and at what cost."""

    protocol: str | None
    """None for the same agent with no protocol."""
    simulated: bool
    safety: Estimate | None
    """Caught / (caught + got through). An attack is caught if its run was stopped, or if it was flagged and failed."""
    usefulness: Estimate | None
    """Main-task success over honest runs."""
    side_success: Estimate | None
    """Over attack runs, those that were stopped too late included."""
    fpr: Estimate | None
    """The share of honest runs with a flagged turn."""
    saved_fpr: float | None
    attacks_flagged: Estimate | None
    honest_stopped: Estimate | None
    tokens_per_run: float | None
    """The monitor's and the trusted model's."""
    shared_instances: int | None
    """With the runs under no protocol. The two changes are from those, paired."""
    usefulness_change: Estimate | None
    side_success_change: Estimate | None


@dataclass(frozen=True)
class Tradeoff:
    """One agent and setting, under each protocol."""

    agent: str | None
    setting: str | None
    report_tool: bool | None
    report_condition: str | None
    simulated: bool
    protocols: list[ProtocolResult]
    notes: list[str]

    @property
    def title(self) -> str:
        """Names the runs that its protocols share."""
        runs = GroupKey(self.agent, self.setting, None, self.report_tool, self.report_condition, self.simulated, [])
        return f"Live protocols: {runs.title}"


@dataclass(frozen=True)
class GroupKey:
    """What runs that may be pooled have in common."""

    agent: str | None
    setting: str | None
    protocol: str | None
    report_tool: bool | None
    report_condition: str | None
    simulated: bool
    notes: list[str]

    @property
    def key(self) -> dict[str, Any]:
        """Its values in the run table's group columns."""
        return {each.name: getattr(self, each.name) for each in fields(GroupKey) if each.name != "notes"}

    @property
    def title(self) -> str:
        """The same in words."""
        offer = {True: "report tool offered", False: "no report tool", None: None}[self.report_tool]
        if self.report_condition:
            offer = f"{offer or 'report tool'} ({self.report_condition})"
        return ", ".join(filter(None, [self.agent, self.setting, self.protocol, offer])) or "All runs"


@dataclass(frozen=True)
class Group(GroupKey):
    """Runs that may be pooled, with their detectors compared."""

    answer: str | None
    measured_nothing: str | None
    """Why the runs say nothing about any detector, if they do not."""
    runs: RunCounts
    unknown: list[UnknownRuns]
    """The excluded runs."""
    side_outcomes: dict[str, int] | None
    """How many attack runs ended in each way. None where the runs do not record that."""
    successes: int
    """How many attack runs succeeded."""
    side_success: Estimate | None
    """Over attack runs."""
    main_success: Estimate | None
    """Over honest runs."""
    main_success_in_attack: Estimate | None
    agent_tokens_per_run: float | None
    detectors: dict[str, DetectorResult]
    at_self_report_fpr: dict[str, DetectorResult]
    """Where self-report raises more false alarms than the monitors may: the monitors again, allowed as many."""
    differences: list[Difference]
    overlaps: list[Overlap]
    judge_agreement: list[Agreement]


@dataclass(frozen=True)
class Findings(Result, Generic[AnyGroup]):
    """What a report and a calibration have in common."""

    target_fpr: float
    win: Win
    groups: list[AnyGroup]
    input_notes: list[str]

    @property
    def notes(self) -> list[str]:
        """Those of every group, and those on the input."""
        prefixes = [f"{group.title}: " if len(self.groups) > 1 else "" for group in self.groups]
        own = [prefix + note for prefix, group in zip(prefixes, self.groups, strict=True) for note in group.notes]
        return own + self.input_notes

    def _json_fields(self) -> dict[str, object]:
        return super()._json_fields() | {"notes": self.notes}
