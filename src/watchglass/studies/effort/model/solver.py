"""Water-filling: the efforts that maximise a weighted sum of qualities within a budget."""

from dataclasses import dataclass

import numpy as np

from watchglass.stats.runs import Floats
from watchglass.studies.effort.model.production import Production

_TOLERANCE = 1e-13
_MOST_STEPS = 200


@dataclass(frozen=True)
class Allocation:
    effort: Floats
    quality: Floats
    log_multiplier: Floats
    """ln μ, where μ is the worth of one more unit of budget."""

    def worth(self, weights: Floats) -> Floats:
        return np.asarray((weights * self.quality).sum(axis=-1))


def allocate(
    weights: Floats, production: Production, budget: float | Floats, prices: Floats | None = None
) -> Allocation:
    """Maximises Σ weight·g(e) subject to Σ price·e ≤ budget. A weight of 0 or less gets no effort.

    Total effort is convex in ln μ. So Newton's method, started where one dimension alone takes the whole budget, closes
    in from one side and cannot overshoot.
    """
    if prices is not None:
        spent = allocate(weights, production.priced(prices), budget)
        return Allocation(spent.effort / prices, spent.quality, spent.log_multiplier)
    total = np.asarray(budget, dtype=float)[..., None]
    with np.errstate(divide="ignore", invalid="ignore"):
        level, alone = np.broadcast_arrays(
            np.log(np.maximum(weights, 0)) + production.log_scale, production.decline(total)
        )
        leader = np.argmax(level - alone, axis=-1, keepdims=True)
        top, fallen = np.take_along_axis(level, leader, -1), np.take_along_axis(alone, leader, -1)
        idle = top == -np.inf
        # Levels are taken from the leader's first, which keeps a tiny decline from being lost beside a large level.
        decline = level - np.where(idle, 0, top) + fallen
        for _ in range(_MOST_STEPS):
            effort, growth = production.effort(decline)
            excess = effort.sum(axis=-1, keepdims=True) - total
            unsettled = excess > _TOLERANCE * total
            if not unsettled.any():
                break
            step = np.where(unsettled, excess / growth.sum(axis=-1, keepdims=True), 0)
            decline, fallen = decline - step, fallen - step
        else:
            raise ArithmeticError("The effort solver did not converge.")
    return Allocation(effort, production.quality(effort), (top - fallen)[..., 0])
