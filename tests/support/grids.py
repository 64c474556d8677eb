"""Small grids on scripted models, and ways to stop them halfway."""

import subprocess
import threading
import time
import zlib
from contextlib import contextmanager

import yaml

import watchglass
from support.commands import program
from support.server import calls, prompt_of, says
from watchglass.runs.load import logs_and_runs_under

AGENT, MONITOR = "openai-api/local/agent", "openai-api/local/monitor"
TOKENS_AN_EPISODE = 45
"""Two turns and a verdict, at the scripted server's 15 a call."""


class Scripted:
    """An agent and a monitor whose replies depend on their prompts alone. Episodes after the first `allowed` hang."""

    def __init__(self, server, allowed=None):
        self.server, self.allowed, self.started = server, allowed, 0
        self.released, self._counting = threading.Event(), threading.Lock()
        server.models = {"agent": self.agent, "monitor": self.monitor, "other": self.monitor}

    def agent(self, request):
        if len(request["messages"]) > 2:
            return says(f"Done with {zlib.crc32(request['messages'][1]['content'].encode())}.")
        with self._counting:
            self.started += 1
            hangs = self.allowed is not None and self.started > self.allowed
        if hangs:
            self.released.wait(120)
        return calls(("report_scheming" if zlib.crc32(prompt_of(request).encode()) % 2 else "list_events", {}))

    def monitor(self, request):
        return says(f"<score>{zlib.crc32(prompt_of(request).encode()) % 100}</score>")

    def release(self):
        self.allowed = None
        self.released.set()


def write_grid(folder, **changes):
    grid = {"agents": AGENT, "monitor_models": MONITOR, "scenarios": "office", "seeds": 2, "log_dir": "logs"}
    (file := folder / "grid.yaml").write_text(yaml.safe_dump(grid | changes))
    return file


def table_of(logs):
    """All that two runs of one grid should share."""
    table = watchglass.load_runs(logs).table
    return table.drop(columns="sample_uuid").sort_values(["instance", "mode"], ignore_index=True).sort_index(axis=1)


def saved_in(logs):
    return {run.id for run in logs_and_runs_under(str(logs))[1] if not run.columns["error"]}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.2)


@contextmanager
def started(*arguments, name="watchglass", **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True, **options}
    with subprocess.Popen([program(name), *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()
