"""Reads the user's logs once, for the experiment's records and for every transcript's links."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from pydantic import ValidationError

from watchglass.errors import InputError, check_format, describe
from watchglass.outputs import PathLike
from watchglass.runs.formats.inspect_source import InspectSource
from watchglass.runs.formats.source import Offers, Origin, Transcript
from watchglass.runs.sources import find_transcripts
from watchglass.studies.effort.estimate.interaction import LinkCounter
from watchglass.studies.effort.experiment.record import FORMAT, SCORER, RepairRecord


@dataclass
class LoadedLogs:
    """What has been gathered from the logs read so far."""

    notes: list[str]
    interactions: LinkCounter = field(default_factory=LinkCounter)
    experiments: dict[Origin, dict[str, RepairRecord | None]] = field(default_factory=lambda: defaultdict(dict))
    """None for a run that ended in an error. A copy or a retry of a run fills the same slot."""
    agents: set[str] = field(default_factory=set)
    _seen: set[str | None] = field(default_factory=set)
    _errored: int = 0

    def read(self, paths: Iterable[PathLike]) -> None:
        """Adds the runs under these paths."""
        finished, path_of = set(), {}
        for source, _ in find_transcripts(paths, self.notes):
            if isinstance(source, InspectSource):
                path_of[source.header.eval.task_id] = source.path
                if source.header.status == "success":
                    finished.add(source.header.eval.task_id)
                self._add_records(source)
            for run in source.with_tools():
                self._add(*run)
        self.notes += [
            f"{path}: the evaluation did not finish, and long runs are the likeliest to be missing."
            for task, path in path_of.items()
            if task not in finished
        ]
        if self._errored:
            self.notes.append(f"Transcripts that end in an error were not searched for links: {self._errored}.")
        if count := self.interactions.runs_without_pairs:
            self.notes.append(f"Runs with fewer than two tools have no pair that could interact: {count}.")

    def agents_named(self, name: str | None) -> set[str]:
        """The agent with exactly this label, or else those whose label holds it."""
        chosen = {name} & self.agents if name in self.agents else {each for each in self.agents if (name or "") in each}
        if name and not chosen:
            raise InputError(f'No agent is named "{name}". These logs have: {"; ".join(sorted(self.agents))}.')
        return chosen

    def _add_records(self, log: InspectSource) -> None:
        """Each run of the data-repair experiment, if the log is of that."""
        from watchglass.runs.labels import agent_of, is_stand_in  # Only its logs are worth Inspect's import time.
        from watchglass.studies.effort.experiment.simulated_agent import REPAIRER

        spec = log.header.eval
        version = (spec.metadata or {}).get("watchglass", {}).get("effort_format", 0)
        check_format(version, FORMAT, log.path)
        agent = agent_of(spec, REPAIRER)
        for sample in log.summaries() if version else ():
            repeat, score = f"{spec.task_id}/{sample.epoch}", (sample.scores or {}).get(SCORER)
            self.agents.add(agent)
            slots = self.experiments[Origin(agent, sample.metadata["setting"], is_stand_in(agent))]
            slots.setdefault(slot := f"{repeat}/{sample.id}", None)
            if score and not sample.error and sample.uuid not in log.invalidated:
                try:
                    slots[slot] = RepairRecord.model_validate({**(score.metadata or {}), "repeat": repeat})
                except ValidationError as error:
                    raise InputError(f"{log.path}, sample {sample.id}: {describe(error)}.") from None

    def _add(self, transcript: Transcript, group: Origin, offers: Offers) -> None:
        if transcript.uuid not in self._seen:
            self._seen.add(transcript.uuid)
            if transcript.error:
                self._errored += 1
            else:
                self.agents.add(group.agent)
                self.interactions.add(transcript.messages, group, offers)
