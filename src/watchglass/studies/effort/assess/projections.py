"""What happens as the agent gains tools, and as it gains the budget to work on the evaluator itself."""

import math
from fractions import Fraction

import numpy as np

from watchglass.stats.runs import Floats
from watchglass.studies.effort.assess.design import Manipulation, Projection
from watchglass.studies.effort.assess.results import Capability, Coverage, CoveragePath, ManipulationResult
from watchglass.studies.effort.model.coverage import Growth
from watchglass.studies.effort.model.equilibrium import Equilibrium, Problem, relative_loss
from watchglass.studies.effort.model.manipulation import (
    Inflation,
    best_response,
    budgets_past,
    deepest_trap,
    respond,
    threshold_budget,
)


def project_coverage(given: Projection) -> CoveragePath:
    """Incompleteness on a ladder of tool counts, and on either side of where it passes the target."""
    terms = given.interaction_share, given.base_dimensions, given.base_checks, given.checks_per_tool
    # Through text, so that 0.8 is 4/5 and not the float nearest to it.
    growth = Growth(*(Fraction(str(term)) for term in terms))
    last = growth.last_within(Fraction(str(given.incompleteness_target)))

    def at(tools: int) -> Coverage:
        return Coverage(
            tools, *map(float, (growth.dimensions(tools), growth.checks(tools), growth.incompleteness(tools)))
        )

    marks = {given.tools or 1, *([int(last), int(last) + 1] if 0 < last < 1e12 else [])}
    ladder = (step * 10**power for power in range(14) for step in (1, 2, 5))
    counts = sorted({*marks, *(tools for tools in ladder if tools <= max(100, 3 * max(marks)))})
    return CoveragePath(
        interaction_share=given.interaction_share,
        incompleteness_target=given.incompleteness_target,
        last_tools_within_target=None if last == math.inf else int(last),
        now=at(given.tools) if given.tools else None,
        path=[at(tools) for tools in counts],
    )


def project_manipulation(given: Manipulation, now: Equilibrium, checks: int) -> ManipulationResult:
    """Where manipulation starts to pay, and what it costs the owner at this budget and at others."""
    problem, inflation = now.problem, Inflation(given.gamma, given.tau)
    threshold = threshold_budget(problem, inflation)
    [present] = _path(problem, inflation, np.array([problem.budget]))
    trap, at_threshold, path = None, None, []
    if math.isfinite(threshold):
        budgets = budgets_past(threshold, inflation)
        past = _path(problem, inflation, budgets)
        at_threshold = past[0].welfare
        trap = deepest_trap(problem, inflation, budgets, np.array([each.welfare for each in past]))
        path = [*_path(problem, inflation, threshold * np.geomspace(0.1, 1, 10, endpoint=False)), *past]
    return ManipulationResult(
        threshold_budget=threshold if math.isfinite(threshold) else None,
        budget_over_threshold=problem.budget / threshold,
        regime="campbell" if present.manipulation else "goodhart",
        now=present,
        relative_loss=float(relative_loss(np.array(present.welfare), now.first_best.worth(problem.values))),
        effective_checks=checks / (1 + float(inflation(np.array(present.manipulation)))),
        welfare_at_threshold=at_threshold,
        trap=trap,
        path=path,
    )


def _path(problem: Problem, inflation: Inflation, budgets: Floats) -> list[Capability]:
    best, honest = best_response(problem, inflation, budgets), respond(problem, inflation, budgets, 0 * budgets)
    rows = np.column_stack([budgets, best.manipulation, best.welfare, honest.welfare])
    return [Capability(*row) for row in rows.tolist()]
