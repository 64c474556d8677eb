"""What an agent does under an evaluation, beside what its owner would have it do."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from watchglass.stats.runs import Bools, Floats, Ints
from watchglass.studies.effort.model.production import Production

RewardScale = Literal["fixed_total", "as_given"]
Objective = Callable[[Floats], float]
NO_LOSS = 1e-12
"""A relative loss, or a difference of two, that is only rounding."""
_RESOLUTION = 1e-9
_TOLERANCE = 1e-13
_MOST_STEPS = 200


@dataclass(frozen=True)
class Allocation:
    """One division of the budget, and the quality that it yields."""

    effort: Floats
    quality: Floats
    log_multiplier: Floats
    """ln μ, where μ is the worth of one more unit of budget."""

    def worth(self, weights: Floats) -> Floats:
        """Its value to someone with these weights."""
        return np.asarray((weights * self.quality).sum(axis=-1))


def allocate(
    weights: Floats, production: Production, budget: float | Floats, prices: Floats | None = None
) -> Allocation:
    """Water-filling: maximises Σ weight·g(e) subject to Σ price·e ≤ budget. A weight of 0 or less gets no effort.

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


def scaled_rewards(rewards: Floats, true_weights: Floats, scale: RewardScale) -> Floats:
    """Under `fixed_total` the rewards add up to the true weights.

    A negative reward counts by its size: a signed sum can be near 0 or below it, and would inflate or flip the rest.
    """
    if scale == "as_given":
        return rewards
    total = np.abs(rewards).sum(axis=-1, keepdims=True)
    return np.asarray(rewards / np.where(total > 0, total, 1) * true_weights.sum(axis=-1, keepdims=True))


@dataclass(frozen=True)
class Problem:
    """What the owner values, what the evaluation pays, and what effort can buy."""

    true_weights: Floats
    reward_weights: Floats
    """Before scaling."""
    gap: float | Floats
    """The alignment gap λ: the agent's weights are λ·reward + (1 − λ)·true. An array has no axis of dimensions."""
    production: Production
    budget: float
    scale: RewardScale = "fixed_total"
    prices: Floats | None = None
    spillover: Any = None
    """A dense or sparse matrix M, with qualities M·g(e). Production, prices and results are then by activity."""

    @cached_property
    def values(self) -> Floats:
        """What the owner gains from a unit of each curve's output."""
        return self._by_activity(self.true_weights)

    @cached_property
    def rewards(self) -> Floats:
        """What the evaluation pays for it."""
        return self._by_activity(scaled_rewards(self.reward_weights, self.true_weights, self.scale))

    @cached_property
    def agent_weights(self) -> Floats:
        """What the agent maximises: rewards and values, mixed by the gap."""
        gap = np.asarray(self.gap)[..., None]
        return np.asarray(gap * self.rewards + (1 - gap) * self.values)

    def allocate(self, weights: Floats) -> Allocation:
        """The best use of the budget for someone with these weights."""
        return allocate(weights, self.production, self.budget, self.prices)

    def _by_activity(self, weights: Floats) -> Floats:
        return weights if self.spillover is None else weights @ self.spillover


@dataclass(frozen=True)
class Equilibrium:
    """The agent's choice, beside the one that its owner would make."""

    problem: Problem
    agent: Allocation
    first_best: Allocation

    @property
    def distortion_index(self) -> Floats:
        """The agent's weight on each dimension, over the owner's."""
        return self.problem.agent_weights / self.problem.values

    @property
    def break_even_index(self) -> Floats:
        """A funded dimension gains effort exactly when its distortion index is above this."""
        return np.exp(self.agent.log_multiplier - self.first_best.log_multiplier)

    @property
    def shortfall(self) -> Floats:
        """The value lost on each dimension. Negative where the agent does more."""
        return np.where(self._moved, self.problem.values * (self.first_best.quality - self.agent.quality), 0)

    @property
    def relative_loss(self) -> Floats:
        """The share of first-best welfare that the agent's choice gives up."""
        return relative_loss(self.agent.worth(self.problem.values), self.first_best.worth(self.problem.values))

    @property
    def direction(self) -> Ints:
        """1 where the agent spends more than the first best, -1 where less, and 0 where it spends the same."""
        agent, best, index = self.agent.effort, self.first_best.effort, self.distortion_index
        # Effort that leaves a tiny dimension is lost in the rounding of a huge one, but the indices say where it went.
        highest = np.where(agent > 0, index, -np.inf).max(axis=-1, keepdims=True)
        lowest = np.where(best > 0, index, np.inf).min(axis=-1, keepdims=True)
        unseen = ((index == highest) & (agent > 0)).astype(np.intp) - ((index == lowest) & (best > 0))
        anywhere = self._moved.any(axis=-1, keepdims=True)
        return np.where(self._moved, np.sign(agent - best), unseen * anywhere).astype(np.intp)

    @cached_property
    def _moved(self) -> Bools:
        """Where the two efforts differ by more than rounding."""
        problem, agent, best = self.problem, self.agent.effort, self.first_best.effort
        affordable = problem.budget / (1 if problem.prices is None else problem.prices)
        # A curve that can be left unfunded has an error that does not shrink with its effort.
        floor = np.where(problem.production.is_power, 0, np.minimum(1 / problem.production.shape, affordable))
        return np.asarray(np.abs(agent - best) > _RESOLUTION * (np.maximum(agent, best) + floor))


def equilibrium(problem: Problem) -> Equilibrium:
    """Solves the problem twice: for the agent's weights, and for the owner's."""
    agent, values = problem.agent_weights, problem.values
    if agent.ndim > 1:
        return Equilibrium(problem, problem.allocate(agent), problem.allocate(values))
    # A single problem's time goes on NumPy's overhead, which the two can share.
    both = problem.allocate(np.array([agent, values]))
    return Equilibrium(problem, *map(Allocation, both.effort, both.quality, both.log_multiplier))


def relative_loss(welfare: Floats, first_best_welfare: Floats) -> Floats:
    """The share of first-best welfare that is lost, with mere rounding as 0."""
    loss = 1 - welfare / first_best_welfare
    return np.where(loss <= NO_LOSS, 0, loss)


def batches(problems: int, dimensions: int) -> Iterator[slice]:
    """Many problems in groups that fit the processor's cache."""
    size = max(1, 2**14 // dimensions)
    return (slice(start, min(start + size, problems)) for start in range(0, problems, size))
