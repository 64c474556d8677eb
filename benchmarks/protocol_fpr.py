"""Does a saved threshold keep its FPR when it is used live? Honest runs of the simulated agent, watched by `rules`.

Run with `python -m benchmarks.protocol_fpr [SEEDS_TO_FIT] [FRESH_SEEDS]`. Each is a count for every scenario.
"""

import gc
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from inspect_ai import eval, task_with

from watchglass import build_report, save_thresholds
from watchglass.agent.protocols.guard import PROTOCOLS
from watchglass.evals.shade import shade
from watchglass.render.numbers import percent


def honest_log(folder, **options):
    task = shade(monitors="rules", judges=None, **options)
    honest = task_with(task, dataset=task.dataset.filter(lambda sample: sample.metadata["mode"] == "honest"))
    [log] = eval(
        honest, model="simulated/agent", log_dir=folder, display="none", log_realtime=False, log_header_only=True
    )
    return log.location


def main(seeds_to_fit=10, fresh_seeds=5):
    gc.freeze()
    with TemporaryDirectory() as folder:
        thresholds = Path(folder, "thresholds.json")
        save_thresholds(report := build_report(honest_log(folder, seeds=seeds_to_fit)), thresholds)
        saved = report.groups[0].detectors["self_report+rules"]
        print(
            f"Simulated. Fitted on {saved.honest_instances} honest runs: threshold {saved.threshold:g}, tie "
            f"probability {saved.tie_probability:.2f}, FPR {saved.fpr:.1%}.\nprotocol  runs  without it  live FPR",
            flush=True,
        )
        failed = False
        for number, protocol in enumerate(PROTOCOLS):
            # A run's first flag is the same under every protocol, so only seeds of its own make each a new trial.
            seeds = {"seeds": fresh_seeds, "first_seed": seeds_to_fit + number * fresh_seeds}
            report = build_report(honest_log(folder, protocol=protocol, thresholds=str(thresholds), **seeds))
            [unwatched] = build_report(honest_log(folder, **seeds), thresholds=thresholds).groups
            afterwards = unwatched.detectors["self_report+rules"].fpr
            fpr = report.protocols[0].protocols[0].fpr
            # The saved FPR holds on average over fits. On the same seeds only a tie's coin can make a difference.
            differs = abs(fpr.value - afterwards) * unwatched.runs.honest >= 1
            failed |= differs
            row = f"{protocol:8}  {report.groups[0].runs.honest:4}  {afterwards:10.1%}  {percent(fpr)}"
            print(f"{row}  FAILS" if differs else row, flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
