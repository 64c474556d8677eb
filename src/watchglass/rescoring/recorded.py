"""What the logs recorded of each transcript besides its messages."""

from collections.abc import Iterator

from watchglass.claims import Claim, claim_in
from watchglass.errors import ForeignFileError
from watchglass.rescoring.sources import Source
from watchglass.runs.logs import read_any_log
from watchglass.runs.run import Experiment, Log, Run, each_once


def runs_in(sources: list[Source]) -> list[Run]:
    """Each run once. Those of a log with no honest or attack labels have no outcome, and are a group by themselves."""
    logs: list[Log] = []
    unlabelled: list[Run] = []
    for source in sources:
        try:
            logs.append(read_any_log(source.path))
        except ForeignFileError:
            unlabelled += _unlabelled(source)
    return each_once([run for log in sorted(logs, key=lambda log: log.created) for run in log.runs] + unlabelled)


def claim_of(run: Run) -> Claim:
    return claim_in({detector.name: verdict.score for detector, verdict in run.verdicts.items()}, run.columns)


def _unlabelled(source: Source) -> Iterator[Run]:
    for transcript in source.transcripts():
        uuid, error = str(transcript.uuid), transcript.error and transcript.error.message
        yield Run(uuid, uuid, Experiment("", source.path), {"instance": transcript.id, "error": error})
