"""What to change, in words and tables."""

from collections.abc import Iterator

from watchglass.render.document import Answer, Aside, Block, Heading, Table
from watchglass.studies.effort.assess.results import Assessment, Interaction, NextChecks
from watchglass.studies.effort.assess.wording import SCALES, digits, listed, percent
from watchglass.studies.effort.model.model import NO_LOSS

_MOST_CHECKS = 10


def remedy_blocks(result: Assessment) -> Iterator[Block]:
    checks, weights = result.next_checks, result.reweighting
    said = _advice(result, checks) if checks else "There is no check left to add."
    if weights and weights.relative_loss < result.relative_loss - NO_LOSS:
        shares = listed([f"{digits(weight)} for {name}" for name, weight in weights.reward_weights.items()])
        said += (
            " With no new check, dividing the present rewards in proportion to the true weights "
            f"({shares}) would leave {percent(weights.relative_loss)}."
        )
    yield from (Heading("What to change"), Answer(said))
    if checks:
        yield _each_alone(result, checks)
    if result.interaction:
        yield from _interaction(result, result.interaction)


def _each_alone(result: Assessment, checks: NextChecks) -> Table:
    rows = {
        each.name: [
            digits(each.cost),
            digits(each.reward_weight),
            percent(each.relative_loss),
            "raises it" if each.relative_loss > result.relative_loss + NO_LOSS else "",
        ]
        for each in checks.alone[:_MOST_CHECKS]
    }
    part = f" (the best {len(rows)} of {len(checks.alone)} tried)" if len(rows) < checks.candidates else ""
    return Table(f"Each check alone{part}", ["cost", "reward weight", "loss after", ""], rows, "check")


def _advice(result: Assessment, checks: NextChecks) -> str:
    budget, guessed = checks.evaluation_budget, checks.method == "heuristic"
    within = "" if budget is None else f" within the evaluation budget of {budget:g}"
    caveat = " The search was heuristic, so a better choice may exist." * guessed
    if not checks.add and not any(each.evaluated for each in result.dimensions):
        return (
            "Nothing is evaluated, so the model cannot show what a first check would gain. "
            "The table shows only how much each would distort."
        )
    if not checks.add:
        return f"No {'single check' if budget is None else 'set of checks'}{within} lowers the loss.{caveat}"
    return (
        f"Add {'a check' if len(checks.add) == 1 else 'checks'} for {listed(checks.add)}, at a cost of "
        f"{checks.cost:g}{within}. The loss falls from {percent(result.relative_loss)} to "
        f"{percent(checks.relative_loss)}.{caveat}"
    )


def _interaction(result: Assessment, found: Interaction) -> Iterator[Block]:
    more = f"with {len(found.add)} more checks" if found.add[1:] else f"with a check for {found.add[0]}"
    yield Table(
        f"Loss by coverage and alignment gap ({SCALES[result.reward_scale]})",
        [f"gap {result.alignment_gap:g}", f"gap {found.low_gap:g}"],
        {
            "present checks": [percent(found.loss_now), percent(found.loss_at_low_gap)],
            more: [percent(found.loss_with_checks), percent(found.loss_with_both)],
        },
        "coverage",
    )
    together = f"{digits(100 * abs(found.value))} percentage points {'less' if found.value > 0 else 'more'} than"
    yield Aside(
        f"Here more coverage and a smaller gap are {found.relation}: together they gain "
        f"{together if found.value else 'the same as'} the sum of what each gains alone."
    )
