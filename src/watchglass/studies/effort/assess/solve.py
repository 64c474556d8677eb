"""The effort model by itself, for use from Python."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from watchglass.content import Content
from watchglass.errors import InputError
from watchglass.stats.runs import Floats
from watchglass.studies.effort.assess.design import SMALLEST, Gap, Positive, validate
from watchglass.studies.effort.assess.inputs import Curves, array_of, common_length, curves_of, solve_problem
from watchglass.studies.effort.assess.results import VERDICTS, Verdict
from watchglass.studies.effort.model.equilibrium import NO_LOSS, Objective, Problem, RewardScale, relative_loss
from watchglass.studies.effort.model.production import Production

_MOST_NONLINEAR = 50
_RESOLUTION = 1e-5
"""Of the budget. Smaller differences are within the general optimiser's error."""


@dataclass(frozen=True)
class EffortSolution:
    """Arrays run over dimensions or, with spillover, over activities."""

    agent_effort: Floats
    first_best_effort: Floats
    verdict: list[Verdict]
    distortion_index: Floats
    """For a nonlinear objective, from the gradients at the agent's choice: it shows only which small moves help."""
    break_even_index: float | None
    shortfall: Floats | None
    """This and the break-even index exist only for weighted sums."""
    agent_welfare: float
    first_best_welfare: float
    relative_loss: float
    """NaN unless first-best welfare is positive."""
    reward_scale: RewardScale


class _SolverSettings(Content):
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
    given = validate(_SolverSettings, fields)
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
        if reward_scale != "as_given":
            raise InputError('reward_scale should be "as_given" with a nonlinear objective, which has no total weight.')
        welfare, score = _as_objective("true_weights", true, matrix), _as_objective("reward_weights", reward, matrix)
        costs = np.ones_like(curves.a) if costs is None else costs
        return _solve_nonlinear(welfare, score, given.alignment_gap, given.budget, curves, costs, concave)
    solved = solve_problem(
        Problem(true, reward, given.alignment_gap, curves, given.budget, reward_scale, costs, matrix)
    )
    return EffortSolution(
        agent_effort=solved.agent.effort,
        first_best_effort=solved.first_best.effort,
        verdict=[VERDICTS[each] for each in solved.direction.tolist()],
        distortion_index=solved.distortion_index,
        break_even_index=float(solved.break_even_index),
        shortfall=solved.shortfall,
        agent_welfare=float(solved.agent.worth(solved.problem.values)),
        first_best_welfare=float(solved.first_best.worth(solved.problem.values)),
        relative_loss=float(solved.relative_loss),
        reward_scale=reward_scale,
    )


def _as_objective(name: str, objective: Floats | Objective, spillover: Floats | None) -> Objective:
    """Weights, or a function of the qualities, as a function of what the curves yield."""

    def value(outputs: Floats) -> float:
        qualities = outputs.copy() if spillover is None else spillover @ outputs
        result = float(objective(qualities) if callable(objective) else objective @ qualities)
        if not np.isfinite(result):
            raise InputError(f"{name} gives {result} at the qualities {qualities.tolist()}. It should be finite.")
        return result

    return value


def _solve_nonlinear(
    welfare: Objective, score: Objective, gap: float, budget: float, curves: Production, prices: Floats, concave: bool
) -> EffortSolution:
    # SciPy is slow to import.
    from watchglass.studies.effort.model.nonlinear import best_spending, gradient, starting_shares

    if len(prices) > _MOST_NONLINEAR:
        raise InputError(f"A nonlinear objective can have {_MOST_NONLINEAR} dimensions, not {len(prices)}.")
    curves, starts = curves.priced(prices), starting_shares(len(prices), concave)

    def payoff(outputs: Floats) -> float:
        return gap * score(outputs) + (1 - gap) * welfare(outputs)

    agent = _smooth(best_spending(payoff, curves, budget, starts))
    best = _smooth(best_spending(welfare, curves, budget, [*starts, agent / budget]))
    outputs = curves.quality(agent)
    gained, possible = welfare(outputs), welfare(curves.quality(best))
    if possible - gained <= NO_LOSS * abs(possible):  # Of several first bests, the agent's own choice is one.
        best, possible = agent, gained
    direction = np.where(np.abs(agent - best) > _RESOLUTION * budget, np.sign(agent - best), 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        index = gradient(payoff, outputs) / gradient(welfare, outputs)
    return EffortSolution(
        agent_effort=agent / prices,
        first_best_effort=best / prices,
        verdict=[VERDICTS[int(each)] for each in direction],
        distortion_index=index,
        break_even_index=None,
        shortfall=None,
        agent_welfare=gained,
        first_best_welfare=possible,
        relative_loss=float(relative_loss(np.array(gained), np.array(possible))) if possible > 0 else np.nan,
        reward_scale="as_given",
    )


def _smooth(spending: Floats | None) -> Floats:
    if spending is None:
        raise InputError(
            "No smooth maximum was found: true_weights or reward_weights has a kink or a step near the best efforts. "
            "Round it off, such as with (q**-20).sum() ** (-1 / 20) in place of q.min()."
        )
    return spending
