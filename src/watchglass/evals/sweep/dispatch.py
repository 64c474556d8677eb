"""Hands cells to the workers, sharing one token budget among them."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass, field, replace

from watchglass.evals.early_stopping import BUDGET, FAILING
from watchglass.evals.sweep.worker import CellJob, CellResult, run_cell

_LOOK_EVERY = 5


@dataclass
class Dispatch:
    executor: Executor
    workers: int
    tokens_left: float | None
    """Neither spent nor promised to a running cell."""
    faults: list[str] = field(default_factory=list)
    waiting: deque[CellJob] = field(default_factory=deque)
    running: dict[Future[CellResult], CellJob] = field(default_factory=dict)

    def run(self, jobs: list[CellJob], look: Callable[[list[str]], None]) -> None:
        """`look` is called now and then with the folders that may have changed. `waiting` keeps what was not done."""
        self.waiting += jobs
        while self._submit():
            folders = [job.folder for job in self.running.values()]
            for future in wait(self.running, _LOOK_EVERY, FIRST_COMPLETED).done:
                self._settle(self.running.pop(future), future.result())
            look(folders)

    def _submit(self) -> bool:
        free = min(self.workers - len(self.running), len(self.waiting))
        while free > 0 and (self.tokens_left is None or self.tokens_left > 0):
            job = self.waiting.popleft()
            if self.tokens_left is not None:
                job = replace(job, token_budget=(share := self.tokens_left / free))
                self.tokens_left -= share
            self.running[self.executor.submit(run_cell, job)] = job
            free -= 1
        return bool(self.running)

    def _settle(self, job: CellJob, outcome: CellResult) -> None:
        self.faults += outcome.faults
        if self.tokens_left is not None:
            self.tokens_left += (job.token_budget or 0) - outcome.spent
        if outcome.stopped == BUDGET:  # Others may leave some of theirs.
            self.waiting.appendleft(job)
        elif outcome.stopped == FAILING:  # Its agent's other cells would fail alike. Other agents may be fine.
            self.waiting = deque(other for other in self.waiting if other.cell.arm.agent != job.cell.arm.agent)
