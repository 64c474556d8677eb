"""Where cells run. Both places offer the standard executor interface."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

import loky

from watchglass.errors import InputError
from watchglass.process import take_over

_CONNECT_SECONDS = 10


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
