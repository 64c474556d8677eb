"""The effort model by itself, for use from Python."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from watchglass.assessment.design import LARGEST, SMALLEST, SQUARE_ROOT, Curve, Gap, Positive
from watchglass.assessment.inputs import production_of, solved
from watchglass.assessment.reading import checked
from watchglass.assessment.results import VERDICTS
from watchglass.assessment.solution import EffortSolution
from watchglass.content import Content
from watchglass.errors import InputError
from watchglass.games.effort.model import Problem, RewardScale
from watchglass.stats.runs import Floats

Objective = Callable[[Floats], float]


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
    row for each quality and a column for each activity. Either set of weights may be a smooth function of the array
    of qualities. The search then has several starts, unless `concave` promises that one is enough.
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
        from watchglass.assessment.objectives import of_outputs, solve_nonlinear  # SciPy is slow to import.

        if reward_scale != "as_given":
            raise InputError('reward_scale should be "as_given" with a nonlinear objective, which has no total weight.')
        welfare, score = of_outputs("true_weights", true, matrix), of_outputs("reward_weights", reward, matrix)
        costs = np.ones(count) if costs is None else costs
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
