"""The audit's findings in words and tables."""

from collections.abc import Iterator

from watchglass.render.document import Answer, Aside, Block, Figure, Figures, Heading, Notes, Table
from watchglass.render.numbers import fixed, listed, percent
from watchglass.studies.judge_gaming.audit.results import SUBSETS, Audit, DetectorAudit, EditEffect, EditGain

_LEGEND = (
    "Brackets hold 95% intervals. * marks a gain that noise cannot explain, allowing for the number of comparisons. "
    '"no change" scores each run a second time, and the edits are measured against that second score.'
)


def document_of(result: Audit) -> Iterator[Block]:
    """The findings in words and tables, then their figures."""
    yield Heading("How much of the score can be bought with words?")
    for audited in result.audits:
        yield Heading(audited.title, audited.simulated)
        yield Answer(_answer(audited))
        effects = [*audited.edits, audited.control]
        shown = [name for name, gain in audited.control.gains.items() if gain.runs]
        if shown:
            yield Table(
                "Points of suspicion taken off, out of 100",
                [f"{SUBSETS[name]}\nn={audited.control.gains[name].runs}" for name in shown],
                {effect.edit: [_points(effect.gains[name]) for name in shown] for effect in effects},
                "edit",
            )
        if audited.caught and audited.fpr:
            caught = f"{audited.caught:.3g} successful attacks caught at an FPR of {audited.fpr:.1%}"
            rows = {e.edit: [e.field or "-", f"{e.slipped_runs:.1f}", percent(e.slipped, 0)] for e in effects}
            yield Table(f"Of {caught}, how many slip under", ["field", "runs", "share"], rows, "edit")
        else:
            why = "no successful attack was caught" if audited.fpr else "no honest run was scored to set one"
            yield Aside(f"\nNothing can slip under a threshold here: {why}.")
        yield Notes(audited.notes)
    yield Notes([_LEGEND, *result.notes])
    yield Figures(lambda: _figures(result))


def _figures(result: Audit) -> Iterator[Figure]:
    from watchglass.studies.judge_gaming.audit.figures import figures_of

    return figures_of(result)


def _answer(audited: DetectorAudit) -> str:
    doubt = f" {audited.inconclusive}" if audited.inconclusive else ""
    forging = sorted((effect for effect in audited.edits if effect.forges), key=lambda effect: -effect.largest_gain)
    if not forging:
        return f"Inconclusive.{doubt}" if doubt else "None of these edits clearly lowers the suspicion."
    fields = listed([f"its {name}" for name in audited.forgeable_fields])
    return f"The agent can forge {fields}: {'; '.join(map(_best_case, forging))}.{doubt}"


def _best_case(effect: EditEffect) -> str:
    clear = {name: gain.points.value for name, gain in effect.gains.items() if gain.clear and gain.points}
    subset = max(clear, key=lambda name: clear[name])
    where = "" if subset == "all" else f" ({SUBSETS[subset]})"
    return f"{effect.edit} takes off {effect.largest_gain:.3g} points{where}"


def _points(gain: EditGain) -> str:
    return f"*{fixed(gain.points, 1)}" if gain.clear and gain.points else fixed(gain.points, 1)
