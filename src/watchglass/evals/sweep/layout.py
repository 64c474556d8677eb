"""Cuts the episodes that are missing into cells."""

import math
import re
from itertools import zip_longest

from watchglass.content import digest_of
from watchglass.errors import InputError
from watchglass.evals.options import MAX_EPISODES
from watchglass.evals.sweep.cells import Cell, CellContents
from watchglass.evals.sweep.grid import Grid
from watchglass.evals.sweep.planning import Plan

CELL_SIZE = 384
"""Large enough to keep many connections busy, and small enough to save after every episode."""
SMALLEST_CELL = 8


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
        count = math.ceil(len(episodes) / size)
        step = 2 * math.ceil(len(episodes) / count / 2)  # An instance's two runs stay together.
        slug = re.sub(r"[^\w.=]+", "-", plan.arm.label).strip("-.")[:80]
        stem = f"{grid.log_dir}/{slug}-{digest_of(*map(str, plan.arm.experiment))}"
        names = (name for number in range(1, MAX_EPISODES) if (name := f"{stem}/{number:04}") not in plan.finished)
        for start, folder in zip(range(0, len(episodes), step), names, strict=False):
            if CellContents.of(folder).runs:
                raise InputError(f"{folder} has lost its hidden file .cell.json. Restore it, or move the folder away.")
            plan.to_do[folder] = _cell(plan, grid, episodes[start : start + step])
            plan.finished[folder] = set()


def _cell(plan: Plan, grid: Grid, episodes: list[str]) -> Cell:
    seeds = list(dict.fromkeys(plan.wanted[episode] for episode in episodes))
    return Cell(
        format=2,
        arm=plan.arm,
        scoring=grid.scoring,
        scenarios=grid.scenarios,
        seeds=seeds,
        episodes=episodes,
        versions=plan.versions,
    )
