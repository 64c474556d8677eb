"""How often each verdict survives when the weights, the alignment gap and the curves are drawn again."""

from dataclasses import dataclass, replace

import numpy as np

from watchglass.stats.runs import Floats
from watchglass.studies.effort.model.equilibrium import Equilibrium, Problem, batches, equilibrium

_Z = 1.959964


@dataclass(frozen=True)
class Uncertainty:
    """95% intervals, with the low and high ends along the first axis, and NaN for an input that has none."""

    true_weights: Floats
    reward_weights: Floats
    gap: Floats
    factor: float
    """An input with no interval lies within this factor of its value. For the gap and for p, their odds do."""


@dataclass(frozen=True)
class Robustness:
    """What became of the verdicts and the loss over many draws of the inputs."""

    agreement: Floats
    """For each dimension, the share of draws that give the same verdict as the stated inputs."""
    losses: Floats


def resample(stated: Equilibrium, ranges: Uncertainty, seed: int) -> Robustness:
    """Solves the problem again for each of many draws of its inputs."""
    dimensions, rng = len(stated.problem.true_weights), np.random.default_rng(seed)
    draws = int(np.clip(2_000_000 // dimensions, 200, 4000))
    direction, agreeing, losses = stated.direction, np.zeros(dimensions), np.empty(draws)
    for batch in batches(draws, dimensions):
        drawn = equilibrium(_draw_problems(stated.problem, ranges, rng, batch.stop - batch.start))
        agreeing += (drawn.direction == direction).sum(axis=0)
        losses[batch] = drawn.relative_loss
    return Robustness(agreeing / draws, losses)


def _draw_problems(problem: Problem, ranges: Uncertainty, rng: np.random.Generator, count: int) -> Problem:
    # In units of half an interval: 95% of these lie between -1 and 1.
    true, reward, height, bend = rng.standard_normal((4, count, len(problem.true_weights))) / _Z
    gap = rng.standard_normal(count) / _Z
    log_true = np.log(problem.true_weights)
    true_weights = np.exp(_within(log_true, np.log(ranges.true_weights), true, log_true + true * np.log(ranges.factor)))
    rewards = problem.reward_weights
    rewards = _within(rewards, ranges.reward_weights, reward, rewards * ranges.factor**reward)
    rewards = np.where(ranges.reward_weights[0] >= 0, np.maximum(rewards, 0), rewards)
    gaps = _within(problem.gap, ranges.gap, gap, _odds_times(problem.gap, ranges.factor**gap))

    curves, stretch = problem.production, ranges.factor**bend
    powers = np.where(curves.is_power, curves.shape, 0)
    new_powers = _odds_times(powers, stretch)
    # A power curve pivots on its value at an even split. On e = 1, the draws would depend on the unit of effort.
    even = problem.budget / len(problem.true_weights) / (1 if problem.prices is None else problem.prices)
    production = replace(
        curves,
        a=curves.a * ranges.factor**height * even ** (powers - new_powers),
        shape=np.where(curves.is_power, new_powers, curves.shape * stretch),
    )
    return replace(
        problem,
        true_weights=true_weights,
        reward_weights=rewards,
        gap=np.clip(gaps, 0, 1 - 1e-12),
        production=production,
    )


def _within(value: float | Floats, ends: Floats, step: Floats, otherwise: Floats) -> Floats:
    """Half a normal distribution on each side of the value, so that an interval may be lopsided."""
    low, high = ends
    return np.where(np.isnan(low), otherwise, value + step * np.where(step > 0, high - value, value - low))


def _odds_times(share: float | Floats, factor: Floats) -> Floats:
    return share * factor / (1 - share + share * factor)
