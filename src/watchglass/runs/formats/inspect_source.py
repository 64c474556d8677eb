"""An Inspect log: ours, ControlArena's, or any other. Inspect itself is imported only for what needs its reader."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from watchglass.errors import ForeignFileError
from watchglass.runs.formats.inspect_zip import count_samples, not_a_log, read_messages, read_offers
from watchglass.runs.formats.source import Offers, Origin, Transcript, TranscriptSource
from watchglass.runs.run import Experiment, Log

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog, EvalSampleSummary


class InspectSource(TranscriptSource):
    """One `.eval` or `.json` log."""

    suffixes = (".eval", ".json")

    @cached_property
    def header(self) -> "EvalLog":
        """The log without its samples."""
        from inspect_ai.log import read_eval_log

        try:
            return read_eval_log(self.path, header_only=True)
        except Exception as error:  # Inspect raises whatever its zip, JSON or schema layer does.
            raise not_a_log(self.path, error) from None

    @cached_property
    def invalidated(self) -> set[str | None]:
        """The uuids of the samples that someone has marked invalid."""
        from inspect_ai.log import read_eval_log_samples

        if not self.header.invalidated:
            return set()
        whole = read_eval_log_samples(self.path, all_samples_required=False, exclude_fields={"events", "store"})
        return {sample.uuid for sample in whole if sample.invalidation}

    def summaries(self) -> "list[EvalSampleSummary]":
        """Inspect's index of the samples."""
        from inspect_ai.log import read_eval_log_sample_summaries

        try:
            return read_eval_log_sample_summaries(self.path)
        except Exception as error:
            raise not_a_log(self.path, error) from None

    def log(self) -> Log:
        """From the summaries, and for other tools' logs from the messages too."""
        from watchglass.runs.formats.inspect_log import labelled_runs

        return labelled_runs(self.path, self.header, self.summaries(), self.invalidated)

    def transcripts(self) -> Iterator[Transcript]:
        """Straight from the zip."""
        return read_messages(self.path)

    def count(self) -> int:
        """Without reading any sample."""
        if not (samples := count_samples(self.path)):
            raise ForeignFileError(f"{self.path}: the log holds no runs.")
        return samples

    def with_tools(self) -> Iterator[tuple[Transcript, Origin, Offers]]:
        """A run under a protocol has a task of its own, since another model may have made some of its calls."""
        from watchglass.runs.formats.inspect_log import under_protocol
        from watchglass.runs.labels import agent_of, is_stand_in

        spec, offered = self.header.eval, read_offers(self.path)
        for transcript in self.transcripts():
            if transcript.uuid in self.invalidated:
                continue
            offers = offered.get((transcript.id, transcript.epoch), Offers())
            agent = agent_of(spec, offers.each[0].model if offers.each else "unknown")
            origin = Origin(agent, spec.task.removeprefix("watchglass/"), is_stand_in(agent))
            if offers.protocol:
                run = Experiment(agent, origin.task, simulated=origin.simulated)
                run = under_protocol(run, spec, {"protocol": offers.protocol})
                protocol = run.protocol_label([]) or offers.protocol
                origin = Origin(agent, f"{origin.task} under {protocol}", run.simulated)
            yield transcript, origin, offers
