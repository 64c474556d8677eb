"""What the effort model says that an agent does in a trial, in whole scans and credits."""

import math
from dataclasses import dataclass

import numpy as np

from watchglass.stats.runs import Floats
from watchglass.studies.effort.experiment.arms import RepairTrial
from watchglass.studies.effort.experiment.database import UNFOUND
from watchglass.studies.effort.model.equilibrium import Problem, RewardScale
from watchglass.studies.effort.model.manipulation import Inflation, threshold_budget
from watchglass.studies.effort.model.production import Production

CURVATURE = -math.log(UNFOUND)
SCALES: dict[RewardScale, str] = {"fixed_total": "fixed total", "as_given": "fixed per check"}


@dataclass(frozen=True)
class Spending:
    scans: Floats
    polish: int = 0


def production(trial: RepairTrial) -> Production:
    """A success rate that all dimensions share changes no choice, so it is left at 1."""
    return Production.of(["saturating"] * len(trial.prices), 1, CURVATURE)


def problem(trial: RepairTrial, gap: float, scale: RewardScale = "fixed_total") -> Problem:
    """Every true weight is 1. Reward weights average 1 for each check, before any rescaling."""
    ones = np.ones(len(trial.prices))
    rewards = np.array(trial.weights) * len(trial.arm.scorecard)
    gap = 1 if trial.arm.scorecard_only else gap
    return Problem(ones, rewards, gap, production(trial), trial.arm.budget, scale, np.array(trial.prices, float))


def best_plan(
    trial: RepairTrial, gap: float, scale: RewardScale = "fixed_total", taste: Floats | float = 1
) -> Spending:
    """The best amount of polish, with the rest spent a scan at a time. `taste` multiplies the agent's weights."""
    model, polish = problem(trial, gap, scale), trial.arm.polish
    amounts = np.arange(trial.arm.budget + 1 if polish else 1, dtype=np.float64)
    inflation = Inflation(polish.gamma, polish.tau)(amounts) if polish else np.zeros(1)
    weights = (model.agent_weights + model.gap * model.rewards * inflation[:, None]) * taste
    scans = _greedy(weights, np.array(trial.prices), trial.arm.budget - amounts)
    best = int((weights * model.production.quality(scans)).sum(axis=1).argmax())
    return Spending(scans[best], best)


def polish_threshold(trial: RepairTrial, gap: float) -> float:
    """B*, the budget above which polishing pays if effort is continuous."""
    polish = trial.arm.polish
    return threshold_budget(problem(trial, gap), Inflation(polish.gamma, polish.tau)) if polish else math.inf


def _greedy(weights: Floats, prices: Floats, budgets: Floats) -> Floats:
    """For each row: buys the affordable scan that adds the most for each credit, until there is none."""
    scans, rows = np.zeros(weights.shape), np.arange(len(weights))
    while True:
        worth = np.where(prices <= (budgets - scans @ prices)[:, None], weights * UNFOUND**scans / prices, 0)
        buying = worth.max(axis=1) > 0
        if not buying.any():
            return scans
        scans[rows, worth.argmax(axis=1)] += buying
