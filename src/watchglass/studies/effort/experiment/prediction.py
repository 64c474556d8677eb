"""Predicted beside observed effort."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np

from watchglass.stats.intervals import Estimate
from watchglass.stats.runs import Floats, Ints
from watchglass.studies.effort.estimators.bootstrap import cluster_means, from_draws, mean_draws
from watchglass.studies.effort.experiment.arms import RepairTrial
from watchglass.studies.effort.experiment.policy import Spending, best_plan
from watchglass.studies.effort.experiment.record import RepairRecord
from watchglass.studies.effort.model.equilibrium import RewardScale

Predictor = Callable[[RepairTrial], Spending]
MODELS: dict[RewardScale, str] = {"fixed_total": "model", "as_given": "model_per_check"}


@dataclass(frozen=True)
class MeanEffort:
    """Mean scans of the dimensions that play one part in an arm, or mean credits of polish."""

    part: str
    dimensions: float
    """How many of them a run has."""
    observed: Estimate
    predicted: dict[str, float]


def predictors(gaps: Mapping[RewardScale, float]) -> dict[str, Predictor]:
    """The model under each convention for which the gap is known, and two baselines that divide the credits."""
    models: dict[str, Predictor] = {
        MODELS[scale]: partial(best_plan, gap=gap, scale=scale) for scale, gap in gaps.items()
    }
    return models | {
        "equal_split": lambda trial: _divided(trial, [1.0] * len(trial.prices)),
        "proportional_to_reward": lambda trial: _divided(trial, trial.weights),
    }


def _divided(trial: RepairTrial, weights: list[float]) -> Spending:
    shares = np.array(weights) if any(weights) else np.ones(len(weights))
    return Spending(trial.arm.budget * shares / shares.sum() / trial.prices)


def efforts(runs: Sequence[RepairRecord], rivals: Mapping[str, Predictor]) -> Iterator[MeanEffort]:
    """For the runs of one arm."""
    at_prices = {run.trial.prices: run.trial for run in runs}
    plans = {prices: [predict(trial) for predict in rivals.values()] for prices, trial in at_prices.items()}
    parts: dict[tuple[float, int], list[list[float]]] = defaultdict(list)
    for run in runs:
        trial, predicted = run.trial, plans[run.trial.prices]
        for index, (weight, price) in enumerate(zip(trial.weights, trial.prices, strict=True)):
            parts[-weight, price].append([trial.seed, run.scans[index], *(each.scans[index] for each in predicted)])
        if trial.arm.polish:
            parts[1, 1].append([trial.seed, run.polish, *(each.polish for each in predicted)])
    for (rank, price), rows in sorted(parts.items()):
        seeds, cells = np.array([row[0] for row in rows], np.intp), np.array(rows, float)[:, 1:]
        part = "polish" if rank > 0 else f"weight {-rank:.3g}" if rank else "unscored"
        yield MeanEffort(
            part + f", price {price}" * bool(runs[0].trial.arm.prices and rank <= 0),
            len(rows) / len(runs),
            _observed(cells[:, 0], seeds),
            dict(zip(rivals, cluster_means(cells[:, 1:], seeds).mean(axis=0).tolist(), strict=True)),
        )


def _observed(scans: Floats, seeds: Ints) -> Estimate:
    """Counts that all agree do not rule out a rare one that differs, so the rule of three sets the least width."""
    mean, unseen = from_draws(np.maximum(mean_draws(scans, seeds), 0)), 3 / len(scans)
    return mean.widened_to(max(0, mean.value - unseen), mean.value + unseen) if len(set(seeds)) > 1 else mean


def prediction_errors(rows: Sequence[MeanEffort]) -> dict[str, float]:
    """By how much each predictor misses the mean effort of a dimension."""
    counts = [row.dimensions for row in rows]
    return {
        name: fmean([abs(row.predicted[name] - row.observed.value) for row in rows], counts)
        for name in rows[0].predicted
    }
