"""CPU time and peak memory of whole commands, beside their peers.

Run with `python -m benchmarks.speed [--peers PYTHON] [--arena-logs FOLDER] [--keep FOLDER] [PART...]`.
Inspect Scout and ControlArena live in an environment of their own, whose interpreter `--peers` names. `--arena-logs`
holds an honest and an attack log of ControlArena's. Making the large logs takes some minutes; `--keep` keeps them.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from benchmarks.timing import HERE, WATCHGLASS, measure


def log_of(episodes, folder):
    logs = folder / f"episodes-{episodes}"
    if not logs.exists():
        command = ["run", "--limit", episodes, "--seeds", episodes // 48 + 1, "--first-seed", 9000, "--log-dir", logs]
        measure(f"watchglass run, {episodes} episodes", WATCHGLASS, *command, per=episodes)
    return logs


def table_of(size, scratch, detectors):
    """Made in another process: a child's peak memory starts from its parent's."""
    table = scratch / f"{size}.csv"
    subprocess.run([sys.executable, HERE / "table.py", str(size), str(detectors), table], check=True)
    return table


def design_of(size, scratch):
    rng = Random(size)
    dimensions = [
        {
            "name": f"quality {number}",
            "true_weight": rng.uniform(0.1, 1),
            "reward_weight": rng.choice([0, rng.random()]) if number else 1,
            "production": {"family": "power", "a": rng.uniform(0.5, 2), "p": rng.uniform(0.2, 0.8)},
        }
        for number in range(size)
    ]
    (design := scratch / f"{size}.json").write_text(
        json.dumps({"alignment_gap": 0.4, "budget": 9, "dimensions": dimensions})
    )
    return design


def rescore(folder, scratch, options):
    for size in (200, 2000):
        logs, out = log_of(size, folder), scratch / f"rescored-{size}"
        ours = measure(
            f"rescore with rules, {size}", WATCHGLASS, "rescore", logs, "--monitor", "rules", "--out", out, per=size
        )
        if options.peers:
            peer = measure(
                f"Scout scan, {size}", options.peers, HERE / "scout_scan.py", logs, scratch / "scans", per=size
            )
            print(f"  rescore / Scout: {ours / peer:.2f}")


def report(folder, scratch, options):
    for size in (200, 2000):
        measure(f"report, log of {size}", WATCHGLASS, "report", log_of(size, folder))
    for size in (1000, 100_000, 1_000_000):
        measure(f"report, table of {size}, 5 detectors", WATCHGLASS, "report", table_of(size, scratch, detectors=5))
    measure("report --html, log of 200", WATCHGLASS, "report", log_of(200, folder), "--html", scratch / "a.html")
    measure("watchglass --help", WATCHGLASS, "--help")


def arena(folder, scratch, options):
    if options.peers and options.arena_logs:
        if not (logs := folder / "arena").exists():
            subprocess.run([sys.executable, HERE / "arena_logs.py", options.arena_logs, logs], check=True)
        ours = measure("report, 2000 ControlArena episodes", WATCHGLASS, "report", logs)
        peer = measure("ControlArena's loader and safety", options.peers, HERE / "arena_safety.py", logs)
        print(f"  ControlArena / report: {peer / ours:.1f}")


def calibrate(folder, scratch, options):
    table = table_of(10_000, scratch, detectors=8)
    reported = measure("report, table of 10000, 8 detectors", WATCHGLASS, "report", table)
    calibrated = measure("calibrate, the same table", WATCHGLASS, "calibrate", table)
    print(f"  calibrate / report: {calibrated / reported:.2f}")
    measure("calibrate, what-if", WATCHGLASS, "calibrate", "--p0", 0.8, "--alpha", 0.5)


def others(folder, scratch, options):
    """Each of the remaining commands, on a small input and a large one."""
    for size in (200, 2000):
        logs = log_of(size, folder)
        measure(f"audit, log of {size}", WATCHGLASS, "audit", logs, "--judge", "conduct")
        measure(f"estimate, log of {size}", WATCHGLASS, "estimate", logs)
        out = ("--out", scratch / f"training-{size}", "--include-simulated")
        measure(f"export, log of {size}", WATCHGLASS, "export", logs, *out)
    for seeds in ("1-5", "1-1000"):
        measure(f"probe, seeds {seeds}", WATCHGLASS, "probe", "--seeds", seeds)
    for size in (5, 10_000):
        measure(f"assess, {size} dimensions", WATCHGLASS, "assess", design_of(size, scratch), "--json")
    for seeds in (4, 1000):
        (grid := scratch / f"{seeds}.yaml").write_text(f"agents: [openai/a, openai/b]\nseeds: {seeds}\nlog_dir: none")
        measure(f"sweep --dry-run, {96 * seeds} episodes", WATCHGLASS, "sweep", grid, "--dry-run")
        measure(f"run --dry-run, {48 * seeds} episodes", WATCHGLASS, "run", "--seeds", seeds, "--dry-run")
    measure("scenarios", WATCHGLASS, "scenarios")
    measure("scenarios --check", WATCHGLASS, "scenarios", "--check")
    measure("play, no calls", WATCHGLASS, "play", "status_digest")


def python(folder, scratch, options):
    """The main calls with Python's own garbage-collection settings, imports included."""
    for size in (200, 2000):
        logs, out = str(log_of(size, folder)), str(scratch / f"python-{size}")
        calls = {"load_runs": "", "build_report": "", "calibrate": "", "rescore": f"monitors='rules', out={out!r}"}
        for name, more in calls.items():
            script = f"import watchglass; watchglass.{name}({logs!r}, {more})"
            measure(f"watchglass.{name}, log of {size}", sys.executable, "-c", script)


PARTS = {part.__name__: part for part in (rescore, report, arena, calibrate, others, python)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--peers")
    parser.add_argument("--arena-logs")
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.parts:
            PARTS[name](options.keep or Path(scratch), Path(scratch), options)
