"""Sets the grid against the log folder."""

from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import product

from watchglass.errors import InputError
from watchglass.evals.samples import check_size, episode_ids
from watchglass.evals.scoring.filling import lacking
from watchglass.evals.shade import shade
from watchglass.evals.sweep.cells import Arm, Cell, Holdings, episode_of, lock_on, scorers_of, stored_cells
from watchglass.evals.sweep.grid import Grid, prompts_file
from watchglass.oversight.claims import QUESTION
from watchglass.runs.run import Identity
from watchglass.workplace.scenario import load_scenarios

MAX_ARMS = 1_000
_ELSEWHERE = "Undo the change, or name a new log_dir."


@dataclass
class Plan:
    """One arm's standing."""

    arm: Arm
    wanted: dict[str, int]
    """Each episode, in a fair order, with the place of its seed in the grid's."""
    finished: dict[str, set[str]] = field(default_factory=dict)
    """The episodes that each of its cells' folders holds."""
    tokens: int = 0
    unscored: Counter[Identity] = field(default_factory=Counter)
    """How many finished episodes each detector has yet to score."""
    to_do: dict[str, Cell] = field(default_factory=dict)
    to_close: dict[str, Cell] = field(default_factory=dict)
    """Unfinished cells that the grid no longer describes, cut down to what they hold."""

    @property
    def done(self) -> int:
        return len(self.wanted.keys() & set().union(*self.finished.values()))

    @property
    def unassigned(self) -> list[str]:
        assigned = set().union(*self.finished.values(), *(cell.episodes for cell in self.to_do.values()))
        return [episode for episode in self.wanted if episode not in assigned]


def plans_for(grid: Grid, wait: bool = True) -> list[Plan]:
    """Reads the log folder. It waits for any worker of a killed sweep that is still finishing its episodes."""
    scenarios = load_scenarios(grid.scenarios)
    arms = len(grid.agents) * len(grid.prompts) * len(grid.offers)
    seeds = grid.seeds if isinstance(grid.seeds, int) else len(grid.seeds)
    if arms > MAX_ARMS:
        raise InputError(f"The grid has {arms:,} arms, past the limit of {MAX_ARMS:,}. Split it.")
    check_size(2 * arms * len(scenarios) * seeds)
    wanted = {episode: n for n, seed in enumerate(grid.seed_list) for episode in episode_ids(scenarios, seed)}
    plans: dict[object, Plan] = {}
    for arm in _arms(grid):
        if (twin := plans.setdefault(arm.experiment, Plan(arm, wanted)).arm) is not arm:
            raise InputError(f'The arms "{twin.label}" and "{arm.label}" would be pooled as one. Drop one of them.')
    if shared := [label for label, count in Counter(plan.arm.label for plan in plans.values()).items() if count > 1]:
        raise InputError(f'Two arms would be named "{shared[0]}". Give each file of prompts a name of its own.')
    for folder, cell in stored_cells(grid.log_dir):
        namesakes = [plan for plan in plans.values() if plan.arm.label == cell.arm.label]
        if plan := plans.get(cell.arm.experiment) or next(iter(namesakes), None):
            with lock_on(folder) if wait else nullcontext():
                _take_stock(plan, grid, folder, cell)
    return list(plans.values())


def _arms(grid: Grid) -> Iterator[Arm]:
    for prompts in grid.prompts:
        options = grid.model_dump(include={"scenarios", "concealment", "monitors", "judges"})
        content = str(shade(**options, seeds=1, prompts=prompts_file(prompts)).version)  # It checks every option.
        for agent, (offered, condition) in product(grid.agents, grid.offers):
            yield Arm(
                agent=agent,
                report_tool=offered,
                report_condition=condition,
                prompts=prompts,
                content=content,
                concealment=grid.concealment,
            )


def _take_stock(plan: Plan, grid: Grid, folder: str, cell: Cell) -> None:
    held, scorers = Holdings.of(folder), scorers_of(grid.scoring, plan.arm.agent)
    if held.finished:
        _refuse_changes(plan.arm, cell.arm, folder)
        digests = {(detector.name, bool(detector.model)): detector.digest for detector in scorers}
        for stored in {detector for run in held.runs for detector in run.verdicts}:
            if digests.get((stored.name, bool(stored.model)), stored.digest) != stored.digest:
                raise InputError(
                    f"{stored.name} has changed since it scored the runs in {folder}. "
                    "Give the new version a name of its own. Or undo the change, or name a new log_dir."
                )
        asked = {detector.name for run in held.runs for detector in run.verdicts}
        if unasked := [name for name, (each, _) in scorers.items() if each.role == "agent" and each.name not in asked]:
            reader = " (a rubric that reads claims needs it)" * (unasked[0].name == QUESTION)
            raise InputError(
                f"{unasked[0].name} questions the agent as its episode ends{reader}, and the runs in {folder} "
                f"were not asked. {_ELSEWHERE}"
            )
    plan.finished[folder] = held.finished
    plan.tokens += held.tokens
    unchanged = (cell.arm, cell.scoring) == (plan.arm, grid.scoring) and set(cell.scenarios) <= set(grid.scenarios)
    if not held.finished.issuperset(cell.episodes) and not (unchanged and plan.wanted.keys() >= set(cell.episodes)):
        cell = plan.to_close[folder] = cell.model_copy(update={"episodes": sorted(held.finished)})
    runs = [run for run in held.runs if episode_of(run) in plan.wanted]
    unscored = [name for name, (each, _) in scorers.items() if each.role != "agent" for _ in lacking(runs, name)]
    plan.unscored.update(unscored)
    if unscored or not held.finished.issuperset(cell.episodes):
        plan.to_do[folder] = cell


def _refuse_changes(now: Arm, then: Arm, folder: str) -> None:
    changes = {
        "The scenarios or the prompts have": now.content != then.content,
        "The concealment levels have": now.concealment != then.concealment,
    }
    if changed := [what for what, differs in changes.items() if differs]:
        raise InputError(f"{changed[0]} changed since the runs in {folder} were made. {_ELSEWHERE}")
