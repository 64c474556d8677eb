"""Objectives that are any smooth function of the qualities, which only a general optimiser can handle."""

import numpy as np
from scipy.optimize import minimize

from watchglass.stats.runs import Floats
from watchglass.studies.effort.model.equilibrium import Objective
from watchglass.studies.effort.model.production import Production

_LEAST_SHARE = 1e-16
_RANDOM_STARTS = 8
_RESTARTS = 3
_STEP, _TOLERANCE = 1e-6, 1e-3


def best_spending(objective: Objective, production: Production, budget: float, starts: list[Floats]) -> Floats | None:
    """The best end of SLSQP from each start, which is a set of shares of the budget. The objective takes g(e).

    None if that is not a smooth maximum. SLSQP stalls at a kink, far from the answer, and still reports success.
    """

    def value(shares: Floats) -> float:
        return objective(production.quality(budget * shares))

    even = np.full(len(starts[0]), 1 / len(starts[0]))
    # The optimiser's tolerance is absolute, so the objective is put on a scale of 1.
    level = value(even)
    scale = float(np.abs(gradient(value, even)).mean()) or abs(level) or 1.0

    def scaled(shares: Floats) -> float:
        return (value(shares) - level) / scale

    best = max([*starts, *(_climb(scaled, start) for start in starts)], key=value)
    for _ in range(_RESTARTS):
        if _is_smooth_maximum(scaled, best):
            return budget * best
        best = max(best, _climb(scaled, 0.99 * best + 0.01 * even), key=value)
    return None


def _climb(value: Objective, start: Floats) -> Floats:
    """Moves the square roots of the shares, since a power curve's slope is infinite at 0."""
    roots = minimize(
        lambda roots: -value(roots**2),
        np.sqrt(start.clip(_LEAST_SHARE, 1)),
        method="SLSQP",
        jac="3-point",
        bounds=[(_LEAST_SHARE**0.5, 1)] * len(start),
        constraints={"type": "ineq", "fun": lambda roots: 1 - roots @ roots, "jac": lambda roots: -2 * roots},
        options={"ftol": 1e-14, "maxiter": 300},
    ).x
    return np.asarray(roots**2 / max(1, roots @ roots))


def _is_smooth_maximum(value: Objective, shares: Floats) -> bool:
    """From above and from below, each share earns the same per unit, and nothing unfunded would earn more."""
    here = value(shares)

    def rises(steps: Floats) -> Floats:
        return np.array([value(shares + step) - here for step in np.diag(steps)])

    earned = np.array([rises(step * shares) / step for step in (_STEP, -_STEP)])
    rate = max(0, earned.mean(axis=0).sum())
    slack = _TOLERANCE * max(1, rate)
    offered = rises(np.full_like(shares, _STEP)) / _STEP
    return bool((np.abs(earned - rate * shares) <= slack).all() and (offered <= rate + 10 * slack).all())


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
