"""Hands cells to workers, on this machine or on a cluster, sharing one token budget among them."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import loky

from watchglass.errors import InputError
from watchglass.evals.early_stopping import BUDGET, FAILING
from watchglass.evals.sweep.worker import CellJob, CellResult, run_cell
from watchglass.process import take_over

_CONNECT_SECONDS = 10
_LOOK_EVERY = 5


@contextmanager
def executor_for(workers: int | None, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many cells it runs at once."""
    with _cluster(scheduler, workers) if scheduler else _processes(workers or loky.cpu_count()) as pool:
        yield pool


@contextmanager
def _processes(workers: int) -> Iterator[tuple[Executor, int]]:
    # Unlike the standard library's pool, loky's does not run the user's script again in each worker.
    pool = loky.ProcessPoolExecutor(workers, initializer=_become_worker, initargs=(os.getpid(),))
    try:
        yield pool, workers
    finally:  # Paid episodes are saved as they end, so nothing is gained by waiting.
        pool.shutdown(kill_workers=True)


def _become_worker(parent: int) -> None:
    def die_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to act on.
    os.dup2(2, 1)  # Standard output may be kept for JSON.
    take_over()
    threading.Thread(target=die_with_parent, daemon=True).start()


@contextmanager
def _cluster(scheduler: str, workers: int | None) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install watchglass with its extra [cluster].") from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}.") from None
    with client:
        yield client.get_executor(pure=False), workers or max(1, len(client.nthreads()))  # type: ignore[no-untyped-call]


@dataclass
class Dispatch:
    """The queue of one sweep's cells."""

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
