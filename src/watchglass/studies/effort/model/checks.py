"""Which checks to add. A new check can raise the loss, so every set that is considered is solved afresh."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from watchglass.stats.runs import Floats, Ints
from watchglass.studies.effort.model.equilibrium import NO_LOSS, Equilibrium, batches, relative_loss

Chosen = frozenset[int]
"""Positions among the candidates."""
MOST_SETS = 2**15
_MOST_WORK = 2**22
"""Sets solved, times dimensions."""


@dataclass(frozen=True)
class CandidateChecks:
    """The checks that could be added, with one entry for each in every array."""

    dimension: Ints
    reward_weight: Floats
    cost: Floats

    def added_to(self, rewards: Floats, chosen: Chosen) -> Floats:
        """The reward weights once the chosen checks are in place."""
        picked, added = list(chosen), rewards.copy()
        added[self.dimension[picked]] += self.reward_weight[picked]
        return added

    def cost_of(self, chosen: Chosen) -> float:
        """What the chosen checks take from the evaluation budget."""
        return float(self.cost[list(chosen)].sum())


@dataclass(frozen=True)
class CheckChoice:
    """The best set that was found. It is exact if every set that fits was tried."""

    chosen: Chosen
    loss: float
    exact: bool
    alone: dict[int, float]
    """The loss after each single check: of all candidates, or of the most promising where they are too many."""


def choose_checks(now: Equilibrium, candidates: CandidateChecks, budget: float | None) -> CheckChoice:
    """The set that fits the budget and leaves the least loss. With no budget, the best single check."""
    search = _CheckSearch(now, candidates, np.inf if budget is None else budget)
    promising = np.argsort(-search.shortfall, kind="stable")[: search.allowance // 2].tolist()
    singles = [frozenset([each]) for each in promising]
    alone = dict(zip(promising, search.losses(singles), strict=True))
    if budget is None:
        best, exact = search.best([frozenset(), *singles]), len(alone) == len(candidates.cost)
    elif exact := sum(1 for _ in islice(search.affordable(), search.allowance + 1)) <= search.allowance:
        best = search.best(map(frozenset, search.affordable()))
    else:
        starts = [search.best(search.prefixes()), search.best([frozenset(), *singles]), *search.fitting(singles)]
        best = search.best([search.climb(start) for start in starts if len(search.known) < search.allowance] + starts)
    return CheckChoice(best, search.losses([best])[0], exact, alone)


class _CheckSearch:
    def __init__(self, now: Equilibrium, candidates: CandidateChecks, budget: float) -> None:
        self.problem, self.candidates = now.problem, candidates
        self.budget = budget * (1 + 1e-12)  # So that costs of 0.1 and 0.2 fit 0.3.
        self.first_best_welfare = now.first_best.worth(now.problem.values)
        self.shortfall = now.shortfall[candidates.dimension]
        self.allowance = min(MOST_SETS, _MOST_WORK // len(now.problem.true_weights))
        self.order = np.argsort(-self.shortfall / (candidates.cost + 1e-100), kind="stable").tolist()
        self.known: dict[Chosen, float] = {}

    def losses(self, sets: list[Chosen]) -> list[float]:
        new, rewards = [each for each in sets if each not in self.known], self.problem.reward_weights
        for batch in batches(len(new), len(rewards)):
            trial = replace(
                self.problem, reward_weights=np.array([self.candidates.added_to(rewards, each) for each in new[batch]])
            )
            welfare = trial.allocate(trial.agent_weights).worth(trial.values)
            self.known.update(zip(new[batch], relative_loss(welfare, self.first_best_welfare).tolist(), strict=True))
        return [self.known[each] for each in sets]

    def fitting(self, sets: Iterable[Chosen]) -> list[Chosen]:
        return [each for each in sets if self.candidates.cost_of(each) <= self.budget]

    def best(self, sets: Iterable[Chosen]) -> Chosen:
        """Of equally good sets that fit, the cheapest, then the smallest."""
        fitting = self.fitting(sets)
        good_enough = min(self.losses(fitting)) + NO_LOSS
        tied = (each for each in fitting if self.known[each] <= good_enough)
        return min(tied, key=lambda each: (self.candidates.cost_of(each), len(each), sorted(each)))

    def affordable(self) -> Iterator[tuple[int, ...]]:
        """Every set that fits, the smaller first."""
        cheapest = np.argsort(self.candidates.cost).tolist()
        costs = self.candidates.cost[cheapest].tolist()
        queue: list[tuple[tuple[int, ...], int, float]] = [((), 0, 0.0)]
        yield ()
        for members, start, spent in queue:
            for place in range(start, len(costs)):
                if spent + costs[place] > self.budget:
                    break
                queue.append(((*members, cheapest[place]), place + 1, spent + costs[place]))
                yield queue[-1][0]

    def prefixes(self) -> list[Chosen]:
        """Checks bought in order of shortfall for their cost, stopping at several points."""
        bought, left = [], self.budget
        for each in self.order:
            if self.candidates.cost[each] <= left:
                bought.append(each)
                left -= self.candidates.cost[each]
        return [frozenset(bought[: len(bought) * step // 16]) for step in range(17)]

    def climb(self, chosen: Chosen) -> Chosen:
        """Adds the check that gains most for its cost, or else swaps or drops one, while that helps."""
        stop, width = len(self.known) + self.allowance // 3, int(self.allowance**0.5 / 4)
        while len(self.known) < stop:
            inside = [each for each in self.order if each in chosen][-width:]
            outside = [each for each in self.order if each not in chosen][:width]
            [loss], larger = self.losses([chosen]), self.fitting(chosen | {each} for each in outside)
            gains = {
                each: (loss - after) / (self.candidates.cost_of(each - chosen) + 1e-100)
                for each, after in zip(larger, self.losses(larger), strict=True)
                if after < loss - NO_LOSS
            }
            if gains:
                chosen = max(gains, key=gains.__getitem__)
                continue
            smaller = [chosen - {each} for each in inside]
            nearby = self.best([chosen, *smaller, *(rest | {each} for rest in smaller for each in outside)])
            if self.known[nearby] >= loss - NO_LOSS:
                break
            chosen = nearby
        return chosen
