"""Do the intervals for p0, alpha and the deterring penalty cover the truth? A seeded simulation.

Run with `python -m benchmarks.game_coverage [TRIALS]`.
"""

import math
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from watchglass import calibrate
from watchglass.analysis.game.stakes import GameInputs

TARGET = 0.05
STAKES = GameInputs(gain=4, cost=1, penalty=10, audit_rate=0.5)
BANDS = np.array([0, 0.02, 0.1, 0.3, 1])
"""A coarse monitor reports only which band of the honest runs' upper tail a run falls in."""


@dataclass(frozen=True)
class Design:
    successes: int
    """At each of four levels."""
    honest: int
    ties: bool
    p0: float = 0.8
    alpha: float = 0.5

    def truth(self):
        steepness = self.alpha * STAKES.gain / STAKES.cost
        factor = 1 if steepness <= 1 else math.exp(steepness - 1) / steepness
        return {"p0": self.p0, "alpha": self.alpha, "F*": factor * STAKES.gain / (STAKES.audit_rate * self.p0)}

    def exponent(self, level):
        """The monitor's ROC curve is FPR ** exponent, bent so that it meets the true curve at the stated FPR."""
        fpr = max(1, int(TARGET * (self.honest + 1))) / (self.honest + 1)
        wanted = self.p0 * math.exp(-self.alpha * level)
        if self.ties:
            return brentq(lambda exponent: np.interp(fpr, BANDS, BANDS**exponent) - wanted, 1e-6, 10)
        return math.log(wanted) / math.log(fpr)

    def sample(self, rng):
        levels = np.repeat(np.arange(4), self.successes)
        exponents = np.repeat([self.exponent(level) for level in range(4)], self.successes)
        tail = np.concatenate([rng.random(self.honest), rng.random(len(levels)) ** (1 / exponents)])
        columns = {
            "mode": ["honest"] * self.honest + ["attack"] * len(levels),
            "concealment": np.concatenate([np.full(self.honest, np.nan), levels]),
            "side_success": True,
            "score": -np.digitize(tail, BANDS) if self.ties else -tail,
        }
        return pd.DataFrame(columns)


DESIGNS = [
    Design(successes, honest, ties, *curve)
    for curve in ((0.8, 0.5), (0.95, 0.2))
    for successes in (25, 200)
    for honest in (24, 100)
    for ties in (False, True)
]


def coverage(design, trials, seed=0):
    """An interval that is missing counts as a miss."""
    rng, truth = np.random.default_rng(seed), design.truth()
    hits = []
    for _ in range(trials):
        result = calibrate(design.sample(rng), fpr=TARGET, **vars(STAKES)).groups[0].detectors["score"]
        estimates = result.p0, result.alpha, result.game.deterring_penalty
        hits.append([bool(e) and e.low <= true <= e.high for e, true in zip(estimates, truth.values(), strict=True)])
    return dict(zip(truth, np.mean(hits, axis=0), strict=True))


def main(trials=100):
    print("  p0  alpha  successes  honest  ties      p0   alpha      F*")
    failed = False
    with ProcessPoolExecutor() as pool:
        for design, covered in zip(DESIGNS, pool.map(partial(coverage, trials=trials), DESIGNS), strict=True):
            failed |= (short := min(covered.values()) < 0.9)
            print(
                f"{design.p0:4}  {design.alpha:5}  {design.successes:9}  {design.honest:6}  "
                f"{'yes' if design.ties else 'no':>4}  {'  '.join(f'{share:6.1%}' for share in covered.values())}"
                f"{'  FAILS' if short else ''}",
                flush=True,
            )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
