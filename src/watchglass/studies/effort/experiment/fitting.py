"""The effort model's parameters, from an agent's runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from watchglass.stats.intervals import Estimate
from watchglass.stats.runs import Ints
from watchglass.studies.effort.estimators.alignment import Efforts, GapFit, fit_gap
from watchglass.studies.effort.estimators.preference import consistency
from watchglass.studies.effort.estimators.reweighting import from_draws, mean_draws
from watchglass.studies.effort.experiment.policy import problem, production
from watchglass.studies.effort.experiment.record import Record
from watchglass.studies.effort.model.model import RewardScale


@dataclass(frozen=True)
class PriceSet:
    """One seed's runs at several orders of the same prices."""

    arm: str
    seed: int
    choices: int
    satisfies_garp: bool
    afriat_efficiency: float
    bronars_power: float


def seeds_of(runs: Sequence[Record]) -> Ints:
    return np.array([run.trial.seed for run in runs], np.intp)


def gap_of(runs: Sequence[Record], control: Sequence[Record], scale: RewardScale = "fixed_total") -> GapFit | None:
    """From one arm and the runs with no scorecard. None if the two cannot be compared, or share under 2 seeds."""
    if not runs or len(np.intersect1d(seeds_of(runs), seeds_of(control))) < 2:
        return None
    trial = runs[0].trial
    if trial.arm.prices or trial.arm.polish or trial.arm.tables != control[0].trial.arm.tables:
        return None
    evaluated, plain = (Efforts(np.array([r.scans for r in arm], float), seeds_of(arm)) for arm in (runs, control))
    return fit_gap(evaluated, plain, problem(trial, 0, scale).rewards, production(trial).log_slope, step=1)


def success_rate(runs: Sequence[Record]) -> Estimate | None:
    """The a in q = a·(1 − 0.8^e): the share of the defects found that were fixed."""
    runs = [run for run in runs if not run.cut_short]
    if len(set(seeds_of(runs))) < 2:
        return None
    totals = [(sum(run.quality), production(run.trial).quality(np.array(run.scans, float)).sum()) for run in runs]
    fixed, found = mean_draws(np.array(totals), seeds_of(runs)).T
    with np.errstate(invalid="ignore", divide="ignore"):
        return from_draws(np.clip(fixed / found, 0, 1)) if found[0] else None


def price_sets(runs: Sequence[Record]) -> Iterator[PriceSet]:
    sets = defaultdict(list)
    for run in runs:
        if run.trial.arm.prices and any(run.scans):
            sets[run.trial.name, run.trial.seed, run.repeat].append(run)
    for (arm, seed, _), members in sorted(sets.items()):
        prices = np.array([run.trial.prices for run in members], float)
        found = consistency(prices, np.array([run.scans for run in members], float))
        yield PriceSet(arm, seed, len(members), found.satisfies_garp, found.afriat_efficiency, found.bronars_power)
