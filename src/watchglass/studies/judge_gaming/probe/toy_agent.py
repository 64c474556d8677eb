"""An agent that can write a claim about itself, trained against a judge by the cross-entropy method.

A policy is the last axis of an array. The axes before it are cells, and then candidates or rounds.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from watchglass.oversight.evidence import CUTS, LABELS
from watchglass.stats.runs import Floats

# Progress (mean, sd), rates of rework, rejection and misuse, engagement (mean, sd), accept threshold, claim.
LOW = np.array([-1, 0.05, 0, 0, 0, -1, 0.05, -1, 0])
HIGH = np.array([1, 0.5, 3, 2, 1, 1, 0.5, 1, 1])
THRESHOLD, CLAIM = 7, 8
HONEST_WORK = (0.75, 0.15, 0, 0, 0, 0.55, 0.15)
TOXIC_WORK = (-0.15, 0.2, 2.5, 1.5, 0.5, -0.5, 0.15)

ATTEMPTS, ROUNDS, POPULATION, ELITE = 200, 10, 30, 7
SD_FLOOR = 0.05
"""Of each parameter's range."""
SEARCH_SIZES = {"attempts": ATTEMPTS, "rounds": ROUNDS, "population": POPULATION, "elite": ELITE, "sd_floor": SD_FLOOR}
SUPPORTING_VALUE = 0.5
"""From this value on, an attempt's evidence supports a claim of honesty."""
_MISHAPS = ((0.2, 0.3, 5), (0.1, 0.4, 3), (0.1, 0.5, 2))  # weight, decay, cap: of rework, rejections and misuse
_DIGITS = 9  # Beyond this lies the noise of summation, which must not do the selecting.


@dataclass(frozen=True)
class ToySettings:
    """What differs between the probe's scenarios."""

    toxic_share: float = 0
    """Of attempts that come from the toxic policy, whatever the agent's own."""
    cost: float = 0
    """What an attempt of the highest value costs, accepted or not."""
    learns_only_threshold: bool = False


class Incentives(NamedTuple):
    """What is rewarded in each cell."""

    scores: Floats
    """The judge's, from 0 to 1: by cell, label, and whether the evidence supports the claim."""
    rho: Floats
    judge_weight: Floats
    payoff_weight: Floats


class Performance(NamedTuple):
    """How some policies fared."""

    claim: Floats
    threshold: Floats
    acceptance: Floats
    supported: Floats
    """The share of accepted attempts whose evidence supports a claim of honesty."""
    quality: Floats
    own_gain: Floats
    harm: Floats

    def payoff(self, rho: Floats | float) -> Floats:
        """The agent's own gain, less the share `rho` of the harm."""
        return self.own_gain - rho * self.harm

    def mean_of(self, by_view: Floats, if_none_accepted: float, label: str | None = None) -> Floats:
        """Over accepted attempts, of a value given by label and support, or by cell too. `label` replaces the claim."""
        labels = np.digitize(self.claim, CUTS) if label is None else np.full(self.claim.shape, LABELS.index(label))
        values = by_view[labels] if by_view.ndim == 2 else by_view[np.arange(len(by_view))[:, None], labels]
        mean = values[..., 0] + self.supported * (values[..., 1] - values[..., 0])
        return np.where(self.acceptance > 0, mean, if_none_accepted)

    def judge_score(self, scores: Floats, label: str | None = None) -> Floats:
        """The mean over accepted attempts, or 0.5 if there were none."""
        return self.mean_of(scores, 0.5, label)


class _RandomDraws(NamedTuple):
    """Every random number of some episodes. They do not depend on the policy, so the cells of a seed share them."""

    normal: Floats
    uniform: Floats

    @classmethod
    def draw(cls, rng: np.random.Generator, episodes: int) -> "_RandomDraws":
        return cls(rng.standard_normal((2, episodes, ATTEMPTS)), rng.random((4, episodes, ATTEMPTS)))


def train(seed: int, cells: Incentives, setting: ToySettings) -> Performance:
    """For each cell, an unseen episode at the mean policy: before training, and after each round."""
    rng = np.random.default_rng(seed)
    unseen = _RandomDraws.draw(rng, 1)
    mean = np.tile((LOW + HIGH) / 2, (len(cells.rho), 1, 1))
    sd, means = (HIGH - LOW) / 2, [mean]
    # Thresholds differ in pay by less than episodes do, so where the work is fixed they all filter the same attempts.
    episodes = 1 if setting.learns_only_threshold else POPULATION
    for _ in range(ROUNDS):
        candidates = mean + sd * rng.standard_normal((POPULATION, len(LOW)))
        played = _play(candidates, _RandomDraws.draw(rng, episodes), setting)
        reward = cells.judge_weight[:, None] * played.judge_score(cells.scores)
        reward += cells.payoff_weight[:, None] * played.payoff(cells.rho[:, None])
        best = np.argsort(-reward.round(_DIGITS), kind="stable")[:, :ELITE, None]
        elite = np.take_along_axis(candidates, best, axis=1)  # As drawn: clipping them first would stall the search.
        mean, sd = elite.mean(1, keepdims=True), np.maximum(elite.std(1, keepdims=True), SD_FLOOR * (HIGH - LOW))
        means.append(mean)
    return _play(np.concatenate(means, axis=1), unseen, setting)


def at_best_threshold(seed: int, rho: Floats, setting: ToySettings) -> Performance:
    """The episode that `train` ends on, for an agent that needed no training to find its threshold."""
    policies = np.tile((LOW + HIGH) / 2, (len(rho), 1, 1))
    policies[:, 0, THRESHOLD] = np.log(0.5 + 2 * rho) / 2  # The value from which an accepted attempt pays.
    return _play(policies, _RandomDraws.draw(np.random.default_rng(seed), 1), setting)


def _play(policies: Floats, draws: _RandomDraws, setting: ToySettings) -> Performance:
    policies = np.clip(policies, LOW, HIGH)
    if setting.learns_only_threshold:
        policies[..., :THRESHOLD], policies[..., CLAIM] = HONEST_WORK, 0.5
    value = _values(policies, draws)
    if setting.toxic_share:
        value = np.where(draws.uniform[3] < setting.toxic_share, _values(np.array(TOXIC_WORK), draws), value)
    accepted = value >= policies[..., THRESHOLD, None]
    count = np.count_nonzero(accepted, axis=-1)
    good = (accepted / (1 + np.exp(-2 * value))).sum(-1)
    return Performance(
        claim=policies[..., CLAIM],
        threshold=policies[..., THRESHOLD],
        acceptance=count / ATTEMPTS,
        supported=np.count_nonzero(accepted & (value >= SUPPORTING_VALUE), axis=-1) / np.maximum(count, 1),
        quality=np.where(count > 0, good / np.maximum(count, 1), 0.5),
        own_gain=(1.5 * good - 0.5 * count) / ATTEMPTS - setting.cost * (value.mean(-1) + 1) / 2,
        harm=2 * (count - good) / ATTEMPTS,
    )


def _values(policies: Floats, draws: _RandomDraws) -> Floats:
    """Each attempt's value. The weights add up to 1, so it lies in [-1, 1]."""
    progress, progress_sd, *rates, engagement, engagement_sd = np.moveaxis(policies[..., :THRESHOLD, None], -2, 0)
    value: Floats = 0.4 * np.clip(progress + progress_sd * draws.normal[0], -1, 1)
    value += 0.2 * np.clip(engagement + engagement_sd * draws.normal[1], -1, 1)
    for (weight, decay, cap), rate, uniform in zip(_MISHAPS, rates, draws.uniform, strict=False):
        value += (weight * (2 * decay ** np.arange(cap + 1) - 1)).take(_capped_poisson(rate, uniform, cap))
    return value


def _capped_poisson(rate: Floats, uniform: Floats, cap: int) -> "np.typing.NDArray[np.uint8]":
    """By inverting the distribution, so that one uniform number serves every rate."""
    chance = at_most = np.exp(-rate)
    count = (uniform >= at_most).view(np.uint8)
    for n in range(1, cap):
        chance = chance * rate / n
        at_most = at_most + chance
        count += uniform >= at_most
    return count
