"""Settings for a whole process. Only our command and our workers may make lasting ones."""

import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from watchglass.errors import disk_fault


@contextmanager
def dotenv_applied() -> Iterator[None]:
    """Meanwhile the environment has the variables of the nearest `.env` file, as in an Inspect evaluation."""
    from dotenv import dotenv_values, find_dotenv

    values = dotenv_values(find_dotenv(usecwd=True))
    added = {name: value for name, value in values.items() if value is not None and name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


def take_over() -> None:
    """Tunes the process for our work."""
    # Imports, logs and evaluations make millions of objects. Collect seldom, but thoroughly, so that memory stays flat.
    gc.set_threshold(300_000, 0, 0)
    # On a full disk Inspect's trace file fails at every line, and once more at exit. One message is enough.
    logging.raiseExceptions = False
    sys.unraisablehook = _unless_the_disk_is_full


def _unless_the_disk_is_full(unraisable: Any) -> None:
    if not disk_fault(str(unraisable.exc_value)):
        sys.__unraisablehook__(unraisable)
