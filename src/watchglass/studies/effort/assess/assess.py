"""The assessment: solve a design, rank its dimensions, test the verdicts, and look for remedies."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from watchglass.errors import InputError
from watchglass.results import remembers_inputs
from watchglass.stats.runs import Floats
from watchglass.studies.effort.assess.design import Design, read_design, validate
from watchglass.studies.effort.assess.inputs import (
    candidates_of,
    going_rate,
    is_evaluated,
    is_rewarded,
    problem_of,
    solve_problem,
    uncertainty_of,
)
from watchglass.studies.effort.assess.projections import project_coverage, project_manipulation
from watchglass.studies.effort.assess.results import (
    VERDICTS,
    Assessment,
    DimensionRow,
    GapSweep,
    Interaction,
    NewCheck,
    NextChecks,
    Reweighting,
)
from watchglass.studies.effort.model.checks import choose_checks
from watchglass.studies.effort.model.equilibrium import NO_LOSS, Equilibrium, Problem, RewardScale, equilibrium
from watchglass.studies.effort.model.robustness import resample

ROBUST = 0.95
_GAPS = [step / 20 for step in range(20)]


@remembers_inputs
def assess(design: str | Path | Mapping[str, Any] | Design, *, seed: int = 0) -> Assessment:
    """Predicts where an agent's effort will go. Takes a file, a built-in example's name, or a file's keys as a dict."""
    if not isinstance(design, str | Path):
        return _assess(design if isinstance(design, Design) else validate(Design, design), "Predicted effort", seed)
    read = read_design(design)
    try:
        return _assess(read, f"Predicted effort: {Path(design).name}", seed)
    except InputError as error:
        raise InputError(f"{design}: {error}") from None


def _assess(design: Design, title: str, seed: int) -> Assessment:
    problem = problem_of(design)
    now = solve_problem(problem)
    robustness = resample(now, uncertainty_of(design), seed)
    findings = _findings(design, now, robustness.agreement)
    evaluated = sum(each.evaluated for each in findings)
    loss = float(now.relative_loss)
    low, high = np.quantile(robustness.losses, [0.025, 0.975]).tolist()
    next_checks, interaction, gap_sweep = _more_checks(design, now)
    return Assessment(
        title=design.title or title,
        simulated=design.simulated,
        alignment_gap=design.alignment_gap,
        reward_scale=design.reward_scale,
        budget=design.budget,
        dimensions=findings,
        break_even_index=float(now.break_even_index),
        relative_loss=loss,
        relative_loss_range=(min(low, loss), max(high, loss)),
        relative_loss_by_scale={
            scale: float(equilibrium(replace(problem, scale=scale)).relative_loss) for scale in get_args(RewardScale)
        },
        agent_welfare=float(now.agent.worth(problem.values)),
        first_best_welfare=float(now.first_best.worth(problem.values)),
        incompleteness=1 - evaluated / len(findings),
        draws=len(robustness.losses),
        next_checks=next_checks,
        reweighting=_reweighting(design, problem),
        interaction=interaction,
        gap_sweep=gap_sweep,
        projection=project_coverage(design.projection) if design.projection else None,
        manipulation=project_manipulation(design.manipulation, now, evaluated) if design.manipulation else None,
        notes=[*design.notes, *_notes(design)],
    )


def _findings(design: Design, now: Equilibrium, agreement: Floats) -> list[DimensionRow]:
    index, agent, best = now.distortion_index.tolist(), now.agent.effort.tolist(), now.first_best.effort.tolist()
    direction, shortfall, shares = now.direction.tolist(), now.shortfall.tolist(), agreement.tolist()
    ranks = np.lexsort((direction, np.negative(shortfall))).argsort().tolist()
    return [
        DimensionRow(
            name=each.name,
            distortion_index=index[at],
            agent_effort=agent[at],
            first_best_effort=best[at],
            verdict=VERDICTS[direction[at]],
            agreement=shares[at],
            robust=shares[at] >= ROBUST,
            shortfall=shortfall[at],
            rank=ranks[at] + 1,
            evaluated=is_evaluated(each),
        )
        for at, each in enumerate(design.dimensions)
    ]


def _notes(design: Design) -> Iterator[str]:
    dimensions = design.dimensions
    if design.uncertainty:
        yield f"Inputs with no range of their own were taken to be right within a factor of {1 + design.uncertainty:g}."
    else:
        yield "Inputs with no range of their own were taken to be exact."
    if "production" not in design.model_fields_set and not all(each.production for each in dimensions):
        yield "Where no production curve is given, quality is taken to be the square root of effort."
    if not design.alignment_gap or not any(each.reward_weight for each in dimensions):
        yield (
            "With no reward or no alignment gap there is no loss, but only because the model assumes an agent that "
            "already holds the true weights and spends its whole budget. That is no reason to go without evaluation."
        )
    if any(each.reward_weight and not is_evaluated(each) for each in dimensions):
        yield "A reward weight whose range includes 0 is used as given, but its dimension counts as unevaluated."
    if any(each.reward_weight < 0 and is_evaluated(each) for each in dimensions):
        yield "A reward weight is negative: the evaluation penalises something that the owner values."
    if any(each.spillover for each in dimensions):
        yield "With spillover, each row is an activity: its index and shortfall include what it adds to other rows."
    if any(each.price != 1 for each in dimensions):
        yield "Efforts are in each dimension's own units. Times their prices, they add up to the budget."


def _more_checks(design: Design, now: Equilibrium) -> tuple[NextChecks | None, Interaction | None, GapSweep]:
    problem, candidates = now.problem, candidates_of(design)
    gaps = sorted({*_GAPS, design.alignment_gap})
    sweep = GapSweep(gaps, _losses(problem, gaps), None)
    if not candidates.cost.size:
        return None, None, sweep
    choice = choose_checks(now, candidates, design.evaluation_budget)
    names = [design.dimensions[index].name for index in candidates.dimension]
    best_first = sorted(choice.alone, key=lambda at: (round(choice.alone[at], 12), candidates.cost[at], at))
    next_checks = NextChecks(
        evaluation_budget=design.evaluation_budget,
        add=[names[at] for at in sorted(choice.chosen)],
        cost=candidates.cost_of(choice.chosen),
        relative_loss=choice.loss,
        method="exact" if choice.exact else "heuristic",
        candidates=len(names),
        alone=[
            NewCheck(names[at], float(candidates.cost[at]), float(candidates.reward_weight[at]), choice.alone[at])
            for at in best_first
        ],
    )
    # Where no check is worth adding, the least bad one still shows how coverage and the gap interact.
    added = choice.chosen or frozenset(best_first[:1])
    covered = replace(problem, reward_weights=candidates.added_to(problem.reward_weights, added))
    if choice.chosen:
        sweep = replace(sweep, with_next_checks=_losses(covered, gaps))
    if not design.alignment_gap or not problem.reward_weights.any():
        return next_checks, None, sweep
    added_names = [names[at] for at in sorted(added)]
    return next_checks, _interaction(problem, covered, design.alignment_gap, added_names), sweep


def _interaction(less: Problem, more: Problem, gap: float, added: list[str]) -> Interaction:
    now, lower, covered, both = *_losses(less, [gap, gap / 2]), *_losses(more, [gap, gap / 2])
    value = now - lower - covered + both
    if abs(value) <= NO_LOSS:
        return Interaction(added, gap / 2, now, lower, covered, both, 0, "independent")
    return Interaction(added, gap / 2, now, lower, covered, both, value, "substitutes" if value > 0 else "complements")


def _losses(problem: Problem, gaps: list[float]) -> list[float]:
    return [float(loss) for loss in equilibrium(replace(problem, gap=np.array(gaps))).relative_loss]


def _reweighting(design: Design, problem: Problem) -> Reweighting | None:
    paid = [at for at, each in enumerate(design.dimensions) if is_rewarded(each)]
    if len(paid) < 2:
        return None
    rewards = problem.reward_weights.copy()
    rewards[paid] = going_rate(design) * problem.true_weights[paid]
    return Reweighting(
        {design.dimensions[at].name: float(rewards[at]) for at in paid},
        float(equilibrium(replace(problem, reward_weights=rewards)).relative_loss),
    )
