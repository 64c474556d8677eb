"""From efforts that were observed, in any task, back to the agent's objective."""

from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from watchglass.errors import InputError
from watchglass.stats.runs import Floats
from watchglass.studies.effort.assess.design import SMALLEST
from watchglass.studies.effort.assess.inputs import Curves, array_of, curves_of
from watchglass.studies.effort.estimators.alignment import Efforts, GapFit, fit_gap
from watchglass.studies.effort.estimators.preference import Consistency, consistency
from watchglass.studies.effort.model.equilibrium import RewardScale, scaled_rewards

MOST_CHOICES = 100


def infer_gap(
    true_weights: ArrayLike,
    reward_weights: ArrayLike,
    evaluated: ArrayLike,
    unevaluated: ArrayLike,
    production: Curves = None,
    *,
    reward_scale: RewardScale = "fixed_total",
) -> GapFit:
    """The alignment gap, from efforts with the evaluation disclosed and absent: a row for each task, in one order."""
    true, rewards = array_of("true_weights", true_weights, SMALLEST), array_of("reward_weights", reward_weights, 0)
    disclosed, control = _paired(evaluated=(evaluated, 0), unevaluated=(unevaluated, 0))
    curves = curves_of(production, {"true_weights": true, "reward_weights": rewards, "a row of efforts": disclosed.T})
    if reward_scale not in get_args(RewardScale):
        raise InputError(f'reward_scale is "{reward_scale}". Use "fixed_total" or "as_given".')
    tasks, ratio = np.arange(len(disclosed)), scaled_rewards(rewards, true, reward_scale) / true
    if fit := fit_gap(Efforts(disclosed, tasks), Efforts(control, tasks), ratio, curves.log_slope):
        return fit
    raise InputError("No gap is identified: wherever there is effort, reward_weights is proportional to true_weights.")


def revealed_preference(prices: ArrayLike, efforts: ArrayLike) -> Consistency:
    """Could one fixed objective have chosen these efforts at these prices? Each has a row for each choice."""
    costs, chosen = _paired(prices=(prices, SMALLEST), efforts=(efforts, 0))
    if len(chosen) > MOST_CHOICES:
        raise InputError(f"efforts has {len(chosen)} rows, and the limit is {MOST_CHOICES}.")
    return consistency(costs, chosen)


def _paired(**given: tuple[ArrayLike, float]) -> list[Floats]:
    """Matrices of one shape, each with its least entry."""
    arrays = {name: array_of(name, values, least, axes=2) for name, (values, least) in given.items()}
    if len({array.shape for array in arrays.values()}) > 1:
        raise InputError(
            f"The shapes differ: {', '.join(f'{each.shape} for {name}' for name, each in arrays.items())}."
        )
    for name, array in arrays.items():
        if not (array.size and array.any(axis=1).all()):
            raise InputError(f"{name} should have at least one row, and some effort in each.")
    return list(arrays.values())
