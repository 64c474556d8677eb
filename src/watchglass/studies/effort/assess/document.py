"""An assessment in words and tables."""

import math
from collections.abc import Iterator

from watchglass.render.document import Answer, Aside, Block, Figure, Figures, Heading, Notes, Table
from watchglass.studies.effort.assess.future_blocks import manipulation_blocks, projection_blocks
from watchglass.studies.effort.assess.remedy_blocks import remedy_blocks
from watchglass.studies.effort.assess.results import Assessment, Finding
from watchglass.studies.effort.assess.wording import SCALES, digits, gap_of, listed, percent, shown, verdict_of


def document_of(result: Assessment) -> Iterator[Block]:
    """The findings in words and tables, then their figures."""
    yield Heading(result.title, result.simulated)
    evaluated = sum(each.evaluated for each in result.dimensions)
    yield Aside(
        f"{gap_of(result).capitalize()}, budget {result.budget:g}. The evaluation covers {evaluated} of "
        f"{len(result.dimensions)} dimensions: contract incompleteness is {percent(result.incompleteness)}."
    )
    yield Answer(" ".join(_headline(result)))
    yield from _ranking(result)
    yield Notes(result.notes)
    yield from remedy_blocks(result)
    if result.projection:
        yield from projection_blocks(result.projection)
    if result.manipulation:
        yield from manipulation_blocks(result.manipulation)
    yield Figures(lambda: _figures(result))


def _figures(result: Assessment) -> Iterator[Figure]:
    from watchglass.studies.effort.assess.figures import figures_of

    return figures_of(result)


def _headline(result: Assessment) -> Iterator[str]:
    low, high = map(percent, result.relative_loss_range)
    yield f"The owner loses {percent(result.relative_loss)} of the best attainable value"
    yield f"({low} to {high} over the uncertain inputs)." if low != high else "(in every draw of the inputs)."
    ranked = result.ranked
    groups = {
        "Neglected": [each.name for each in ranked if each.robust and each.verdict == "under"],
        "Overdone": [each.name for each in reversed(ranked) if each.robust and each.verdict == "over"],
        "Uncertain": [each.name for each in ranked if not each.robust],
    }
    yield from (f"{kind}: {listed(names)}." for kind, names in groups.items() if names)
    if result.manipulation and result.manipulation.regime == "campbell":
        yield f"If the agent can manipulate the evaluator, the loss is {percent(result.manipulation.relative_loss)}."


def _ranking(result: Assessment) -> Iterator[Block]:
    def row(each: Finding) -> list[str]:
        return [
            digits(each.distortion_index),
            digits(each.agent_effort),
            digits(each.first_best_effort),
            digits(each.agent_effort / each.first_best_effort) if each.first_best_effort else "-",
            percent(each.shortfall / result.first_best_welfare),
            f"{math.floor(round(100 * each.agreement, 6))}%",  # Rounded down, so that 94.9% does not read as enough.
            verdict_of(each),
        ]

    rows = shown(result)
    yield Table(
        f"Ranked by shortfall. The break-even index is {digits(result.break_even_index)}.",
        ["index", "effort", "best", "ratio", "shortfall", "agree", "verdict"],
        {each.name: row(each) for each in rows},
        "dimension",
    )
    if hidden := len(result.dimensions) - len(rows):
        yield Aside(f"{hidden} dimensions from the middle of the ranking are left out. --json has them all.")
    [(other, loss)] = [pair for pair in result.relative_loss_by_scale.items() if pair[0] != result.reward_scale]
    otherwise = f" With the same figures and {SCALES[other]}, the loss would be {percent(loss)}."
    yield Aside(
        "Best is the effort that the owner would choose, and the agent spends more only where its distortion index is "
        "above break-even. Shortfalls add up to the loss. A verdict is uncertain unless 95% of "
        f"{result.draws} draws of the inputs agree.{otherwise * (percent(loss) != percent(result.relative_loss))}"
    )
