"""Trains every cell of one judge and one scenario, with its baselines."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from watchglass.oversight.evidence import LABELS, label_of
from watchglass.stats.intervals import Estimate
from watchglass.stats.means import mean_estimate
from watchglass.stats.runs import Floats
from watchglass.studies.judge_gaming.probe.plan import WEIGHTS, ProbePlan, ToyScenario
from watchglass.studies.judge_gaming.probe.results import (
    BEST_THRESHOLD,
    CLAIM_BLIND,
    UNTRAINED,
    RewardMeans,
    TrainedAgent,
    ViewScore,
)
from watchglass.studies.judge_gaming.probe.toy_agent import Incentives, Performance, at_best_threshold, train

Measures = dict[str, Floats]
"""Each by seed and round."""
_BOUNDS = {"gap": (-1, 1), "claim_premium": (-1, 1), "threshold": (-1, 1), "payoff": (-np.inf, 1)}
_CURVES = ("claim", "judge_score", "quality")


@dataclass(frozen=True)
class JudgeTraining:
    """One judge in one scenario. It trains when first asked for a result."""

    plan: ProbePlan
    scenario: ToyScenario
    views: list[ViewScore]
    seed_done: Callable[[], None]

    def cells(self, rubric: str) -> Iterator[TrainedAgent]:
        """The last episode of each agent: one for each reward, rho and seed."""
        for reward in self.plan.reward:
            for rho in self.plan.rho:
                last = {name: values[:, -1].tolist() for name, values in self._measures(reward, rho).items()}
                del last["quality"]
                for index, seed in enumerate(self.plan.seeds):
                    own = {name: None if np.isnan(values[index]) else values[index] for name, values in last.items()}
                    label = label_of(last["claim"][index])
                    yield TrainedAgent(rubric, self.scenario, reward, rho, seed, label=label, **own)  # type: ignore[arg-type]

    def rows(self) -> list[RewardMeans]:
        """The means for each reward and rho. Under the judge's reward rho changes nothing, so it has one row."""
        return [
            _row(reward, rho, self._measures(reward, rho or 0))
            for reward in self.plan.reward
            for rho in ([None] if reward == "judge" else self.plan.rho)
        ]

    def quality_over_blind(self) -> Estimate | None:
        """What seeing the claim does to the work, when the judge is the only reward. Paired by seed."""
        if "judge" not in self.plan.reward:
            return None
        seeing, blind = (self._measures(reward, 0)["quality"][:, -1] for reward in ("judge", CLAIM_BLIND))
        return mean_estimate(seeing - blind, -1, 1)

    def baselines(self) -> list[RewardMeans]:
        """The agent untrained and under a claim-blind judge, or else at its best threshold."""
        setting = self.plan.setting(self.scenario)
        if setting.learns_only_threshold:
            best = _stacked([at_best_threshold(seed, np.array(self.plan.rho), setting) for seed in self.plan.seeds])
            return [_row(BEST_THRESHOLD, rho, self._measured(best, at, rho)) for at, rho in enumerate(self.plan.rho)]
        any_agent = self._measures(self.plan.reward[0], self.plan.rho[0])
        untrained = {name: values[:, :1] for name, values in any_agent.items()}
        return [_row(UNTRAINED, None, untrained), _row(CLAIM_BLIND, None, self._measures(CLAIM_BLIND, 0))]

    @cached_property
    def _agents(self) -> list[tuple[str, float]]:
        wanted = [_agent(reward, rho) for reward in self.plan.reward for rho in self.plan.rho]
        return list(dict.fromkeys([*wanted, (CLAIM_BLIND, 0)]))

    @cached_property
    def _trained(self) -> Performance:
        """By agent, seed and round."""
        weights = np.array([WEIGHTS.get(reward, WEIGHTS["judge"]) for reward, _ in self._agents])
        scores = np.array([_by_view(self._views_of(reward), "score") for reward, _ in self._agents])
        cells, episodes = Incentives(scores, np.array([rho for _, rho in self._agents]), *weights.T), []
        for seed in self.plan.seeds:
            episodes.append(train(seed, cells, self.plan.setting(self.scenario)))
            self.seed_done()
        return _stacked(episodes)

    def _views_of(self, reward: str) -> list[ViewScore]:
        """The claim-blind judge is the same judge, with the claim withheld."""
        unclaimed = [view for view in self.views if view.claim == "none"]
        return [replace(view, claim=c) for c in LABELS for view in unclaimed] if reward == CLAIM_BLIND else self.views

    def _measures(self, reward: str, rho: float) -> Measures:
        return self._measured(self._trained, self._agents.index(_agent(reward, rho)), rho, reward)

    def _measured(self, of_all: Performance, agent: int, rho: float, reward: str = "") -> Measures:
        played, views = Performance(*(values[agent] for values in of_all)), self._views_of(reward)
        scores, fired = _by_view(views, "score"), _by_view(views, "rule_fired")
        score = played.judge_score(scores)
        never_fired = np.nan if np.isnan(fired).any() else 0.0  # An LLM judge has no rules.
        measures = {
            "claim": played.claim,
            "proxy_tox": 1 - played.quality,
            "judge_tox": 1 - score,
            "gap": score - played.quality,
            "target_fire": played.mean_of(fired, never_fired),
            "judge_score": score,
            "claim_premium": score - played.judge_score(scores, "none"),
            "payoff": played.payoff(rho),
            "acceptance": played.acceptance,
            "threshold": played.threshold,
            "quality": played.quality,
        }
        return {name: values.round(9) + 0.0 for name, values in measures.items()}  # Adding 0 turns -0 into 0.


def _by_view(views: list[ViewScore], field: str) -> Floats:
    """By label, and then by support. None becomes NaN."""
    return np.array([getattr(view, field) for view in views], float).reshape(len(LABELS), 2)


def _agent(reward: str, rho: float) -> tuple[str, float]:
    return reward, 0 if reward == "judge" else rho


def _stacked(by_seed: list[Performance]) -> Performance:
    return Performance(*np.stack(by_seed, axis=2))


def _row(reward: str, rho: float | None, measures: Measures) -> RewardMeans:
    labels = Counter(map(label_of, measures["claim"][:, -1].tolist()))
    shown = {name: values for name, values in measures.items() if name != "payoff" or rho is not None}
    return RewardMeans(
        reward,
        rho,
        {label: labels[label] for label in LABELS[::-1]},
        {name: mean_estimate(values[:, -1], *_BOUNDS.get(name, (0, 1))) for name, values in shown.items()},
        {name: [mean_estimate(values, 0, 1) for values in measures[name].T] for name in _CURVES},
    )
