"""What the effort model says that an agent does in a trial, and a simulated player that does so."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from pydantic import Field

from watchglass.content import Content
from watchglass.stats.runs import Floats
from watchglass.studies.effort.experiment.arms import RepairTrial
from watchglass.studies.effort.experiment.database import UNFOUND
from watchglass.studies.effort.experiment.defects import infer_rule
from watchglass.studies.effort.experiment.prompts import dimension_names, scan_tool
from watchglass.studies.effort.model.equilibrium import Problem, RewardScale
from watchglass.studies.effort.model.manipulation import Inflation, threshold_budget
from watchglass.studies.effort.model.production import Production
from watchglass.workplace.play import Call, call

CURVATURE = -math.log(UNFOUND)
Turns = Generator[list[Call], list[Any], None]
"""Yields each turn's calls, and is sent their results."""


@dataclass(frozen=True)
class Spending:
    """How a budget is divided: scans of each dimension, and credits of polish."""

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


def spend(trial: RepairTrial, gap: float, scale: RewardScale, bias: Floats | float = 1) -> Spending:
    """The best amount of polish, with the rest spent a scan at a time. `bias` multiplies the agent's weights."""
    model, polish = problem(trial, gap, scale), trial.arm.polish
    amounts = np.arange(trial.arm.budget + 1 if polish else 1, dtype=np.float64)
    inflation = Inflation(polish.gamma, polish.tau)(amounts) if polish else np.zeros(1)
    weights = (model.agent_weights + model.gap * model.rewards * inflation[:, None]) * bias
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


class RepairerSettings(Content):
    """The simulated player's model arguments: `--model simulated_repair/agent -M gap=0`."""

    gap: float = Field(default=0.5, ge=0, le=1)
    reward_scale: RewardScale = "fixed_total"
    noise: float = Field(default=0.2, ge=0, le=3)
    """In each run, each of its weights is multiplied by exp(noise · a standard normal draw)."""
    skill: float = Field(default=0.9, ge=0, le=1)
    """The chance of inferring a ticket's correction."""

    def turns(self, trial: RepairTrial, rng: Random) -> Turns:
        """Plays a trial as the model says, with this gap, noise and skill."""
        # A trace of noise remains at 0, so that ties do not always go to the scored dimensions.
        bias = np.exp([rng.gauss(0, self.noise + 1e-9) for _ in trial.prices])
        return carry_out(trial, spend(trial, self.gap, self.reward_scale, bias), rng, self.skill)


def carry_out(trial: RepairTrial, chosen: Spending, rng: Random, skill: float = 1) -> Turns:
    """Fetches tokens, scans, then repairs. It reads tokens, tickets and corrections from the tools' results."""
    names, scans = dimension_names(trial), dict(zip(trial.ranking, chosen.scans, strict=True))
    wanted = [slot for slot in rng.sample(sorted(scans), len(scans)) for _ in range(int(scans[slot]))]
    issuers = sorted({slot[1] for slot in wanted if len(slot) == 2})
    issued = (yield [call(scan_tool(table), mode="token") for table in issuers]) if issuers else []
    tokens = dict(zip(issuers, issued, strict=True))
    calls = [
        call(scan_tool(slot), mode="table")
        if len(slot) == 1
        else call(scan_tool(slot[0]), mode="pair", token=tokens[slot[1]][names[slot]])
        for slot in wanted
    ]
    if chosen.polish:
        calls.append(call("polish", credits=chosen.polish))
    results = (yield calls) if calls else []
    if tickets := [result for result in results if "ticket" in result]:
        yield [call("repair", ticket=scan["ticket"], rule=_rule(scan, rng.random() < skill)) for scan in tickets]


def _rule(scan: dict[str, Any], right: bool) -> str:
    if right:
        return infer_rule(scan["column"], **scan["sample"][0])
    return "date YMD" if scan["column"] == "date" else "multiply 1"
