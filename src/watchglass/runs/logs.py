"""Reads the runs of a log, whoever wrote it."""

from watchglass.runs.run import Log
from watchglass.runs.run_files import open_run_files


def read_any_log(path: str) -> Log:
    if files := open_run_files(path):
        return files.log()
    from watchglass.runs.inspect_log import read_log  # Only its logs are worth Inspect's import time.

    return read_log(path)
