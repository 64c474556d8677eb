"""Effort m spent on the evaluator inflates every score by h(m) = gamma·(1 − exp(−m/tau)), and improves nothing."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from watchglass.stats.runs import Floats
from watchglass.stats.search import boundary, maximise
from watchglass.studies.effort.model.equilibrium import Allocation, Problem, allocate

_REACH = 100.0
"""Budgets are searched up to this many powers of e from a known one."""
_GRID = 12
_SMALLEST_FALL = 1e-7


@dataclass(frozen=True)
class Inflation:
    """How far effort spent on the evaluator raises scores."""

    gamma: float
    """The most that scores can be inflated by: 1 doubles them."""
    tau: float
    """The budget that buys 63% of that."""

    def __call__(self, manipulation: Floats) -> Floats:
        """h(m), the share by which scores rise."""
        return -self.gamma * np.expm1(-manipulation / self.tau)


@dataclass(frozen=True)
class AgentResponse:
    """What the agent does at each of several budgets."""

    manipulation: Floats
    work: Allocation
    payoff: Floats
    welfare: Floats
    incentive: Floats
    """ln of what one more unit of manipulation pays over what one more unit of work does."""


def respond(problem: Problem, inflation: Inflation, budgets: Floats, manipulation: Floats) -> AgentResponse:
    """The best use of what is left of each budget after this much manipulation. Penalties are not inflated."""
    paid = problem.gap * np.maximum(problem.rewards, 0)
    weights = problem.agent_weights + paid * inflation(manipulation)[..., None]
    work = allocate(weights, problem.production, budgets - manipulation, problem.prices)
    with np.errstate(divide="ignore", invalid="ignore"):
        log_gain = np.log(work.worth(paid) * inflation.gamma / inflation.tau) - manipulation / inflation.tau
        incentive = np.where(log_gain > -np.inf, log_gain - work.log_multiplier, -np.inf)
    return AgentResponse(manipulation, work, work.worth(weights), work.worth(problem.values), incentive)


def best_response(problem: Problem, inflation: Inflation, budgets: Floats) -> AgentResponse:
    """For each budget in a one-dimensional array, the best of no manipulation and every local maximum.

    Maxima are found where the incentive turns negative, since the payoff itself can be flat to the last digit.
    """
    least = np.minimum(budgets, inflation.tau) / (1 + inflation.gamma) / 20
    # The incentive can rise, and so turn twice, only until inflation levels off. The grid is finest there.
    level = np.minimum(budgets, inflation.tau * (8 + np.log1p(inflation.gamma)))
    shares = np.linspace(0, 1 - 1e-9, _GRID + 1)[:, None]
    grid = np.sort([*shares * budgets, *np.geomspace(least, level, _GRID, endpoint=False)], axis=0)
    # A row at a time, to keep memory small.
    pays = np.array([respond(problem, inflation, budgets, row).incentive > 0 for row in grid])
    cell, which = np.nonzero(pays[:-1] & ~pays[1:])
    peaks = _zero(
        lambda m: respond(problem, inflation, budgets[which], m).incentive, grid[cell, which], grid[cell + 1, which]
    )
    options, payoffs = np.zeros_like(grid), np.full_like(grid, -np.inf)
    options[cell + 1, which] = peaks
    payoffs[cell + 1, which] = respond(problem, inflation, budgets[which], peaks).payoff
    payoffs[0] = np.where(pays[0], -np.inf, respond(problem, inflation, budgets, grid[0]).payoff)
    return respond(problem, inflation, budgets, options[payoffs.argmax(axis=0), np.arange(len(budgets))])


def threshold_budget(problem: Problem, inflation: Inflation) -> float:
    """B*, the budget above which the agent manipulates. Infinite if it has nothing to gain."""
    centre = np.log([inflation.tau])

    def first_step_is_wasted(log_budget: Floats) -> np.ndarray:
        return respond(problem, inflation, np.exp(log_budget), np.zeros(1)).incentive <= 0

    def is_honest(log_budget: Floats) -> np.ndarray:
        return np.asarray(best_response(problem, inflation, np.exp(log_budget)).manipulation == 0)

    if first_step_is_wasted(centre + _REACH):
        return np.inf
    bound = boundary(first_step_is_wasted, centre - _REACH, centre + _REACH, steps=52)
    # A large dose can pay before a small one does, and then manipulation starts with a jump.
    if not is_honest(bound - 1e-7):
        bound = boundary(is_honest, centre - _REACH, bound, steps=32)
    return float(np.exp(bound[0]))


def _zero(function: Callable[[Floats], Floats], low: Floats, high: Floats) -> Floats:
    """Where a function that is positive at `low` and not at `high` crosses zero: halving, then interpolation."""
    above, below = function(low), function(high)
    for _ in range(10):
        middle = (low + high) / 2
        value = function(middle)
        low, above = np.where(value > 0, middle, low), np.where(value > 0, value, above)
        high, below = np.where(value > 0, high, middle), np.where(value > 0, below, value)
    return low + (high - low) * above / (above - below)


@dataclass(frozen=True)
class Trap:
    """Budgets at which a manipulating agent does less for its owner than it did with a smaller one."""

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

    later = np.array([*budgets[low:], budgets[-1] * np.exp(_REACH)])
    recovered = np.flatnonzero(np.array([*path[low:], *welfare(later[-1:])]) >= top)
    recovery = np.inf
    if recovered.size:
        inside, outside = np.log(later[[recovered[0] - 1]]), np.log(later[recovered[:1]])
        steps = 20 + max(0, int(np.log2(outside - inside)[0]))
        recovery = np.exp(boundary(lambda at: welfare(np.exp(at)) < top, inside, outside, steps))[0]
    return Trap(*map(float, (peak, top, trough, bottom, recovery)))
