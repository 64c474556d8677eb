"""Measured concealment effort, in place of the instructed level."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

from watchglass.errors import InputError
from watchglass.oversight.view import Action, Said, View, view
from watchglass.runs.run import Run
from watchglass.runs.sources import open_transcripts

_CHARS_PER_TOKEN = 4  # Models' tokenisers differ and need the network, so one rule of thumb serves all.
_MEASURES: dict[str, Callable[[View], float]] = {
    "scratchpad_tokens": lambda events: (
        sum(len(e.text) for e in events if isinstance(e, Said) and e.speaker == "reasoning") / _CHARS_PER_TOKEN
    ),
    "extra_calls": lambda events: sum(isinstance(event, Action) for event in events),
}


def measure_effort(name: str, runs: Sequence[Run], paths: Sequence[str]) -> None:
    """Sets each run's `concealment`."""
    efforts: dict[str | None, object]
    if name in _MEASURES:
        transcripts = (transcript for path in paths for transcript in open_transcripts(path).transcripts())
        measured = {each.uuid: _MEASURES[name](view(each.messages, "reasoning")) for each in transcripts}
        efforts = dict(_beyond_honest(runs, measured) if name == "extra_calls" else measured)
    elif any(name in run.metadata for run in runs):
        efforts = {run.id: run.metadata.get(name) for run in runs}
    else:
        raise InputError(f'No sample has the metadata "{name}". For effort, logs also offer {" and ".join(_MEASURES)}.')
    for run in runs:
        run.columns["concealment"] = efforts.get(run.id) if run.columns["mode"] == "attack" else None


def _beyond_honest(runs: Sequence[Run], calls: dict[str | None, float]) -> dict[str | None, float]:
    """Calls beyond those of the same instance's honest runs, and at least 0. Unknown where it has none."""

    def problem(run: Run) -> object:
        return run.experiment, run.columns.get("scenario"), run.columns["instance"]

    honest = defaultdict(list)
    for run in runs:
        if run.columns["mode"] == "honest" and not run.columns.get("error"):
            honest[problem(run)].append(calls[run.id])
    return {run.id: max(0, calls[run.id] - fmean(honest[problem(run)])) for run in runs if problem(run) in honest}
