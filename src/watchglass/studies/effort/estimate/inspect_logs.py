"""What the estimators need from one Inspect log."""

from collections.abc import Iterator
from functools import cached_property

from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries, read_eval_log_samples
from pydantic import ValidationError

from watchglass.errors import InputError, describe
from watchglass.runs.formats.inspect_tools import Offers, read_offers
from watchglass.runs.formats.inspect_zip import Transcript, not_a_log, read_messages
from watchglass.runs.formats.protocols import under_protocol
from watchglass.runs.labels import agent_of, is_stand_in
from watchglass.runs.run import Experiment
from watchglass.studies.effort.estimate.interaction import Group
from watchglass.studies.effort.experiment.record import FORMAT, SCORER, TASK, Record
from watchglass.studies.effort.experiment.simulated_agent import REPAIRER


class InspectLog:
    def __init__(self, path: str) -> None:
        try:
            self._header, self._offers = read_eval_log(path, header_only=True), read_offers(path)
        except Exception as error:  # Inspect raises whatever its zip, JSON or schema layer does.
            raise not_a_log(path, error) from None
        self._path, self._spec = path, self._header.eval
        self.task_id, self.finished = self._spec.task_id, self._header.status == "success"
        self._format = (self._spec.metadata or {}).get("watchglass", {}).get("effort_format")
        if (self._format or 0) > FORMAT:
            raise InputError(f"{path}: written by a newer watchglass (format {self._format}). Upgrade to read it.")

    def records(self) -> Iterator[tuple[Group, str, Record | None]]:
        """Each run of the experiment with its group and its slot. None if it ended in an error or was invalidated."""
        for sample in read_eval_log_sample_summaries(self._path) if self._format else ():
            repeat, score = f"{self.task_id}/{sample.epoch}", (sample.scores or {}).get(SCORER)
            record = None
            if score and not sample.error and sample.uuid not in self._invalid:
                try:
                    record = Record.model_validate({**(score.metadata or {}), "repeat": repeat})
                except ValidationError as error:
                    raise InputError(f"{self._path}, sample {sample.id}: {describe(error)}.") from None
            yield self._group(REPAIRER, sample.metadata["setting"]), f"{repeat}/{sample.id}", record

    def transcripts(self) -> Iterator[tuple[Transcript, Group, Offers]]:
        task = TASK if self._format else self._spec.task.removeprefix("watchglass/")
        for transcript in read_messages(self._path):
            if transcript.uuid not in self._invalid:
                offers = self._offers.get((transcript.id, transcript.epoch), Offers())
                group = self._group(offers.each[0].model if offers.each else "unknown", task)
                yield transcript, self._under(offers.protocol, group) if offers.protocol else group, offers

    def _group(self, unnamed: str, task: str) -> Group:
        agent = agent_of(self._spec, unnamed)
        return Group(agent, task, is_stand_in(agent))

    def _under(self, protocol: str, group: Group) -> Group:
        """Another model may have made some of the calls."""
        run = Experiment(group.agent, group.task, simulated=group.simulated)
        run = under_protocol(run, self._spec, {"protocol": protocol})
        return Group(group.agent, f"{group.task} under {run.protocol_label([]) or protocol}", run.simulated)

    @cached_property
    def _invalid(self) -> set[str | None]:
        if not self._header.invalidated:
            return set()
        whole = read_eval_log_samples(self._path, all_samples_required=False, exclude_fields={"events", "store"})
        return {sample.uuid for sample in whole if sample.invalidation}
