"""Cuts the episodes that are missing into cells."""

import math
import re
from itertools import zip_longest

from watchglass.content import digest_of
from watchglass.errors import InputError
from watchglass.evals.options import MAX_EPISODES
from watchglass.evals.sweep.arms import ArmState
from watchglass.evals.sweep.cells import Cell, CellContents
from watchglass.evals.sweep.grid import Grid

CELL_SIZE = 384
"""Large enough to keep many connections busy, and small enough to save after every episode."""
SMALLEST_CELL = 8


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
