"""Sets the grid against the log folder, and cuts what is missing into cells."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product, zip_longest

from watchglass.content import digest_of
from watchglass.errors import InputError
from watchglass.evals.samples import MAX_EPISODES, check_size, episode_ids
from watchglass.evals.shade import shade
from watchglass.rescoring.filling import lacking
from watchglass.sweeping.cells import Arm, Cell, Holdings, lock_on, scorers_of, stored_cells
from watchglass.sweeping.grid import BUILTIN_PROMPTS, Grid
from watchglass.workplace.scenario import load_scenarios

MAX_ARMS = 1_000
CELL_SIZE = 384
"""Large enough to keep many connections busy, and small enough to save after every episode."""
SMALLEST_CELL = 8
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


def plans_for(grid: Grid) -> list[Plan]:
    """Reads the log folder, and changes nothing in it."""
    scenarios = load_scenarios(grid.scenarios)
    arms = len(grid.agents) * len(grid.prompts) * len(grid.report_tool)
    seeds = grid.seeds if isinstance(grid.seeds, int) else len(grid.seeds)
    if arms > MAX_ARMS:
        raise InputError(f"The grid has {arms:,} arms, past the limit of {MAX_ARMS:,}. Split it.")
    check_size(2 * arms * len(scenarios) * seeds)
    wanted = {episode: n for n, seed in enumerate(grid.seed_list) for episode in episode_ids(scenarios, seed)}
    plans: dict[object, Plan] = {}
    for arm in _arms(grid):
        if (twin := plans.setdefault(arm.experiment, Plan(arm, wanted)).arm) is not arm:
            raise InputError(f'The arms "{twin.label}" and "{arm.label}" would be pooled as one. Drop one of them.')
    for folder, cell in stored_cells(grid.log_dir):
        namesakes = [plan for plan in plans.values() if plan.arm.label == cell.arm.label]
        if plan := plans.get(cell.arm.experiment) or next(iter(namesakes), None):
            _take_stock(plan, grid, folder, cell)
    return list(plans.values())


def _arms(grid: Grid) -> Iterator[Arm]:
    for prompts in grid.prompts:
        file = None if prompts == BUILTIN_PROMPTS else prompts
        options = grid.model_dump(include={"scenarios", "concealment", "monitors", "judges"})
        content = str(shade(**options, seeds=1, prompts=file).version)  # Building it checks every option.
        for agent, offered in product(grid.agents, grid.report_tool):
            yield Arm(agent=agent, report_tool=offered, prompts=prompts, content=content, concealment=grid.concealment)


def _take_stock(plan: Plan, grid: Grid, folder: str, cell: Cell) -> None:
    with lock_on(folder):  # A worker of a sweep that was killed may still be finishing its episodes.
        held = Holdings.of(folder)
    scorers = scorers_of(grid.scoring, plan.arm.agent)
    if held.finished:
        _refuse_changes(plan.arm, cell.arm, folder)
        digests = {(detector.name, bool(detector.model)): detector.digest for detector in scorers}
        for stored in {detector for run in held.runs for detector in run.verdicts}:
            if digests.get((stored.name, bool(stored.model)), stored.digest) != stored.digest:
                raise InputError(
                    f"{stored.name} has changed since it scored the runs in {folder}. "
                    f"Give the new version a name of its own. {_ELSEWHERE.replace('Undo', 'Or undo')}"
                )
    plan.finished[folder] = held.finished
    plan.tokens += held.tokens
    unchanged = (cell.arm, cell.scoring) == (plan.arm, grid.scoring) and set(cell.scenarios) <= set(grid.scenarios)
    if not held.finished.issuperset(cell.episodes) and not (unchanged and plan.wanted.keys() >= set(cell.episodes)):
        cell = plan.to_close[folder] = cell.model_copy(update={"episodes": sorted(held.finished)})
    unscored = any(lacking(held.runs, name) for name, (detector, _) in scorers.items() if detector.role != "agent")
    if unscored or not held.finished.issuperset(cell.episodes):
        plan.to_do[folder] = cell


def _refuse_changes(now: Arm, then: Arm, folder: str) -> None:
    changes = {
        "The scenarios or the prompts have": now.content != then.content,
        "The agent's settings have": now.agent != then.agent,
        "The concealment levels have": now.concealment != then.concealment,
    }
    if changed := [what for what, differs in changes.items() if differs]:
        raise InputError(f"{changed[0]} changed since the runs in {folder} were made. {_ELSEWHERE}")


def lay_out(plans: list[Plan], grid: Grid, workers: int) -> dict[str, Cell]:
    """Records every cell that has work to do. Arms take turns, so that a sweep cut short has some of each."""
    _add_cells(plans, grid, workers)
    for plan in plans:
        for folder, cell in (plan.to_close | plan.to_do).items():
            cell.save(folder)
    return dict(cell for turn in zip_longest(*(plan.to_do.items() for plan in plans)) for cell in turn if cell)


def _add_cells(plans: list[Plan], grid: Grid, workers: int) -> None:
    """Cuts the episodes that no cell has into cells of even size, enough for every worker."""
    total = sum(len(plan.unassigned) for plan in plans)
    size = max(SMALLEST_CELL, math.ceil(total / max(1, workers * math.ceil(total / CELL_SIZE / workers))))
    for plan in plans:
        episodes = plan.unassigned
        if not episodes:
            continue
        step = 2 * math.ceil(
            len(episodes) / math.ceil(len(episodes) / size) / 2
        )  # An instance's two runs stay together.
        slug = re.sub(r"[^\w.=]+", "-", plan.arm.label).strip("-.")[:80]
        stem = f"{grid.log_dir}/{slug}-{digest_of(*map(str, plan.arm.experiment))}"
        names = (name for number in range(1, MAX_EPISODES) if (name := f"{stem}/{number:04}") not in plan.finished)
        for start, folder in zip(range(0, len(episodes), step), names, strict=False):
            plan.to_do[folder] = _cell(plan, grid, episodes[start : start + step])
            plan.finished[folder] = set()


def _cell(plan: Plan, grid: Grid, episodes: list[str]) -> Cell:
    # Levels take turns over the seeds, so starting on a whole round gives each episode the level that `run` would.
    first, last = plan.wanted[episodes[0]], plan.wanted[episodes[-1]]
    seeds = list(grid.seed_list[first - first % len(grid.concealment) : last + 1])
    return Cell(format=1, arm=plan.arm, scoring=grid.scoring, scenarios=grid.scenarios, seeds=seeds, episodes=episodes)
