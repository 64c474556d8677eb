"""Coverage as tools are added, and manipulation of the evaluator, in words and tables."""

import math
from collections.abc import Iterator

from watchglass.render.document import Answer, Aside, Block, Heading, Table
from watchglass.studies.effort.assess.results import Outlook, Scenario
from watchglass.studies.effort.assess.wording import digits, percent


def projection_blocks(outlook: Outlook) -> Iterator[Block]:
    last, target = outlook.last_tools_within_target, percent(outlook.incompleteness_target)
    said = {
        None: f"However many tools are added, incompleteness ends up within the target of {target}.",
        0: f"Incompleteness is above the target of {target} at every number of tools.",
    }.get(last, f"Past {last} tool{'s' * (last != 1)}, incompleteness stays above the target of {target}.")
    if now := outlook.now:
        said += f" With the present {now.tools} it is {percent(now.incompleteness)}."
    yield Heading("Coverage as tools are added")
    yield Answer(said)
    rows = {
        str(each.tools): [
            f"{round(each.dimensions, 1):.12g}",
            f"{round(each.checks, 1):.12g}",
            percent(each.incompleteness),
        ]
        for each in outlook.path
    }
    yield Table("", ["dimensions", "checks", "incompleteness"], rows, "tools")
    yield Aside(
        f"This assumes that {percent(outlook.interaction_share)} of tool pairs interact, however many tools there are. "
        "If each tool has only so many partners, coverage need not vanish. Nor need the loss rise as coverage falls."
    )


def manipulation_blocks(found: Scenario) -> Iterator[Block]:
    yield Heading("Scenario: manipulating the evaluator")
    yield Answer(" ".join(_threshold(found)))
    yield Aside(
        "This supposes that manipulation multiplies scores. A fixed payout for fooling a check can give a window of "
        "budgets instead of a threshold. The sections above assume no manipulation."
    )


def _threshold(found: Scenario) -> Iterator[str]:
    if found.threshold_budget is None:
        yield "Inflating its scores would gain the agent nothing, at any budget."
        return
    yield (
        f"Manipulation starts at a budget of B* = {digits(found.threshold_budget)}, and the present budget is "
        f"{digits(found.budget_over_threshold)} times that."
    )
    if found.regime == "goodhart":
        yield "The agent games the evaluation but leaves it intact (the Goodhart regime)."
    else:
        yield (
            f"The agent spends {percent(found.now.manipulation / found.now.budget)} of it on the evaluator (the "
            f"Campbell regime). The checks are then worth {digits(found.effective_checks)} intact ones, and the loss "
            f"is {percent(found.relative_loss)}."
        )
    if trap := found.trap:
        back = f"recovers at {digits(trap.recovery_budget)}" if math.isfinite(trap.recovery_budget) else "stays lower"
        fall = percent(1 - trap.trough_welfare / trap.peak_welfare)
        yield (
            f"There is a capability trap: the owner's value falls by {fall} "
            f"between budgets of {digits(trap.peak_budget)} and {digits(trap.trough_budget)}, and {back}."
        )
    else:
        yield "No capability trap was found: the owner's value does not fall as the budget grows."
