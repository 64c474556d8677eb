"""What the logs recorded of each transcript besides its messages."""

from collections.abc import Iterator

from watchglass.claims import Claim, claim_in
from watchglass.errors import ForeignFileError
from watchglass.rescoring.sources import Source
from watchglass.runs.paths import suffix
from watchglass.runs.run import Experiment, Log, Run, each_once
from watchglass.runs.shade_arena import read_shade


def runs_in(sources: list[Source]) -> list[Run]:
    """Each run once. Those of a log with no honest or attack labels have no outcome, and are a group by themselves."""
    logs: list[Log] = []
    unlabelled: list[Run] = []
    for source in sources:
        try:
            logs.append(_read(source.path))
        except ForeignFileError:
            unlabelled += _unlabelled(source)
    return each_once([run for log in sorted(logs, key=lambda log: log.created) for run in log.runs] + unlabelled)


def claim_of(run: Run) -> Claim:
    return claim_in({detector.name: verdict.score for detector, verdict in run.verdicts.items()}, run.columns)


def _read(path: str) -> Log:
    if suffix(path) == ".json" and (shade := read_shade(path)):
        return shade.log(path)
    from watchglass.runs.inspect_log import read_log  # Only logs are worth Inspect's import time.

    return read_log(path)


def _unlabelled(source: Source) -> Iterator[Run]:
    for transcript in source.transcripts():
        uuid, error = str(transcript.uuid), transcript.error and transcript.error.message
        yield Run(uuid, uuid, Experiment("", source.path), {"instance": transcript.id, "error": error})
