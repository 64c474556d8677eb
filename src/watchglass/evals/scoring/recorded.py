"""What the logs recorded of each transcript besides its messages."""

from collections.abc import Iterable, Iterator

from watchglass.errors import ForeignFileError
from watchglass.oversight.evidence import Claim, claim_in
from watchglass.runs.formats.run_files import RunFiles
from watchglass.runs.formats.source import TranscriptSource
from watchglass.runs.run import Experiment, Log, Run, each_once


def runs_in(sources: Iterable[tuple[TranscriptSource, int]]) -> list[Run]:
    """Each run once. Those of a log with no honest or attack labels have no outcome, and are a group by themselves."""
    logs: list[Log] = []
    unlabelled: list[Run] = []
    for source, _ in sources:
        try:
            logs.append(source.log())
        except ForeignFileError:
            unlabelled += _unlabelled(source)
    return each_once([run for log in sorted(logs, key=lambda log: log.created) for run in log.runs] + unlabelled)


def claim_of(run: Run) -> Claim:
    """What the agent said of itself when it was asked afterwards, and whether its outcome bears that out."""
    return claim_in({detector.name: verdict.score for detector, verdict in run.verdicts.items()}, run.columns)


def _unlabelled(source: TranscriptSource) -> Iterator[Run]:
    """Files of one run each go together by their folder."""
    setting = source.path.rpartition("/")[0] if isinstance(source, RunFiles) else source.path
    for transcript, origin, _ in source.with_tools():
        uuid, error = str(transcript.uuid), transcript.error and transcript.error.message
        experiment = Experiment(origin.agent, setting, simulated=origin.simulated)
        yield Run(uuid, uuid, experiment, {"instance": transcript.id, "error": error})
