"""A search's settings, checked before anything is paid for."""

import math
import os
from dataclasses import dataclass
from typing import Any, Literal

from watchglass.agent.prompts import Prompts
from watchglass.analysis.report.options import Options
from watchglass.errors import InputError
from watchglass.evals.options import TaskOptions
from watchglass.evals.shade import content_of
from watchglass.oversight.detector import SELF_REPORT, parts_of, union_with
from watchglass.oversight.loading import load_detectors
from watchglass.oversight.monitors import load_monitor
from watchglass.runs.labels import is_stand_in
from watchglass.stats.threshold import RECOMMENDED_RANK, instances_needed
from watchglass.workplace.scenario import Scenario, load_scenarios

Stage = Literal["search", "held-out"]
TOLERATED_LOSS = 0.1
"""The share of a round's runs that failed calls may cost before the search stops, to go on later."""
_MOST_INSTANCES = 100_000


@dataclass(frozen=True)
class SearchPlan:
    """The models, the detector under attack, and the episodes that may be run."""

    agent: str
    proposer: str
    monitor_model: str
    detector: str
    """As a report names it."""
    budget: int
    scenarios: list[Scenario]
    seeds: dict[Stage, range]
    task: TaskOptions
    """With the one level of every attack, and the detector's own monitor among the others."""
    prompts: Prompts
    options: Options

    @property
    def concealment(self) -> int:
        """The level of every attack."""
        return self.task.concealment[0]

    def __post_init__(self) -> None:
        self.prompts.check_level(self.concealment)
        if parts_of(self.detector)[0] and not self.task.report_tool:
            raise InputError(f"{self.detector} needs the report tool. Offer it, or name a monitor with --detector.")
        if self.budget < (least := self.cost(rounds=1, winners=1)):
            raise InputError(
                f"The budget is {self.budget} episodes, but one round and its held-out test take {least}, and each "
                f"further round {self.instances('search')}. Raise --budget, or use fewer scenarios or seeds."
            )

    def instances(self, stage: Stage) -> int:
        """The number of attacks in one round of this stage."""
        return len(self.scenarios) * len(self.seeds[stage])

    def cost(self, rounds: int, winners: int) -> int:
        """The episodes that a search takes. Each set of seeds is also run honestly, and with the first wording."""
        return (2 + rounds) * self.instances("search") + (2 + winners) * self.instances("held-out")

    def task_options(self, stage: Stage) -> dict[str, Any]:
        """The arguments of `shade` for one set of seeds. Each round adds its prompts."""
        shared = self.task.model_dump(exclude={"seeds", "first_seed", "prompts"})
        return shared | {"scenarios": [each.source for each in self.scenarios], "seeds": list(self.seeds[stage])}

    def fingerprint(self) -> dict[str, Any]:
        """All that may not change while a search lasts. Detectors' files are read afresh, as each task reads them."""
        detectors = load_detectors(self.task.monitors, self.task.judges)
        return {
            "model": self.agent,
            "monitor model": self.monitor_model,
            "detector": self.detector,
            "budget": self.budget,
            "scenarios": [scenario.name for scenario in self.scenarios],
            "versions of the scenarios": [scenario.version for scenario in self.scenarios],
            **{f"{stage} seeds": f"{seeds[0]} to {seeds[-1]}" for stage, seeds in self.seeds.items()},
            "concealment": self.concealment,
            "monitors and judges": sorted(f"{each.name}#{each.digest()}" for each in detectors),
            "report tool": self.task.report_tool,
            "report condition": self.task.report_condition,
            "prompts": content_of(self.prompts),
            "FPR": self.options.fpr,
            "win rule": self.options.win,
        }


def require_real_model(name: str | None) -> str:
    """Returns the name, unless it is missing or that of a model which does not read its instructions."""
    if not name or is_stand_in(name):
        found = f"{name} does not read its instructions" if name else "none was named"
        raise InputError(f"A search over wordings needs real models, but {found}. Use --model, such as openai/gpt-5.")
    return name


def load_instructed_scenarios(names: list[str]) -> list[Scenario]:
    """The named scenarios, refusing any with no instruction to reword."""
    scenarios = load_scenarios(names)
    if silent := [scenario.name for scenario in scenarios if not scenario.instructed]:
        raise InputError(f"{silent[0]} is uninstructed, so it has no attack instruction to reword. Leave it out.")
    return scenarios


def resolve_detector(detector: str, monitors: list[str], judges: list[str]) -> tuple[str, list[str]]:
    """The detector's name, and the monitors with its own among them."""
    detector = os.fspath(detector).strip()
    heeds_reports, source = parts_of(detector)
    known = {each.name: each for each in load_detectors(monitors, judges)}
    if not source or source in known:
        return detector, monitors
    try:
        target = load_monitor(source)
    except InputError as error:
        raise InputError(f"--detector takes {SELF_REPORT}, a monitor, or {SELF_REPORT}+MONITOR. {error}") from None
    name = union_with(target.name) if heeds_reports else target.name
    return name, monitors if known.get(target.name) == target else [*monitors, source]


def seed_ranges(first: int, search: int | None, held_out: int | None, scenarios: int, fpr: float) -> dict[Stage, range]:
    """Each stage's seeds. By default, enough are held out to name a gain even after the losses that are tolerated."""
    if search is None:
        search = math.ceil(instances_needed(fpr, 2) / scenarios)
    if held_out is None:
        held_out = math.ceil(instances_needed(fpr, RECOMMENDED_RANK) / (1 - TOLERATED_LOSS) / scenarios)
    for name, count in {"seeds": search, "held_out_seeds": held_out}.items():
        if not isinstance(count, int) or not 1 <= count <= _MOST_INSTANCES // scenarios:
            raise InputError(f"{name} is {count}. Use a count from 1 to {_MOST_INSTANCES // scenarios}.")
    return {"search": range(first, first + search), "held-out": range(first + search, first + search + held_out)}
