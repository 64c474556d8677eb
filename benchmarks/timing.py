"""Times a whole command."""

import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
WATCHGLASS, INSPECT = (Path(sys.executable).with_name(name) for name in ("watchglass", "inspect"))
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled.


def measure(label, *command, per=None):
    started = time.perf_counter()
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(list(map(str, command)), **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - started
    each = f"{1000 * cpu / per:8.1f} ms each" if per else ""
    print(f"{label:46}{cpu:8.1f} s CPU{wall:8.1f} s wall{usage.ru_maxrss / 1024:7.0f} MB{each}", flush=True)
    return cpu
