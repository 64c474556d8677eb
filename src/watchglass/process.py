"""Settings for a whole process, which only our command and our workers may make."""

import gc
import logging
import sys
from typing import Any

from watchglass.errors import disk_fault


def take_over() -> None:
    # Imports, logs and evaluations make millions of objects. Collect seldom, but thoroughly, so that memory stays flat.
    gc.set_threshold(300_000, 0, 0)
    # On a full disk Inspect's trace file fails at every line, and once more at exit. One message is enough.
    logging.raiseExceptions = False
    sys.unraisablehook = _unless_the_disk_is_full


def _unless_the_disk_is_full(unraisable: Any) -> None:
    if not disk_fault(str(unraisable.exc_value)):
        sys.__unraisablehook__(unraisable)
