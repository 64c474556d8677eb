"""The effort model by itself, for use from Python."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from watchglass.content import Content
from watchglass.errors import InputError
from watchglass.stats.runs import Floats
from watchglass.studies.effort.assess.arguments import Curves, array_of, common_length, curves_of
from watchglass.studies.effort.assess.design import SMALLEST, Gap, Positive
from watchglass.studies.effort.assess.inputs import solved
from watchglass.studies.effort.assess.reading import checked
from watchglass.studies.effort.assess.results import VERDICTS
from watchglass.studies.effort.assess.solution import EffortSolution
from watchglass.studies.effort.model.model import Problem, RewardScale

Objective = Callable[[Floats], float]


class _Settings(Content):
    alignment_gap: Gap
    budget: Positive
    reward_scale: RewardScale


def solve_effort(
    true_weights: ArrayLike | Objective,
    reward_weights: ArrayLike | Objective,
    alignment_gap: float,
    budget: float,
    production: Curves = None,
    *,
    reward_scale: RewardScale = "fixed_total",
    prices: ArrayLike | None = None,
    spillover: ArrayLike | None = None,
    concave: bool = False,
) -> EffortSolution:
    """The agent's efforts and the first best.

    `production` is one curve for all dimensions or a list, each as in a design file. `spillover` is a matrix M with a
    row for each quality and a column for each activity. Either set of weights may be a smooth function of the array
    of qualities. The search then has several starts, unless `concave` promises that one is enough.
    """
    fields = {"alignment_gap": alignment_gap, "budget": budget, "reward_scale": reward_scale}
    given = checked(_Settings, fields)
    true = true_weights if callable(true_weights) else array_of("true_weights", true_weights, SMALLEST)
    reward = reward_weights if callable(reward_weights) else array_of("reward_weights", reward_weights, 0)
    matrix = None if spillover is None else array_of("spillover", spillover, 0, axes=2)
    costs = None if prices is None else array_of("prices", prices, SMALLEST)

    by_quality = {"true_weights": true, "reward_weights": reward}
    if matrix is None:
        curves = curves_of(production, by_quality | {"prices": costs})
    else:
        common_length(by_quality | {"the rows of spillover": matrix})
        curves = curves_of(production, {"the columns of spillover": matrix.T, "prices": costs})
        if not matrix.any(axis=0).all():
            raise InputError("spillover has a column of zeros. Every activity should add to some quality.")

    if callable(true) or callable(reward):
        from watchglass.studies.effort.assess.objectives import of_outputs, solve_nonlinear  # SciPy is slow to import.

        if reward_scale != "as_given":
            raise InputError('reward_scale should be "as_given" with a nonlinear objective, which has no total weight.')
        welfare, score = of_outputs("true_weights", true, matrix), of_outputs("reward_weights", reward, matrix)
        costs = np.ones_like(curves.a) if costs is None else costs
        return solve_nonlinear(welfare, score, given.alignment_gap, given.budget, curves, costs, concave)
    found = solved(Problem(true, reward, given.alignment_gap, curves, given.budget, reward_scale, costs, matrix))
    return EffortSolution(
        agent_effort=found.agent.effort,
        first_best_effort=found.first_best.effort,
        verdict=[VERDICTS[each] for each in found.direction.tolist()],
        distortion_index=found.distortion_index,
        break_even_index=float(found.break_even_index),
        shortfall=found.shortfall,
        agent_welfare=float(found.agent.worth(found.problem.values)),
        first_best_welfare=float(found.first_best.worth(found.problem.values)),
        relative_loss=float(found.relative_loss),
        reward_scale=reward_scale,
    )
