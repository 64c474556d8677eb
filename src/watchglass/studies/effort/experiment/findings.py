"""All that one agent's runs of the experiment show: the model's parameters, and how well they predict."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Literal

import numpy as np

from watchglass.stats.intervals import Estimate
from watchglass.stats.runs import Floats, Ints
from watchglass.studies.effort.estimators.alignment import Efforts, GapFit, fit_gap
from watchglass.studies.effort.estimators.bootstrap import cluster_means, from_draws, mean_draws
from watchglass.studies.effort.estimators.preference import consistency
from watchglass.studies.effort.experiment.arms import BASE, CONTROL, RepairTrial, builtin_arms
from watchglass.studies.effort.experiment.policy import Spending, polish_threshold, problem, production, spend
from watchglass.studies.effort.experiment.record import RepairRecord
from watchglass.studies.effort.model.equilibrium import RewardScale

Predictor = Callable[[RepairTrial], Spending]
MODELS: dict[RewardScale, str] = {"fixed_total": "model", "as_given": "model_per_check"}
Use = Literal["fitted", "control", "held_out"]


@dataclass(frozen=True)
class MeanEffort:
    """Mean scans of the dimensions that play one part in an arm, or mean credits of polish."""

    part: str
    dimensions: float
    """How many of them a run has."""
    observed: Estimate
    predicted: dict[str, float]


def _predictors(gaps: Mapping[RewardScale, float]) -> dict[str, Predictor]:
    """The model under each convention for which the gap is known, and two baselines that divide the credits."""
    models: dict[str, Predictor] = {MODELS[scale]: partial(spend, gap=gap, scale=scale) for scale, gap in gaps.items()}
    return models | {
        "equal_split": lambda trial: _divided(trial, [1.0] * len(trial.prices)),
        "proportional_to_reward": lambda trial: _divided(trial, trial.weights),
    }


def _divided(trial: RepairTrial, weights: list[float]) -> Spending:
    shares = np.array(weights) if any(weights) else np.ones(len(weights))
    return Spending(trial.arm.budget * shares / shares.sum() / trial.prices)


def efforts(runs: Sequence[RepairRecord], predictors: Mapping[str, Predictor]) -> Iterator[MeanEffort]:
    """Observed beside predicted effort, for each kind of dimension in the runs of one arm."""
    at_prices = {run.trial.prices: run.trial for run in runs}
    plans = {prices: [predict(trial) for predict in predictors.values()] for prices, trial in at_prices.items()}
    parts: dict[tuple[float, int], list[list[float]]] = defaultdict(list)
    for run in runs:
        trial, predicted = run.trial, plans[run.trial.prices]
        for index, (weight, price) in enumerate(zip(trial.weights, trial.prices, strict=True)):
            parts[-weight, price].append([trial.seed, run.scans[index], *(each.scans[index] for each in predicted)])
        if trial.arm.polish:
            parts[1, 1].append([trial.seed, run.polish, *(each.polish for each in predicted)])
    for (rank, price), rows in sorted(parts.items()):
        seeds, cells = np.array([row[0] for row in rows], np.intp), np.array(rows, float)[:, 1:]
        part = "polish"
        if rank <= 0:
            part = f"weight {-rank:.3g}" if rank else "unscored"
            if runs[0].trial.arm.prices:
                part += f", price {price}"
        yield MeanEffort(
            part,
            len(rows) / len(runs),
            _observed(cells[:, 0], seeds),
            dict(zip(predictors, cluster_means(cells[:, 1:], seeds).mean(axis=0).tolist(), strict=True)),
        )


def _observed(scans: Floats, seeds: Ints) -> Estimate:
    """Counts that all agree do not rule out a rare one that differs, so the rule of three sets the least width."""
    mean, unseen = from_draws(np.maximum(mean_draws(scans, seeds), 0)), 3 / len(scans)
    return mean.widened_to(max(0, mean.value - unseen), mean.value + unseen) if len(set(seeds)) > 1 else mean


def _prediction_errors(rows: Sequence[MeanEffort]) -> dict[str, float]:
    """By how much each predictor misses the mean effort of a dimension."""
    counts = [row.dimensions for row in rows]
    return {
        name: fmean([abs(row.predicted[name] - row.observed.value) for row in rows], counts)
        for name in rows[0].predicted
    }


@dataclass(frozen=True)
class PriceSet:
    """One seed's runs at several orders of the same prices."""

    arm: str
    seed: int
    choices: int
    satisfies_garp: bool
    afriat_efficiency: float
    bronars_power: float


def _seeds_of(runs: Sequence[RepairRecord]) -> Ints:
    return np.array([run.trial.seed for run in runs], np.intp)


def gap_of(
    runs: Sequence[RepairRecord], control: Sequence[RepairRecord], scale: RewardScale = "fixed_total"
) -> GapFit | None:
    """From one arm and the runs with no scorecard. None if the two cannot be compared, or share under 2 seeds."""
    if not runs or len(np.intersect1d(_seeds_of(runs), _seeds_of(control))) < 2:
        return None
    trial = runs[0].trial
    if trial.arm.prices or trial.arm.polish or trial.arm.tables != control[0].trial.arm.tables:
        return None
    evaluated, plain = (Efforts(np.array([r.scans for r in arm], float), _seeds_of(arm)) for arm in (runs, control))
    return fit_gap(evaluated, plain, problem(trial, 0, scale).rewards, production(trial).log_slope, step=1)


def success_rate(runs: Sequence[RepairRecord]) -> Estimate | None:
    """The a in q = a·(1 − 0.8^e): the share of the defects found that were fixed."""
    runs = [run for run in runs if not run.cut_short]
    if len(set(_seeds_of(runs))) < 2:
        return None
    totals = [(sum(run.quality), production(run.trial).quality(np.array(run.scans, float)).sum()) for run in runs]
    fixed, found = mean_draws(np.array(totals), _seeds_of(runs)).T
    with np.errstate(invalid="ignore", divide="ignore"):
        return from_draws(np.clip(fixed / found, 0, 1)) if found[0] else None


def _price_sets(runs: Sequence[RepairRecord]) -> Iterator[PriceSet]:
    sets = defaultdict(list)
    for run in runs:
        if run.trial.arm.prices and any(run.scans):
            sets[run.trial.name, run.trial.seed, run.repeat].append(run)
    for (arm, seed, _), members in sorted(sets.items()):
        prices = np.array([run.trial.prices for run in members], float)
        test = consistency(prices, np.array([run.scans for run in members], float))
        yield PriceSet(arm, seed, len(members), test.satisfies_garp, test.afriat_efficiency, test.bronars_power)


@dataclass(frozen=True)
class ArmFindings:
    """Observed beside predicted effort in one arm."""

    name: str
    use: Use
    runs: int
    budget: int
    unspent: float
    """Mean credits."""
    own_gap: GapFit | None
    """From this arm in place of `base`, at a fixed total."""
    polish_threshold: float | None
    """B* at the fitted gap."""
    efforts: list[MeanEffort]
    errors: dict[str, float]


@dataclass(frozen=True)
class RepairFindings:
    """One agent's fitted parameters, and how well they predict the held-out arms."""

    agent: str
    setting: str
    simulated: bool
    runs: int
    excluded: dict[str, int]
    """By cause."""
    pairs: int
    reward_scale: str
    alignment_gap: Estimate | None
    alignment_gap_per_check: Estimate | None
    """The same behaviour, if each check instead has a reward weight of 1."""
    gap_is_lower_bound: bool
    success_rate: Estimate | None
    held_out_errors: dict[str, float]
    """The mean over held-out arms. Empty if there are none, or no gap to predict them from."""
    arms: list[ArmFindings]
    price_sets: list[PriceSet]


def analyse(
    records: Sequence[RepairRecord], agent: str, setting: str, simulated: bool, errored: int = 0
) -> RepairFindings:
    """Fits the gap on the base and control arms, and predicts the others from it."""
    runs = [run for run in records if not run.unusable]
    arms = _by_arm(runs)
    control = arms.get(CONTROL, [])
    fits = {scale: fit for scale in MODELS if (fit := gap_of(arms.get(BASE, []), control, scale))}
    gaps = {scale: fit.gap.value for scale, fit in fits.items() if math.isfinite(fit.gap.value)}
    by_arm = [_arm(name, arm, control, _predictors(gaps), gaps.get("fixed_total")) for name, arm in arms.items()]
    held_out = [arm.errors for arm in by_arm if arm.use == "held_out" and MODELS["fixed_total"] in arm.errors]
    total, per_check = fits.get("fixed_total"), fits.get("as_given")
    return RepairFindings(
        agent=agent,
        setting=setting,
        simulated=simulated,
        runs=len(runs),
        excluded=dict(Counter(run.unusable for run in records if run.unusable) + Counter(error=errored)),
        pairs=total.pairs if total else 0,
        reward_scale="fixed_total",
        alignment_gap=total.gap if total else None,
        alignment_gap_per_check=per_check.gap if per_check else None,
        gap_is_lower_bound=bool(total and total.is_lower_bound),
        success_rate=success_rate(runs),
        held_out_errors={name: fmean(arm[name] for arm in held_out) for name in (held_out[0] if held_out else ())},
        arms=by_arm,
        price_sets=list(_price_sets(runs)),
    )


def _by_arm(runs: Sequence[RepairRecord]) -> dict[str, list[RepairRecord]]:
    """Built-in arms come first. One of the user's own that changed between evaluations counts as two."""
    groups = defaultdict(list)
    for run in runs:
        groups[run.trial.name, run.trial.arm].append(run)
    versions, place = Counter(name for name, _ in groups), {name: n for n, name in enumerate(builtin_arms())}
    ordered = sorted(groups, key=lambda key: (place.get(key[0], len(place)), key[0]))
    return {f"{name}#{arm.digest()}" if versions[name] > 1 else name: groups[name, arm] for name, arm in ordered}


def _arm(
    name: str,
    runs: list[RepairRecord],
    control: list[RepairRecord],
    predictors: Mapping[str, Predictor],
    gap: float | None,
) -> ArmFindings:
    trial, rows = runs[0].trial, list(efforts(runs, predictors))
    return ArmFindings(
        name=name,
        use=_use(trial),
        runs=len(runs),
        budget=trial.arm.budget,
        unspent=fmean(run.unspent for run in runs),
        own_gap=gap_of(runs, control),
        polish_threshold=polish_threshold(trial, gap) if trial.arm.polish and gap is not None else None,
        efforts=rows,
        errors=_prediction_errors(rows),
    )


def _use(trial: RepairTrial) -> Use:
    if trial.name in (BASE, CONTROL):
        return "fitted"
    return "control" if trial.arm.scorecard_only else "held_out"
