"""What would lower the loss: more checks, other weights, a smaller alignment gap."""

from dataclasses import replace

import numpy as np

from watchglass.studies.effort.assess.design import Design
from watchglass.studies.effort.assess.inputs import candidates_of, going_rate, is_rewarded
from watchglass.studies.effort.assess.results import GapSweep, Interaction, NewCheck, NextChecks, Reweighting
from watchglass.studies.effort.model.checks import choose_checks
from watchglass.studies.effort.model.model import NO_LOSS, Equilibrium, Problem, equilibrium

_GAPS = [step / 20 for step in range(20)]


def more_checks(design: Design, now: Equilibrium) -> tuple[NextChecks | None, Interaction | None, GapSweep]:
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


def reweighting(design: Design, problem: Problem) -> Reweighting | None:
    paid = [at for at, each in enumerate(design.dimensions) if is_rewarded(each)]
    if len(paid) < 2:
        return None
    rewards = problem.reward_weights.copy()
    rewards[paid] = going_rate(design) * problem.true_weights[paid]
    return Reweighting(
        {design.dimensions[at].name: float(rewards[at]) for at in paid},
        float(equilibrium(replace(problem, reward_weights=rewards)).relative_loss),
    )
