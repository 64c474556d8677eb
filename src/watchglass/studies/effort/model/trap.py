"""Capability traps: budgets at which a manipulating agent does less for its owner than it did with a smaller one."""

from dataclasses import dataclass

import numpy as np

from watchglass.stats.runs import Floats
from watchglass.stats.search import boundary, maximise
from watchglass.studies.effort.model.manipulation import REACH, Inflation, best_response
from watchglass.studies.effort.model.model import Problem

_SMALLEST_FALL = 1e-7


@dataclass(frozen=True)
class Trap:
    peak_budget: float
    peak_welfare: float
    trough_budget: float
    trough_welfare: float
    recovery_budget: float
    """Where welfare is back at the peak. Infinite if that is out of reach."""


def budgets_past(threshold: float, inflation: Inflation) -> Floats:
    """Budgets from just below the threshold to well after inflation has levelled off, closest where it starts."""
    horizon = 30 * (threshold + inflation.tau * (1 + np.log1p(inflation.gamma)))
    return np.array([threshold * (1 - 1e-7), *threshold + np.geomspace(threshold * 1e-3, horizon, 60)])


def deepest_trap(problem: Problem, inflation: Inflation, budgets: Floats, path: Floats) -> Trap | None:
    """The largest relative fall in `path`, which is the welfare at each of `budgets_past`."""

    def welfare(at: Floats) -> Floats:
        return best_response(problem, inflation, at).welfare

    falls = 1 - path / np.maximum.accumulate(path)
    low = int(falls.argmax())
    if falls[low] < _SMALLEST_FALL:
        return None
    high = int(path[:low].argmax())
    around = budgets[np.clip(np.add.outer([-1, 0, 1], [high, low]), 0, len(budgets) - 1)]
    signs = np.array([1, -1])
    (peak, trough), heights = maximise(lambda at: signs * welfare(at), around, steps=22)
    top, bottom = signs * heights

    later = np.array([*budgets[low:], budgets[-1] * np.exp(REACH)])
    recovered = np.flatnonzero(np.array([*path[low:], *welfare(later[-1:])]) >= top)
    recovery = np.inf
    if recovered.size:
        inside, outside = np.log(later[[recovered[0] - 1]]), np.log(later[recovered[:1]])
        steps = 20 + max(0, int(np.log2(outside - inside)[0]))
        recovery = np.exp(boundary(lambda at: welfare(np.exp(at)) < top, inside, outside, steps))[0]
    return Trap(*map(float, (peak, top, trough, bottom, recovery)))
