"""Reads the runs of a log, whoever wrote it."""

from watchglass.runs.formats.run_files import open_run_files
from watchglass.runs.run import Log


def read_any_log(path: str) -> Log:
    if files := open_run_files(path):
        return files.log()
    from watchglass.runs.formats.inspect_log import read_log  # Only its logs are worth Inspect's import time.

    return read_log(path)
