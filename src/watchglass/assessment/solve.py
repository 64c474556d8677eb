"""The effort model by itself, for use from Python."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from watchglass.assessment.design import LARGEST, SMALLEST, SQUARE_ROOT, Curve, Gap, Positive
from watchglass.assessment.inputs import production_of
from watchglass.assessment.reading import checked
from watchglass.assessment.results import VERDICTS, Verdict
from watchglass.content import Content
from watchglass.errors import InputError
from watchglass.games.effort.model import Problem, RewardScale, equilibrium, relative_loss
from watchglass.games.effort.production import Production
from watchglass.stats.runs import Floats

Objective = Callable[[Floats], float]
MOST_NONLINEAR_DIMENSIONS = 50
_NONLINEAR_RESOLUTION = 1e-5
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


class _Settings(Content):
    alignment_gap: Gap
    budget: Positive
    reward_scale: RewardScale
    production: list[Curve]


def solve_effort(
    true_weights: ArrayLike | Objective,
    reward_weights: ArrayLike | Objective,
    alignment_gap: float,
    budget: float,
    production: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    *,
    reward_scale: RewardScale = "fixed_total",
    prices: ArrayLike | None = None,
    spillover: ArrayLike | None = None,
    concave: bool = False,
) -> EffortSolution:
    """The agent's efforts and the first best.

    `production` is one curve for all dimensions or a list, each as in a design file. `spillover` is a matrix M with a
    row for each quality and a column for each activity. Either set of weights may be a function of the array of
    qualities. The search then has several starts, unless `concave` promises that one is enough.
    """
    listed = isinstance(production, Sequence)
    fields = {"alignment_gap": alignment_gap, "budget": budget, "reward_scale": reward_scale}
    given = checked(_Settings, fields | {"production": production if listed else [production or SQUARE_ROOT]})
    true = true_weights if callable(true_weights) else _array("true_weights", true_weights, SMALLEST)
    reward = reward_weights if callable(reward_weights) else _array("reward_weights", reward_weights, 0)
    matrix = None if spillover is None else _array("spillover", spillover, 0, axes=2)
    costs = None if prices is None else _array("prices", prices, SMALLEST)

    by_quality = {"true_weights": true, "reward_weights": reward}
    by_activity = {"production": given.production if listed else None, "prices": costs}
    if matrix is None:
        count = _common_length(by_quality | by_activity)
    else:
        _common_length(by_quality | {"the rows of spillover": matrix})
        count = _common_length(by_activity | {"the columns of spillover": matrix.T})
        if not matrix.any(axis=0).all():
            raise InputError("spillover has a column of zeros. Every activity should add to some quality.")
    curves = production_of(given.production if listed else given.production * count)

    if callable(true) or callable(reward):
        return _nonlinear(true, reward, given, curves, costs, matrix, concave)
    found = equilibrium(Problem(true, reward, given.alignment_gap, curves, given.budget, reward_scale, costs, matrix))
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


def _nonlinear(
    true: Floats | Objective,
    reward: Floats | Objective,
    given: _Settings,
    curves: Production,
    prices: Floats | None,
    spillover: Floats | None,
    concave: bool,
) -> EffortSolution:
    from watchglass.games.effort.nonlinear import best_spending, gradient, starting_shares  # SciPy is slow to import.

    count, gap, budget = len(curves.a), given.alignment_gap, given.budget
    if given.reward_scale != "as_given":
        raise InputError('reward_scale should be "as_given" with a nonlinear objective, which has no total weight.')
    if count > MOST_NONLINEAR_DIMENSIONS:
        raise InputError(f"A nonlinear objective can have {MOST_NONLINEAR_DIMENSIONS} dimensions, not {count}.")
    welfare, score = _of_outputs("true_weights", true, spillover), _of_outputs("reward_weights", reward, spillover)

    def payoff(outputs: Floats) -> float:
        return gap * score(outputs) + (1 - gap) * welfare(outputs)

    prices = np.ones(count) if prices is None else prices
    curves, starts = curves.priced(prices), starting_shares(count, concave)
    agent = best_spending(payoff, curves, budget, starts)
    best = best_spending(welfare, curves, budget, [*starts, agent / budget])
    outputs = curves.quality(agent)
    gained, possible = welfare(outputs), welfare(curves.quality(best))
    if possible - gained <= 1e-12 * abs(possible):  # Of several first bests, the agent's own choice is one.
        best, possible = agent, gained
    direction = np.sign(agent - best) * (np.abs(agent - best) > _NONLINEAR_RESOLUTION * budget)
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
        reward_scale=given.reward_scale,
    )


def _of_outputs(name: str, objective: Floats | Objective, spillover: Floats | None) -> Objective:
    def value(outputs: Floats) -> float:
        qualities = outputs.copy() if spillover is None else spillover @ outputs
        result = float(objective(qualities) if callable(objective) else objective @ qualities)
        if not np.isfinite(result):
            raise InputError(f"{name} gives {result} at the qualities {qualities.tolist()}. It should be finite.")
        return result

    return value


def _array(name: str, values: ArrayLike, least: float, axes: int = 1) -> Floats:
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        array = np.array(np.nan)
    if array.ndim != axes:
        raise InputError(f"{name} should be a {'list' if axes == 1 else 'matrix'} of numbers.")
    if not (good := (array >= least) & (array <= LARGEST)).all():
        place = np.argwhere(~good)[0].tolist()
        raise InputError(f"{name}{place} is {array[*place]:g}, but should be from {least:g} to {LARGEST:g}.")
    return array


def _common_length(parts: dict[str, Any]) -> int:
    lengths = {name: len(part) for name, part in parts.items() if part is not None and not callable(part)}
    if not lengths:
        raise InputError("production should list a curve for each dimension, since nothing else gives their number.")
    if len(set(lengths.values())) > 1:
        raise InputError(f"The lengths differ: {', '.join(f'{size} for {name}' for name, size in lengths.items())}.")
    name, count = next(iter(lengths.items()))
    if count < 2:
        raise InputError(f"{name} should cover at least two dimensions, since effort can only move between them.")
    return count
