"""Objectives that are any function of the qualities, which only a general optimiser can handle."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from watchglass.games.effort.production import Production
from watchglass.stats.runs import Floats

Objective = Callable[[Floats], float]
_LEAST_ROOT = 1e-8
_RANDOM_STARTS = 8


def best_spending(objective: Objective, production: Production, budget: float, starts: list[Floats]) -> Floats:
    """The best end of SLSQP from each start, which is a set of shares of the budget. The objective takes g(e).

    It moves the square roots of the shares, since a power curve's slope is infinite at 0.
    """

    def value(roots: Floats) -> float:
        return objective(production.quality(budget * roots**2))

    even = np.full(len(starts[0]), len(starts[0]) ** -0.5)
    # The optimiser's tolerance is absolute, so the objective is put on a scale of 1.
    level = value(even)
    scale = float(np.abs(gradient(value, even)).max()) or abs(level) or 1.0
    within_budget = {"type": "ineq", "fun": lambda roots: 1 - roots @ roots, "jac": lambda roots: -2 * roots}
    ends = [np.sqrt(shares).clip(_LEAST_ROOT, 1) for shares in starts]
    for start in list(ends):
        end = minimize(
            lambda roots: (level - value(roots)) / scale,
            start,
            method="SLSQP",
            jac="3-point",
            bounds=[(_LEAST_ROOT, 1)] * len(start),
            constraints=within_budget,
            options={"ftol": 1e-14, "maxiter": 500},
        ).x
        ends.append(end / max(1, np.linalg.norm(end)))
    return np.asarray(budget * max(ends, key=value) ** 2)


def starting_shares(dimensions: int, concave: bool) -> list[Floats]:
    """An even split and, unless one start is enough, a start near each corner and some at random."""
    even = np.full(dimensions, 1 / dimensions)
    if concave:
        return [even]
    corners = 0.9 * np.eye(dimensions) + 0.1 * even
    return [even, *corners, *np.random.default_rng(0).dirichlet(np.ones(dimensions), _RANDOM_STARTS)]


def gradient(objective: Objective, point: Floats) -> Floats:
    """Central differences, in steps that never leave the positive numbers."""
    sizes = np.where(point > 1e-6 * point.max(), 1e-5 * point, 1e-9 * point.max())
    ups, downs = point + np.diag(sizes), np.where(np.diag(sizes) < point, point - np.diag(sizes), point)
    rises = [objective(up) - objective(down) for up, down in zip(ups, downs, strict=True)]
    return np.asarray(rises / np.diag(ups - downs))
