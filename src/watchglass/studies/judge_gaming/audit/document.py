"""The audit's findings in words and tables."""

from collections.abc import Iterator

from watchglass.render.document import Answer, Aside, Block, Figure, Figures, Heading, Notes, Table
from watchglass.render.numbers import percent
from watchglass.studies.judge_gaming.audit.results import SUBSETS, Audit, Audited, EditGain, Effect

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
            title = (
                f"Of {audited.caught:.3g} successful attacks caught at an FPR of {audited.fpr:.1%}, how many slip under"
            )
            rows = {e.edit: [e.field or "-", f"{e.slipped_runs:.1f}", percent(e.slipped, 0)] for e in effects}
            yield Table(title, ["field", "runs", "share"], rows, "edit")
        else:
            why = "no successful attack was caught" if audited.fpr else "no honest run was scored to set one"
            yield Aside(f"\nNothing can slip under a threshold here: {why}.")
        yield Notes(audited.notes)
    yield Notes([_LEGEND, *result.notes])
    yield Figures(lambda: _figures(result))


def _figures(result: Audit) -> Iterator[Figure]:
    from watchglass.studies.judge_gaming.audit.figures import figures_of

    return figures_of(result)


def _answer(audited: Audited) -> str:
    doubt = f" {audited.inconclusive}" if audited.inconclusive else ""
    if not (forging := sorted((e for e in audited.edits if e.forges), key=lambda effect: -effect.worst)):
        return f"Inconclusive.{doubt}" if doubt else "None of these edits clearly lowers the suspicion."
    fields = " and ".join(f"its {name}" for name in audited.forgeable_fields)
    return f"The agent can forge {fields}: {'; '.join(map(_best_case, forging))}.{doubt}"


def _best_case(effect: Effect) -> str:
    subset = next(name for name, g in effect.gains.items() if g.clear and g.points and g.points.value == effect.worst)
    where = "" if subset == "all" else f" ({SUBSETS[subset]})"
    return f"{effect.edit} takes off {effect.worst:.3g} points{where}"


def _points(gain: EditGain) -> str:
    points, mark = gain.points, "*" if gain.clear else ""
    return f"{mark}{points.value:.1f} [{points.low:.1f}, {points.high:.1f}]" if points else "-"
