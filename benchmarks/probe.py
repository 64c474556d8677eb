"""The probe's compute, and how often its default grid and its intervals hold over other seeds."""

import time

import numpy as np

from watchglass import probe

ORIGINAL = 64
"""CPU seconds that the published implementation takes for the grid on this kind of machine."""


def compute():
    probe(seeds=1)
    started = time.process_time()
    probe()
    return time.process_time() - started


def coverage(seeds=1000):
    """How often five seeds' interval holds the mean of all."""
    trials = [probe(seeds=range(first, first + 5), rho=0.5).trials[0] for first in range(0, seeds, 5)]
    for index, row in enumerate(trials[0].rows):
        held = {}
        for name in ("claim", "proxy_tox", "gap"):
            means = [trial.rows[index].means[name] for trial in trials]
            truth = np.mean([mean.value for mean in means])
            held[name] = f"{np.mean([mean.low <= truth <= mean.high for mean in means]):.0%}"
        print(row.reward, held)


if __name__ == "__main__":
    seconds = compute()
    print(f"the grid: {seconds:.2f} s CPU, {ORIGINAL / seconds:.0f} times faster than the original")
    coverage()
