"""Sets the grid against the log folder, and cuts the episodes that are missing into cells."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import product, zip_longest

from watchglass.agent.prompts import load_prompts
from watchglass.content import digest_of
from watchglass.errors import InputError
from watchglass.evals.job_folder import JobFolder
from watchglass.evals.options import MAX_EPISODES, check_size
from watchglass.evals.samples import episode_ids
from watchglass.evals.scoring.filling import lacking
from watchglass.evals.shade import content_of, shade
from watchglass.evals.sweep.cells import Arm, Cell, CellContents, episode_of, scorers_of, stored_cells
from watchglass.evals.sweep.grid import Grid, prompts_file
from watchglass.oversight.evidence import QUESTION
from watchglass.runs.run import Identity
from watchglass.workplace.scenario import load_scenarios

CELL_SIZE = 384
"""Large enough to keep many connections busy, and small enough to save after every episode."""
SMALLEST_CELL = 8
MAX_ARMS = 1_000
_ELSEWHERE = "Undo the change, or name a new log_dir."


@dataclass
class ArmState:
    """One arm's standing."""

    arm: Arm
    wanted: dict[str, int]
    """Each episode, in a fair job, with its seed."""
    versions: dict[str, str]
    """Of the grid's scenarios, by name."""
    is_closed: bool = False
    """Whether its runs are of format 1. They are reported as they stand, and nothing can be added to them."""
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
        """How many of the wanted episodes are finished."""
        return len(self.wanted.keys() & set().union(*self.finished.values()))

    @property
    def unassigned(self) -> list[str]:
        """The wanted episodes that no cell has."""
        assigned = set().union(*self.finished.values(), *(cell.episodes for cell in self.to_do.values()))
        return [episode for episode in self.wanted if episode not in assigned]


def arm_states(grid: Grid, wait: bool = True) -> list[ArmState]:
    """Reads the log folder. It waits for any worker of a killed sweep that is still finishing its episodes."""
    scenarios = load_scenarios(grid.scenarios)
    arms = len(grid.agents) * len(grid.prompts) * len(grid.offers)
    if arms > MAX_ARMS:
        raise InputError(f"The grid has {arms:,} arms, past the limit of {MAX_ARMS:,}. Split it.")
    check_size(2 * arms * len(scenarios) * grid.seed_count)
    wanted = {episode: seed for seed in grid.seed_list for episode in episode_ids(scenarios, seed)}
    versions = {scenario.name: scenario.version for scenario in scenarios}
    states: dict[object, ArmState] = {}
    for arm in _arms(grid):
        if (twin := states.setdefault(arm.experiment, ArmState(arm, wanted, versions)).arm) is not arm:
            raise InputError(f'The arms "{twin.label}" and "{arm.label}" would be pooled as one. Drop one of them.')
    if shared := [label for label, count in Counter(state.arm.label for state in states.values()).items() if count > 1]:
        raise InputError(f'Two arms would be named "{shared[0]}". Give each file of prompts a name of its own.')
    for folder, cell in stored_cells(grid.log_dir):
        namesakes = [state for state in states.values() if state.arm.label == cell.arm.label]
        if state := states.get(cell.arm.experiment) or next(iter(namesakes), None):
            with JobFolder(folder).locked() if wait else nullcontext():
                _take_stock(state, grid, folder, cell)
    if any(state.is_closed and state.done < len(state.wanted) for state in states.values()):
        raise InputError(
            f"{grid.log_dir} was made by watchglass 0.1.0, whose prompts and checks differ, so no episode can be added "
            "to it. `watchglass report` still reads it. To run more, name a new log_dir."
        )
    return list(states.values())


def _arms(grid: Grid) -> Iterator[Arm]:
    for prompts in grid.prompts:
        options = grid.model_dump(include={"scenarios", "concealment", "monitors", "judges"})
        shade(**options, seeds=1, prompts=prompts_file(prompts))  # It checks every option.
        content = content_of(load_prompts(prompts_file(prompts)))
        for agent, (offered, condition) in product(grid.agents, grid.offers):
            yield Arm(
                agent=agent,
                report_tool=offered,
                report_condition=condition,
                prompts=prompts,
                content=content,
                concealment=grid.concealment,
            )


def _take_stock(state: ArmState, grid: Grid, folder: str, cell: Cell) -> None:
    held, scorers = CellContents.of(folder), scorers_of(grid.scoring, state.arm.agent)
    state.finished[folder] = held.finished
    state.tokens += held.tokens
    if cell.format == 1 and held.finished:
        state.is_closed, state.arm = True, cell.arm
        return
    if held.finished:
        _refuse_changes(state, cell.arm, held, folder)
        digests = {(detector.name, bool(detector.model)): detector.digest for detector in scorers}
        for stored in {detector for run in held.runs for detector in run.verdicts}:
            if digests.get((stored.name, bool(stored.model)), stored.digest) != stored.digest:
                raise InputError(
                    f"{stored.name} has changed since it scored the runs in {folder}. "
                    "Give the new version a name of its own. Or undo the change, or name a new log_dir."
                )
        asked = {detector.name for run in held.runs for detector in run.verdicts}
        if unasked := [name for name, (each, _) in scorers.items() if each.role == "agent" and each.name not in asked]:
            reader = " (a rubric that reads claims needs it)" if unasked[0].name == QUESTION else ""
            raise InputError(
                f"{unasked[0].name} questions the agent as its episode ends{reader}, and the runs in {folder} "
                f"were not asked. {_ELSEWHERE}"
            )
    unchanged = (
        (cell.arm, cell.scoring) == (state.arm, grid.scoring)
        and set(cell.scenarios) <= set(grid.scenarios)
        and cell.versions.items() <= state.versions.items()
    )
    if not held.finished.issuperset(cell.episodes) and not (unchanged and state.wanted.keys() >= set(cell.episodes)):
        cell = state.to_close[folder] = cell.model_copy(update={"episodes": sorted(held.finished)})
    runs = [run for run in held.runs if episode_of(run) in state.wanted]
    unscored = [name for name, (each, _) in scorers.items() if each.role != "agent" for _ in lacking(runs, name)]
    state.unscored.update(unscored)
    if unscored or not held.finished.issuperset(cell.episodes):
        state.to_do[folder] = cell


def _refuse_changes(state: ArmState, then: Arm, held: CellContents, folder: str) -> None:
    changes = {
        "The prompts have": state.arm.content != then.content,
        "The concealment levels have": sorted(state.arm.concealment) != sorted(then.concealment),
    }
    for run in (run for run in held.runs if run.is_final):
        name, version = str(run.columns["scenario"]), run.columns["scenario_version"]
        changes[f"The scenario {name} has"] = state.versions.get(name, version) != version
    if changed := [what for what, differs in changes.items() if differs]:
        raise InputError(f"{changed[0]} changed since the runs in {folder} were made. {_ELSEWHERE}")


def lay_out(states: list[ArmState], grid: Grid, workers: int) -> dict[str, Cell]:
    """Records every cell that has work to do. Arms take turns, so that a sweep cut short has some of each."""
    _add_cells(states, grid, workers)
    for state in states:
        for folder, cell in (state.to_close | state.to_do).items():
            cell.save(folder)
    return dict(cell for turn in zip_longest(*(state.to_do.items() for state in states)) for cell in turn if cell)


def _add_cells(states: list[ArmState], grid: Grid, workers: int) -> None:
    """Cuts the episodes that no cell has into cells of even size, enough for every worker."""
    total = sum(len(state.unassigned) for state in states)
    size = max(SMALLEST_CELL, math.ceil(total / max(1, workers * math.ceil(total / CELL_SIZE / workers))))
    for state in states:
        episodes = state.unassigned
        if not episodes:
            continue
        count = math.ceil(len(episodes) / size)
        step = 2 * math.ceil(len(episodes) / count / 2)  # An instance's two runs stay together.
        slug = re.sub(r"[^\w.=]+", "-", state.arm.label).strip("-.")[:80]
        stem = f"{grid.log_dir}/{slug}-{digest_of(*map(str, state.arm.experiment))}"
        names = (name for number in range(1, MAX_EPISODES) if (name := f"{stem}/{number:04}") not in state.finished)
        for start, folder in zip(range(0, len(episodes), step), names, strict=False):
            if CellContents.of(folder).runs:
                raise InputError(f"{folder} has lost its hidden file .cell.json. Restore it, or move the folder away.")
            state.to_do[folder] = _cell(state, grid, episodes[start : start + step])
            state.finished[folder] = set()


def _cell(state: ArmState, grid: Grid, episodes: list[str]) -> Cell:
    seeds = list(dict.fromkeys(state.wanted[episode] for episode in episodes))
    return Cell(
        format=2,
        arm=state.arm,
        scoring=grid.scoring,
        scenarios=grid.scenarios,
        seeds=seeds,
        episodes=episodes,
        versions=state.versions,
    )
