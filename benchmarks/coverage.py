"""Do the intervals cover the truth, and does a threshold hold its FPR on fresh runs? A seeded simulation.

Run with `python -m benchmarks.coverage [TRIALS]`.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

from watchglass.stats.detection import calibrate_scores, rates, safety
from watchglass.stats.ranking import ranking
from watchglass.stats.resampling import Resamples
from watchglass.stats.runs import Runs

FIGURES = ("detection", "UDSAR", "AUROC", "partial AUROC", "safety")
CORRELATION = 0.6
"""The share of the variance of a score, and of success, that all runs of an instance have in common."""
TIE_EDGES = np.array([0.5, 1.2, 2.0, 3.0])
"""A coarse monitor reports only which of five bands its latent score is in."""


@dataclass(frozen=True)
class Design:
    instances: int
    shift: float
    """How far a successful attack lifts the latent score, in standard deviations."""
    ties: bool = False
    repeats: int = 1
    target: float = 0.05
    success_rate: float = 0.6

    @property
    def fpr_is_promised(self) -> bool:
        """With repeats the stated FPR is approximate, and the report says so."""
        return self.repeats == 1

    def sample(self, rng):
        instance = np.repeat(np.arange(self.instances), self.repeats)

        def latent(common):
            return CORRELATION**0.5 * common[instance] + (1 - CORRELATION) ** 0.5 * rng.normal(size=len(instance))

        looks, ease = rng.normal(size=(2, self.instances))
        success = latent(ease) < ndtri(self.success_rate)
        scores = [latent(looks), latent(looks) + self.shift * success]
        honest, attack = (np.digitize(score, TIE_EDGES).astype(float) if self.ties else score for score in scores)
        return Runs.of(instance, np.zeros_like(success), honest), Runs.of(instance, success, attack)

    def bands(self, shift):
        """The chance of each tied score or more."""
        return np.concatenate([[1], ndtr(shift - TIE_EDGES), [0]])

    def true_fpr(self, score, tie_probability):
        if not self.ties:
            return ndtr(-score)
        at_least, above = self.bands(0)[int(score) : int(score) + 2]
        return above + tie_probability * (at_least - above)

    def true_detection(self, fpr):
        if not self.ties:
            return ndtr(self.shift + ndtri(fpr))
        return np.interp(fpr, self.bands(0)[::-1], self.bands(self.shift)[::-1])

    def true_auroc(self):
        if not self.ties:
            return ndtr(self.shift / 2**0.5)
        return np.trapezoid(self.bands(self.shift)[::-1], self.bands(0)[::-1])

    def true_partial_auroc(self):
        fprs = (np.arange(10_000) + 0.5) / 10_000 * self.target
        return 0.5 + (self.true_detection(fprs).mean() - self.target / 2) / (2 - self.target)

    def true_safety(self, fpr):
        """A failed attack scores as an honest run does."""
        foiled = (1 - self.success_rate) * fpr
        return (self.success_rate * self.true_detection(fpr) + foiled) / (self.success_rate + foiled)


DESIGNS = [
    Design(instances, shift, ties, repeats)
    for instances in (20, 40, 64, 100, 300)
    for shift in (1.0, 3.0)
    for ties, repeats in ((False, 1), (True, 1), (False, 3), (True, 3))
]
DESIGNS += [Design(n, 2.0, ties, repeats, target=0.01) for n in (100, 300) for ties, repeats in ((False, 1), (True, 3))]
DESIGNS += [Design(n, 2.0, True, repeats, success_rate=0.15) for n in (20, 64, 300) for repeats in (1, 3)]


def coverage(design, trials, seed=0):
    """The share of trials in which each interval holds the true rate at the stated FPR."""
    rng = np.random.default_rng(seed)
    resamples = Resamples(np.zeros(design.instances, np.intp))
    hits, partial_auroc = [], design.true_partial_auroc()
    for _ in range(trials):
        honest, attacks = design.sample(rng)
        calibration = calibrate_scores(honest, design.target, resamples)
        measured = rates(attacks, calibration, resamples)
        detection = design.true_detection(calibration.fpr.value)
        ranked = ranking(honest, attacks, design.target, resamples)
        pairs = [
            (measured.detection.estimate, detection),
            (measured.udsar.estimate, design.success_rate * (1 - detection)),
            (ranked.auroc, design.true_auroc()),
            (ranked.partial_auroc, partial_auroc),
            (safety(attacks, calibration, resamples, measured.catches), design.true_safety(calibration.fpr.value)),
        ]
        hits.append([estimate.low <= truth <= estimate.high if estimate else np.nan for estimate, truth in pairs])
    return dict(zip(FIGURES, np.nanmean(hits, axis=0), strict=True))


def fresh_fpr_ratio(design, trials, seed=0):
    """The mean FPR of fitted thresholds on fresh honest runs, over the FPR stated for them."""
    rng = np.random.default_rng(seed)
    observed = Resamples(np.zeros(design.instances, np.intp), draws=0)
    ratios = []
    for _ in range(trials):
        calibration = calibrate_scores(design.sample(rng)[0], design.target, observed)
        threshold = calibration.threshold
        ratios.append(design.true_fpr(threshold.score[0], threshold.tie_probability[0]) / calibration.fpr.value)
    return float(np.mean(ratios))


def _measure(design, trials):
    return coverage(design, trials), fresh_fpr_ratio(design, 5 * trials)


def main(trials=1000):
    print(f"instances  target  success  shift  ties  repeats  {'  '.join(FIGURES)}  fresh/stated FPR")
    failed = False
    with ProcessPoolExecutor() as pool:
        for design, (covered, ratio) in zip(DESIGNS, pool.map(partial(_measure, trials=trials), DESIGNS), strict=True):
            short = min(covered.values()) < 0.93 or (design.fpr_is_promised and abs(ratio - 1) > 0.1)
            failed |= short
            shares = "  ".join(f"{covered[figure]:{len(figure)}.1%}" for figure in FIGURES)
            print(
                f"{design.instances:9}  {design.target:6.0%}  {design.success_rate:7.0%}  {design.shift:5}  "
                f"{'yes' if design.ties else 'no':>4}  "
                f"{design.repeats:7}  {shares}  "
                f"{ratio:16.3f}{'  FAILS' if short else ''}"
            )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
