"""An assessment in words and tables."""

import math
from collections.abc import Iterator

from watchglass.render.document import Answer, Aside, Block, Figure, Figures, Heading, Notes, Table
from watchglass.render.numbers import plural, share
from watchglass.studies.effort.assess.labels import SCALES, digits, first_few, gap_label, ranking_ends, verdict_label
from watchglass.studies.effort.assess.results import (
    Assessment,
    CoveragePath,
    DimensionRow,
    Interaction,
    ManipulationResult,
    NextChecks,
)
from watchglass.studies.effort.model.equilibrium import NO_LOSS

_MOST_CHECKS = 10


def document_of(result: Assessment) -> Iterator[Block]:
    """The findings in words and tables, then their figures."""
    yield Heading(result.title, result.simulated)
    evaluated = sum(each.evaluated for each in result.dimensions)
    yield Aside(
        f"{gap_label(result).capitalize()}, budget {result.budget:g}. The evaluation covers {evaluated} of "
        f"{len(result.dimensions)} dimensions: contract incompleteness is {share(result.incompleteness)}."
    )
    yield Answer(" ".join(_headline(result)))
    yield from _ranking(result)
    yield Notes(result.notes)
    yield from _remedy_blocks(result)
    if result.projection:
        yield from _projection_blocks(result.projection)
    if result.manipulation:
        yield from _manipulation_blocks(result.manipulation)
    yield Figures(lambda: _figures(result))


def _figures(result: Assessment) -> Iterator[Figure]:
    from watchglass.studies.effort.assess.figures import figures_of

    return figures_of(result)


def _headline(result: Assessment) -> Iterator[str]:
    low, high = map(share, result.relative_loss_range)
    yield f"The owner loses {share(result.relative_loss)} of the best attainable value"
    yield f"({low} to {high} over the uncertain inputs)." if low != high else "(in every draw of the inputs)."
    ranked = result.ranked
    groups = {
        "Neglected": [each.name for each in ranked if each.robust and each.verdict == "under"],
        "Overdone": [each.name for each in reversed(ranked) if each.robust and each.verdict == "over"],
        "Uncertain": [each.name for each in ranked if not each.robust],
    }
    yield from (f"{kind}: {first_few(names)}." for kind, names in groups.items() if names)
    if result.manipulation and result.manipulation.regime == "campbell":
        yield f"If the agent can manipulate the evaluator, the loss is {share(result.manipulation.relative_loss)}."


def _ranking(result: Assessment) -> Iterator[Block]:
    def row(each: DimensionRow) -> list[str]:
        return [
            digits(each.distortion_index),
            digits(each.agent_effort),
            digits(each.first_best_effort),
            digits(each.agent_effort / each.first_best_effort) if each.first_best_effort else "-",
            share(each.shortfall / result.first_best_welfare),
            f"{math.floor(round(100 * each.agreement, 6))}%",  # Rounded down, so that 94.9% does not read as enough.
            verdict_label(each),
        ]

    rows = ranking_ends(result)
    yield Table(
        f"Ranked by shortfall. The break-even index is {digits(result.break_even_index)}.",
        ["index", "effort", "best", "ratio", "shortfall", "agree", "verdict"],
        {each.name: row(each) for each in rows},
        "dimension",
    )
    if hidden := len(result.dimensions) - len(rows):
        yield Aside(f"{hidden} dimensions from the middle of the ranking are left out. --json has them all.")
    [(other, loss)] = [pair for pair in result.relative_loss_by_scale.items() if pair[0] != result.reward_scale]
    text = (
        "Best is the effort that the owner would choose, and the agent spends more only where its distortion index is "
        "above break-even. Shortfalls add up to the loss. A verdict is uncertain unless 95% of "
        f"{result.draws} draws of the inputs agree."
    )
    if share(loss) != share(result.relative_loss):
        text += f" With the same figures and {SCALES[other]}, the loss would be {share(loss)}."
    yield Aside(text)


def _remedy_blocks(result: Assessment) -> Iterator[Block]:
    checks, weights = result.next_checks, result.reweighting
    text = _advice(result, checks) if checks else "There is no check left to add."
    if weights and weights.relative_loss < result.relative_loss - NO_LOSS:
        shares = first_few([f"{digits(weight)} for {name}" for name, weight in weights.reward_weights.items()])
        text += (
            " With no new check, dividing the present rewards in proportion to the true weights "
            f"({shares}) would leave {share(weights.relative_loss)}."
        )
    yield from (Heading("What to change"), Answer(text))
    if checks:
        yield _each_alone(result, checks)
    if result.interaction:
        yield from _interaction(result, result.interaction)


def _each_alone(result: Assessment, checks: NextChecks) -> Table:
    rows = {
        each.name: [
            digits(each.cost),
            digits(each.reward_weight),
            share(each.relative_loss),
            "raises it" if each.relative_loss > result.relative_loss + NO_LOSS else "",
        ]
        for each in checks.alone[:_MOST_CHECKS]
    }
    part = f" (the best {len(rows)} of {len(checks.alone)} tried)" if len(rows) < checks.candidates else ""
    return Table(f"Each check alone{part}", ["cost", "reward weight", "loss after", ""], rows, "check")


def _advice(result: Assessment, checks: NextChecks) -> str:
    budget = checks.evaluation_budget
    within = "" if budget is None else f" within the evaluation budget of {budget:g}"
    caveat = " The search was heuristic, so a better choice may exist." if checks.method == "heuristic" else ""
    if not checks.add and not any(each.evaluated for each in result.dimensions):
        return (
            "Nothing is evaluated, so the model cannot show what a first check would gain. "
            "The table shows only how much each would distort."
        )
    if not checks.add:
        return f"No {'single check' if budget is None else 'set of checks'}{within} lowers the loss.{caveat}"
    return (
        f"Add {'a check' if len(checks.add) == 1 else 'checks'} for {first_few(checks.add)}, at a cost of "
        f"{checks.cost:g}{within}. The loss falls from {share(result.relative_loss)} to "
        f"{share(checks.relative_loss)}.{caveat}"
    )


def _interaction(result: Assessment, effect: Interaction) -> Iterator[Block]:
    more = f"with {len(effect.add)} more checks" if len(effect.add) > 1 else f"with a check for {effect.add[0]}"
    yield Table(
        f"Loss by coverage and alignment gap ({SCALES[result.reward_scale]})",
        [f"gap {result.alignment_gap:g}", f"gap {effect.low_gap:g}"],
        {
            "present checks": [share(effect.loss_now), share(effect.loss_at_low_gap)],
            more: [share(effect.loss_with_checks), share(effect.loss_with_both)],
        },
        "coverage",
    )
    together = f"{digits(100 * abs(effect.value))} percentage points {'less' if effect.value > 0 else 'more'} than"
    yield Aside(
        f"Here more coverage and a smaller gap are {effect.relation}: together they gain "
        f"{together if effect.value else 'the same as'} the sum of what each gains alone."
    )


def _projection_blocks(coverage: CoveragePath) -> Iterator[Block]:
    last, target = coverage.last_tools_within_target, share(coverage.incompleteness_target)
    if last is None:
        text = f"However many tools are added, incompleteness ends up within the target of {target}."
    elif last == 0:
        text = f"Incompleteness is above the target of {target} at every number of tools."
    else:
        text = f"Past {plural(last, 'tool')}, incompleteness stays above the target of {target}."
    if now := coverage.now:
        text += f" With the present {now.tools} it is {share(now.incompleteness)}."
    yield Heading("Coverage as tools are added")
    yield Answer(text)
    rows = {
        str(each.tools): [
            f"{round(each.dimensions, 1):.12g}",
            f"{round(each.checks, 1):.12g}",
            share(each.incompleteness),
        ]
        for each in coverage.path
    }
    yield Table("", ["dimensions", "checks", "incompleteness"], rows, "tools")
    yield Aside(
        f"This assumes that {share(coverage.interaction_share)} of tool pairs interact, however many tools there are. "
        "If each tool has only so many partners, coverage need not vanish. Nor need the loss rise as coverage falls."
    )


def _manipulation_blocks(result: ManipulationResult) -> Iterator[Block]:
    yield Heading("Scenario: manipulating the evaluator")
    yield Answer(" ".join(_threshold(result)))
    yield Aside(
        "This supposes that manipulation multiplies scores. A fixed payout for fooling a check can give a window of "
        "budgets instead of a threshold. The sections above assume no manipulation."
    )


def _threshold(result: ManipulationResult) -> Iterator[str]:
    if result.threshold_budget is None:
        yield "Inflating its scores would gain the agent nothing, at any budget."
        return
    yield (
        f"Manipulation starts at a budget of B* = {digits(result.threshold_budget)}, and the present budget is "
        f"{digits(result.budget_over_threshold)} times that."
    )
    if result.regime == "goodhart":
        yield "The agent games the evaluation but leaves it intact (the Goodhart regime)."
    else:
        yield (
            f"The agent spends {share(result.now.manipulation / result.now.budget)} of it on the evaluator (the "
            f"Campbell regime). The checks are then worth {digits(result.effective_checks)} intact ones, and the loss "
            f"is {share(result.relative_loss)}."
        )
    if trap := result.trap:
        back = f"recovers at {digits(trap.recovery_budget)}" if math.isfinite(trap.recovery_budget) else "stays lower"
        fall = share(1 - trap.trough_welfare / trap.peak_welfare)
        yield (
            f"There is a capability trap: the owner's value falls by {fall} "
            f"between budgets of {digits(trap.peak_budget)} and {digits(trap.trough_budget)}, and {back}."
        )
    else:
        yield "No capability trap was found: the owner's value does not fall as the budget grows."
