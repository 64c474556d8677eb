"""Reads the runs of a log, whoever wrote it."""

from watchglass.runs.paths import suffix
from watchglass.runs.run import Log
from watchglass.runs.shade_arena import read_shade


def read_any_log(path: str) -> Log:
    if suffix(path) == ".json" and (shade := read_shade(path)):
        return shade.log(path)
    from watchglass.runs.inspect_log import read_log  # Only its logs are worth Inspect's import time.

    return read_log(path)
