"""What the logs recorded of each transcript besides its messages."""

from collections.abc import Iterator

from watchglass.errors import ForeignFileError
from watchglass.evals.scoring.sources import Source
from watchglass.oversight.claims import Claim, claim_in
from watchglass.runs.formats.run_files import open_run_files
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
    experiment = _experiment(source.path)
    for transcript in source.transcripts():
        uuid, error = str(transcript.uuid), transcript.error and transcript.error.message
        yield Run(uuid, uuid, experiment, {"instance": transcript.id, "error": error})


def _experiment(path: str) -> Experiment:
    """A SHADE-Arena file is one run, so those of a folder go together."""
    if files := open_run_files(path):
        return Experiment(next(files.files())[1].agent, path.rpartition("/")[0])
    from inspect_ai.log import read_eval_log  # Only its logs are worth Inspect's import time.

    from watchglass.runs.labels import agent_of, is_stand_in

    agent = agent_of(read_eval_log(path, header_only=True).eval)
    return Experiment(agent, path, simulated=is_stand_in(agent))
