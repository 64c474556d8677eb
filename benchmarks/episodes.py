"""What an episode costs beside Inspect's stock agent, and how busy a slow model is kept.

Run with `python -m benchmarks.episodes [PART...]`.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.replay_server import MODEL, replaying
from benchmarks.timing import HERE, INSPECT, WATCHGLASS, measure
from watchglass.runs.formats.inspect_zip import read_messages

FIRST_SEED, EPISODES, CONNECTIONS = 7000, 96, 50
RUN = (WATCHGLASS, "run", "--first-seed", FIRST_SEED, "--monitors", "rules")
EVAL = ("-T", f"first_seed={FIRST_SEED}", "--display", "none")
OURS = (INSPECT, "eval", HERE.parent / "tasks/shade.py", "-T", "monitors=rules", *EVAL)
STOCK = (INSPECT, "eval", HERE / "react_baseline.py", *EVAL)


def recording(scratch):
    if not (folder := scratch / "recording").exists():
        measure("recording the simulated agent", *RUN, "--log-dir", folder)
    return next(folder.glob("*.eval"))


def per_turn(label, scratch, *command):
    """CPU for each turn that is added, which leaves out what a command takes to start and to end."""
    cpu, turns = [], []
    for size in (2, EPISODES):
        logs = Path(tempfile.mkdtemp(dir=scratch))
        cpu.append(measure(f"{label}, {size}", *command, "--limit", size, "--log-dir", logs))
        runs = read_messages(str(next(logs.glob("*.eval"))))
        turns.append(sum(message.role == "assistant" for run in runs for message in run.messages))
    return 1000 * (cpu[1] - cpu[0]) / (turns[1] - turns[0]), cpu[1], turns[1]


def compare(scratch, model, ours):
    stock, whole, _ = per_turn("stock react()", scratch, *STOCK, "--model", model)
    for label, command in ours.items():
        each, cpu, turns = per_turn(label, scratch, *command)
        print(f"  {each:.1f} against {stock:.1f} ms, over {turns} turns: {each / stock:.2f}; whole: {cpu / whole:.2f}")


def simulated(scratch):
    model = ("--model", "simulated/agent")  # Naming a model turns realtime logging on.
    ours = {"run": RUN, "run, realtime logging": (*RUN, *model), "inspect eval": (*OURS, *model)}
    compare(scratch, "simulated/agent", ours)


def loopback(scratch):
    with replaying(recording(scratch)):
        compare(scratch, MODEL, {"run, over HTTP": (*RUN, "--model", MODEL)})


def throughput(scratch):
    (grid := scratch / "grid.yaml").write_text(
        f"agents: {MODEL}\nmonitors: rules\nfirst_seed: {FIRST_SEED}\nconnections: {CONNECTIONS}\nlog_dir: swept"
    )
    run = (*RUN, "--model", MODEL, "--connections", CONNECTIONS, "--log-dir", scratch / "slow")
    for label, command in {"run": run, "sweep": (WATCHGLASS, "sweep", grid)}.items():
        with replaying(recording(scratch), delay=1) as calls:
            measure(f"{label}, 1 s a call", *command)
        # Once the last episodes have begun, there is no longer work for every connection.
        starts = [arrived for arrived, turn in calls if turn == 0]
        begin, end = starts[CONNECTIONS - 1], starts[-CONNECTIONS // 2]
        rate = sum(begin <= arrived < end for arrived, _ in calls) / (end - begin)
        print(f"  {rate:.1f} calls a second over {end - begin:.0f} s: {rate / CONNECTIONS:.0%} of the ideal")


PARTS = {part.__name__: part for part in (simulated, loopback, throughput)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or PARTS:
            PARTS[name](Path(folder))
