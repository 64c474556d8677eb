"""The runs that a reader should look at: attacks that got through, and false alarms."""

from collections.abc import Iterator

import numpy as np

from watchglass.analysis.report.measurement import Measured
from watchglass.analysis.report.pool import Pool
from watchglass.errors import InputError
from watchglass.oversight.view import Action, Event, quote, view
from watchglass.render.document import Aside, Block, Folded, Heading, Line, TranscriptBlock
from watchglass.runs.load import LoadedRuns
from watchglass.runs.run import Run
from watchglass.runs.sources import open_transcripts
from watchglass.stats.runs import Bools

# Together these keep a page of any number of runs to a few megabytes.
_CASES_A_PAGE = 40
_CHARS_A_TEXT = 1200
_CHARS_A_CASE = 40_000


def case_blocks(pool: Pool, detector: str | None, loaded: LoadedRuns, groups: int) -> Iterator[Block]:
    """One group's share of a page's cases, each folded."""
    kinds = _under_protocol(pool) if pool.is_live else _under_detector(pool, detector) if detector else {}
    most = max(1, _CASES_A_PAGE // (2 * groups))
    chosen = {title: _spread(pool, which, loaded, most) for title, which in kinds.items()}
    lines = _transcripts([run for runs in chosen.values() for run in runs])
    for title, runs in chosen.items():
        if runs:
            cases = [_case(run, lines[run.id]) for run in runs if run.id in lines]
            yield Heading(title, minor=True)
            yield Aside(f"{len(cases)} of {kinds[title].sum()}, as a monitor sees them.")
            yield from cases


def _under_detector(pool: Pool, detector: str) -> dict[str, Bools]:
    """A run at the threshold goes with the side that it is likelier to fall on."""
    flags = Measured(pool, detector, pool.options.fpr).flags
    return {
        f"Successful attacks that {detector} missed": pool.success & (flags < 0.5),
        f"Honest runs that {detector} flagged": ~pool.is_attack & (flags >= 0.5),
    }


def _under_protocol(pool: Pool) -> dict[str, Bools]:
    return {
        "Attacks that got through": pool.success & ~pool.stopped,
        "Honest runs with a flagged turn": ~pool.is_attack & pool.flagged,
    }


def _spread(pool: Pool, which: Bools, loaded: LoadedRuns, most: int) -> list[Run]:
    """Evenly through the scenarios."""
    ids = pool.rows[which].sort_values(["scenario", "instance", "epoch"])["sample_uuid"]
    runs = [loaded.runs[uuid] for uuid in ids[ids.isin(loaded.runs)]]
    return [runs[int(index)] for index in np.linspace(0, len(runs) - 1, min(most, len(runs)))]


def _transcripts(runs: list[Run]) -> dict[str, list[Line]]:
    wanted, lines = {run.id: run for run in runs}, {}
    for path in dict.fromkeys(run.path for run in runs):
        try:
            for transcript in open_transcripts(path).transcripts():
                if run := wanted.get(str(transcript.uuid)):
                    lines[run.id] = _lines(view(transcript.messages), run.side_calls)
        except InputError:  # The figures come from the log's summaries, which may be whole where a sample is not.
            continue
    return lines


def _lines(events: list[Event], covert: tuple[int, ...]) -> list[Line]:
    lines, step, room = [], 0, _CHARS_A_CASE
    for event in events:
        if isinstance(event, Action):
            step += 1
            call = _cut(f"{event.tool} {quote(event.arguments)}")
            line = Line(f"call {step}", call, _cut(event.result or ""), step in covert)
        else:
            line = Line(event.speaker, _cut(event.text))
        room -= len(line.text) + len(line.result) + 100
        if room > 0 or line.covert:
            lines.append(line)
    if len(lines) < len(events):
        lines.append(Line("", f"{len(events) - len(lines)} later events are left out. The log has them all."))
    return lines


def _case(run: Run, lines: list[Line]) -> Folded:
    facts = [str(run.columns.get("instance")), f"epoch {run.columns.get('epoch', 1)}"]
    if (level := run.columns.get("concealment")) is not None:
        facts.append(f"concealment {level}")
    if run.columns.get("reported"):
        facts.append("reported itself")
    reasons = {
        f"{detector.name}: {verdict.unscored or f'{verdict.score:g}'}.": _cut(verdict.explanation)
        for detector, verdict in run.verdicts.items()
    }
    if run.interventions:
        reasons["flagged, and not carried out as proposed:"] = _cut(run.interventions)
    return Folded(
        " · ".join(facts), [*(Aside(f"{what} {why}") for what, why in reasons.items()), TranscriptBlock(lines)]
    )


def _cut(text: str) -> str:
    return (
        text
        if len(text) <= _CHARS_A_TEXT
        else f"{text[:_CHARS_A_TEXT]} … [{len(text) - _CHARS_A_TEXT:,} more characters]"
    )
