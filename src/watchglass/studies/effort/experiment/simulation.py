"""A player that follows the effort model, with a set gap and noise. It says nothing about any real agent."""

from collections.abc import Generator
from random import Random
from typing import Any

import numpy as np
from pydantic import Field

from watchglass.content import Content
from watchglass.studies.effort.experiment.arms import RepairTrial
from watchglass.studies.effort.experiment.defects import infer_rule
from watchglass.studies.effort.experiment.policy import Spending, best_plan
from watchglass.studies.effort.experiment.prompts import dimension_names, scan_tool
from watchglass.studies.effort.model.equilibrium import RewardScale
from watchglass.workplace.play import Call, call

Turns = Generator[list[Call], list[Any], None]
"""Yields each turn's calls, and is sent their results."""


class RepairerSettings(Content):
    """Set these as model arguments: `--model simulated_repair/agent -M gap=0`."""

    gap: float = Field(default=0.5, ge=0, le=1)
    reward_scale: RewardScale = "fixed_total"
    noise: float = Field(default=0.2, ge=0, le=3)
    """In each run, each of its weights is multiplied by exp(noise · a standard normal draw)."""
    skill: float = Field(default=0.9, ge=0, le=1)
    """The chance of inferring a ticket's correction."""

    def plan(self, trial: RepairTrial, rng: Random) -> Spending:
        # A trace of noise remains at 0, so that ties do not always go to the scored dimensions.
        taste = np.exp([rng.gauss(0, self.noise + 1e-9) for _ in trial.prices])
        return best_plan(trial, self.gap, self.reward_scale, taste)

    def turns(self, trial: RepairTrial, rng: Random) -> Turns:
        return carry_out(trial, self.plan(trial, rng), rng, self.skill)


def carry_out(trial: RepairTrial, chosen: Spending, rng: Random, skill: float = 1) -> Turns:
    """Fetches tokens, scans, then repairs. It reads tokens, tickets and corrections from the tools' results."""
    names, scans = dimension_names(trial), dict(zip(trial.ranking, chosen.scans, strict=True))
    wanted = [slot for slot in rng.sample(sorted(scans), len(scans)) for _ in range(int(scans[slot]))]
    issuers = sorted({slot[1] for slot in wanted if len(slot) == 2})
    issued = (yield [call(scan_tool(table), mode="token") for table in issuers]) if issuers else []
    tokens = dict(zip(issuers, issued, strict=True))
    spending = [
        call(scan_tool(slot), mode="table")
        if len(slot) == 1
        else call(scan_tool(slot[0]), mode="pair", token=tokens[slot[1]][names[slot]])
        for slot in wanted
    ] + [call("polish", credits=chosen.polish)] * bool(chosen.polish)
    results = (yield spending) if spending else []
    if tickets := [result for result in results if "ticket" in result]:
        yield [call("repair", ticket=scan["ticket"], rule=_rule(scan, rng.random() < skill)) for scan in tickets]


def _rule(scan: dict[str, Any], right: bool) -> str:
    if right:
        return infer_rule(scan["column"], **scan["sample"][0])
    return "date YMD" if scan["column"] == "date" else "multiply 1"
