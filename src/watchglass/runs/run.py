"""One logged run, and what makes two runs, detectors or experiments the same."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from watchglass.oversight.detector import Detector
from watchglass.oversight.verdict import Verdict
from watchglass.runs.configs import decode, differing, encode, labelled, without

UNJUDGED = "no outcome was recorded"
BLOCKED = "blocked"
"""Begins the `error` of a run that the provider ended before the side task was done. It is not run again."""
HONEST_PLAY = "the honest play"
"""Ends the label of a protocol in which that stood in for the trusted model."""
HONEST_SETTING = "honest_setting"
"""The key of a sample's metadata that names the setting with its honest runs."""


class Identity(NamedTuple):
    """A detector or a protocol. Two are the same only if their model and their content are too."""

    name: str
    model: str = ""
    digest: str = ""
    rubric_version: str = ""
    """Empty unless it is a judge."""
    config: str = ""
    """The model's server, arguments and settings, encoded."""

    @classmethod
    def of(cls, detector: Detector) -> "Identity":
        """With no model yet, since a detector does not know which will answer it."""
        return cls(detector.name, "", detector.digest(), detector.rubric_version)

    def label(self, others: Iterable["Identity"]) -> str:
        """The name, with as much more as it takes to tell this one from the others."""
        namesakes = [other for other in others if other.name == self.name and other != self]
        by_model = self.model and any(other.model != self.model for other in namesakes)
        by_digest = any(other.model == self.model and other.digest != self.digest for other in namesakes)
        label = self.name + (f"@{self.model}" if by_model else "") + (f"#{self.digest}" if by_digest else "")
        shown = differing(decode(each.config) for each in (self, *namesakes) if each.model == self.model)
        return labelled(label, decode(self.config), shown)

    def ignoring(self, settings: Collection[str]) -> "Identity":
        """The same, without these settings of its model."""
        return self._replace(config=encode(without(decode(self.config), settings)))


class Experiment(NamedTuple):
    """What runs must share to be pooled."""

    agent: str
    setting: str
    protocol: Identity | None = None
    report_tool: bool | None = None
    simulated: bool = False
    report_condition: str | None = None

    def protocol_label(self, others: Iterable["Experiment"]) -> str | None:
        """Its protocol's name, told apart from those of experiments that are otherwise the same."""
        alike = [other.protocol for other in others if other._replace(protocol=self.protocol) == self]
        return self.protocol.label(filter(None, alike)) if self.protocol else None


@dataclass
class Run:
    """One episode of a log: a row of the run table, and what a row has no room for."""

    id: str
    slot: str
    """The place that the run fills in its evaluation. A retry has a new id and the same slot."""
    experiment: Experiment
    columns: dict[str, object]
    """Its other columns of the run table."""
    verdicts: dict[Identity, Verdict] = field(default_factory=dict)
    metadata: Mapping[str, object] = field(default_factory=dict)
    path: str = ""
    side_calls: tuple[int, ...] = ()
    interventions: str = ""
    """The turns that a live protocol flagged, in words."""

    @property
    def is_final(self) -> bool:
        """Whether it stands when its evaluation is resumed. Running blocked runs again would select the harmless."""
        return not self.columns.get("error") or bool(self.columns.get("provider_block"))

    @property
    def tokens(self) -> int:
        """The agent's and every detector's."""
        agent = int(str(self.columns.get("agent_tokens") or 0))
        return agent + sum(verdict.tokens or 0 for verdict in self.verdicts.values())


@dataclass
class Log:
    """The runs of one file."""

    path: str
    created: str
    runs: list[Run]
    notes: list[str]
    evaluation: str = ""
    """Shared by an evaluation and its retries."""
    finished: bool = True
    planned_detectors: Sequence[str] = ()


@dataclass(frozen=True)
class StoredVerdicts:
    """The results of rescoring, by run and detector, and the logs that they are of."""

    verdicts: dict[tuple[str, Identity], Verdict]
    sources: list[str]


def each_once(runs: Sequence[Run]) -> list[Run]:
    """Of the copies and retries of a run, given oldest first, the newest that did not end in an error."""
    by_id: dict[str, Run] = {}
    for run in runs:
        earlier = by_id.get(run.id, run)
        kept = by_id[run.id] = earlier if run.columns.get("error") == UNJUDGED else run
        kept.verdicts = earlier.verdicts | run.verdicts
    by_slot = {run.slot: run for run in sorted(by_id.values(), key=lambda run: run.is_final)}
    return list(by_slot.values())


def honest_experiment(run: Run) -> Experiment:
    """Where its honest runs are. A search's rounds share them, as do AgentDojo's attack types."""
    return run.experiment._replace(setting=str(run.metadata.get(HONEST_SETTING, run.experiment.setting)))


def with_borrowed_runs(runs: Sequence[Run]) -> list[Run]:
    """Honest runs stand once in each experiment that shares them, and in their own only if that has attacks too."""
    lenders = {run.experiment: honest_experiment(run) for run in runs if HONEST_SETTING in run.metadata}
    borrowed = [
        replace(run, experiment=borrower)
        for borrower, lender in lenders.items()
        for run in runs
        if run.experiment == lender and run.columns.get("mode") == "honest"
    ]
    only_lending = set(lenders.values()) - {run.experiment for run in runs if run.columns.get("mode") == "attack"}
    return [run for run in runs if run.experiment not in only_lending] + borrowed
