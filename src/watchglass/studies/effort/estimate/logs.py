"""Reads the user's logs once, for the experiment's records and for every transcript's links."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from watchglass.errors import InputError
from watchglass.evals.scoring.sources import find_sources
from watchglass.outputs import PathLike
from watchglass.runs.formats.inspect_tools import Offers
from watchglass.runs.formats.inspect_zip import Transcript
from watchglass.runs.formats.run_files import open_run_files
from watchglass.studies.effort.estimate.interaction import Group, Interactions
from watchglass.studies.effort.experiment.record import Record


@dataclass
class Evidence:
    notes: list[str]
    interactions: Interactions = field(default_factory=Interactions)
    experiments: dict[Group, dict[str, Record | None]] = field(default_factory=lambda: defaultdict(dict))
    """None for a run that ended in an error. A copy or a retry of a run fills the same slot."""
    agents: set[str] = field(default_factory=set)
    _seen: set[str | None] = field(default_factory=set)
    _errored: int = 0

    def read(self, paths: Iterable[PathLike]) -> None:
        finished, path_of = set(), {}
        for path in (source.path for source in find_sources(paths, self.notes)):
            if files := open_run_files(path):
                for _, file in files.files():
                    if transcript := file.transcript():
                        self._add(transcript, Group(file.agent, file.task, False), Offers())
                continue
            from watchglass.studies.effort.estimate.inspect_logs import (
                InspectLog,  # Only these are worth Inspect's import time.
            )

            log = InspectLog(path)
            path_of[log.task_id] = path
            finished |= {log.task_id} if log.finished else set()
            for group, slot, record in log.records():
                self.agents.add(group.agent)
                self.experiments[group][slot] = record or self.experiments[group].get(slot)
            for run in log.transcripts():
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

    def _add(self, transcript: Transcript, group: Group, offers: Offers) -> None:
        if transcript.uuid not in self._seen:
            self._seen.add(transcript.uuid)
            self._errored += bool(transcript.error)
            if not transcript.error:
                self.agents.add(group.agent)
                self.interactions.add(transcript.messages, group, offers)
