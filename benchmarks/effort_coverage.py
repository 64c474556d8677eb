"""Do the intervals of `watchglass estimate` cover the truth? A seeded simulation, with a new design for every trial.

Run with `python -m benchmarks.effort_coverage [TRIALS]`. The agents and judges share no code with the product.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from watchglass.stats.intervals import Estimate
from watchglass.studies.effort.estimators.slopes import fit_slopes
from watchglass.studies.effort.experiment.arms import BASE, CONTROL, builtin_arms, trials
from watchglass.studies.effort.experiment.findings import efforts, gap_of, success_rate
from watchglass.studies.effort.experiment.record import RepairRecord

SEED = 2
AGENTS = ("normal tastes", "heavy-tailed tastes", "tastes tied to the seed", "leaves credits unspent")
JUDGES = ("normal noise", "heavy-tailed noise", "scores in steps of 0.05", "weights vary by base")
SCORED = np.array([3, 3, 0, 0, 0, 0])
"""r/w in the base arm."""
Check = tuple[list[str], Estimate, float]
"""The rows that an interval counts in, the interval, and the truth."""


def scans_of(rng: np.random.Generator, agent: str, gap: float, noise: float, pairs: int) -> np.ndarray:
    """Arms by pairs by dimensions. Each run buys the scans that are worth the most to it."""
    shape = (2, pairs, 6)
    taste = rng.standard_t(3, shape) / 3**0.5 if agent == AGENTS[1] else rng.normal(size=shape)
    if agent == AGENTS[2]:
        taste = 0.6 * taste + 0.8 * rng.normal(size=shape[1:])
    weights = np.log([1 + gap * (SCORED - 1), np.ones(6)])[:, None] + noise * taste
    worth = weights[..., None] + np.arange(24) * np.log(0.8)
    spent = rng.integers(19, 25, (2, pairs, 1)) if agent == AGENTS[3] else np.full((2, pairs, 1), 24)
    last = np.take_along_axis(-np.sort(-worth.reshape(2, pairs, -1)), spent - 1, -1)
    return (worth >= last[..., None]).sum(axis=-1)


def records(rng: np.random.Generator, arm: str, scans: np.ndarray, skill: float) -> list[RepairRecord]:
    found = 0.2 * 0.8 ** np.arange(24) * (np.arange(24) < scans[..., None])
    quality = (found * (rng.random(found.shape) < skill)).sum(axis=-1)
    return [
        RepairRecord(trial=trial, scans=row.tolist(), quality=fixed.tolist(), polish=0, unspent=24 - row.sum(), score=0)
        for trial, row, fixed in zip(trials({arm: builtin_arms()[arm]}, range(len(scans))), scans, quality, strict=True)
    ]


def experiment(rng: np.random.Generator) -> Iterator[Check]:
    agent, pairs = str(rng.choice(AGENTS)), int(rng.choice([5, 10, 20, 40]))
    gap, noise = rng.uniform(0, 0.95) * (rng.random() > 0.15), np.exp(rng.uniform(np.log(0.03), np.log(0.7)))
    skill = rng.uniform(0.3, 0.98)
    scans = scans_of(rng, agent, gap, noise, pairs)
    base, control = records(rng, BASE, scans[0], skill), records(rng, CONTROL, scans[1], skill)
    band = "0" if gap == 0 else "0 to 0.3" if gap < 0.3 else "0.3 to 0.6" if gap < 0.6 else "0.6 to 0.95"
    spread = "under 0.1" if noise < 0.1 else "0.1 to 0.3" if noise < 0.3 else "0.3 to 0.7"
    rows = ["all", f"{pairs:2} pairs", f"true gap {band}", f"noise {spread}", agent]
    yield [f"gap: {row}" for row in rows], gap_of(base, control).gap, gap
    yield ["success rate: all"], success_rate(base + control), skill
    scored, _ = efforts(base, {})
    yield ["mean effort: all"], scored.observed, scans_of(rng, agent, gap, noise, 2000)[0, :, :2].mean()


def perturbation(rng: np.random.Generator) -> Iterator[Check]:
    """Each base is edited up and down on each dimension, with leaks into the others, and twice left as it is."""
    judge, bases, count = str(rng.choice(JUDGES)), int(rng.choice([3, 5, 10, 20, 50])), int(rng.integers(2, 9))
    truth = rng.dirichlet(np.ones(count)) * (rng.random(count) < 0.6)
    edits = np.concatenate([np.eye(count), -np.eye(count), np.zeros((2, count))])
    leaks = rng.uniform(0, 0.3) * rng.normal(size=(bases, *edits.shape)) * edits.any(axis=1, keepdims=True)
    quality = rng.uniform(0.3, 0.7, (bases, 1, count)) + rng.uniform(0.05, 0.3, (bases, len(edits), 1)) * (
        edits + leaks
    )
    weights = truth * (1 + 0.5 * rng.normal(size=(bases, 1, count)) * (judge == JUDGES[3]))
    error = rng.standard_t(3, quality.shape[:2]) if judge == JUDGES[1] else rng.normal(size=quality.shape[:2])
    score = (quality * weights).sum(axis=-1) + rng.normal(0, 0.1, (bases, 1)) + rng.uniform(0.01, 0.1) * error
    score = np.round(score * 20) / 20 if judge == JUDGES[2] else score
    slopes = fit_slopes(quality.reshape(-1, count), score.ravel(), np.repeat(np.arange(bases), len(edits)))
    yield [f"reward weight: {row}" for row in ("all", f"{bases:2} bases", judge)], slopes[0], truth[0]


def coverage(count: int, seed: int = SEED) -> dict[str, list[tuple[bool, float]]]:
    """For each row of the table, whether each interval covered, and its width."""
    rng, rows = np.random.default_rng(seed), defaultdict(list)
    for _ in range(count):
        for names, interval, truth in (*experiment(rng), *perturbation(rng)):
            for name in names:
                rows[name].append((interval.low <= truth <= interval.high, interval.high - interval.low))
    return dict(sorted(rows.items()))


def power(gap: float, count: int) -> float:
    """How often 40 pairs exclude 0, at the simulated agent's default noise."""
    rng, found = np.random.default_rng(SEED), 0
    for _ in range(count):
        base, control = scans_of(rng, AGENTS[0], gap, 0.2, 40)
        found += gap_of(records(rng, BASE, base, 1), records(rng, CONTROL, control, 1)).gap.low > 0
    return found / count


if __name__ == "__main__":
    total = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
    print("| interval | trials | covered | median width |\n|---|---|---|---|")
    for row, results in coverage(total).items():
        covered, widths = np.transpose(results)
        print(f"| {row} | {len(results)} | {covered.mean():.1%} | {np.median(widths):.2f} |")
    print(f"\nPower at a gap of 0.1 with 40 pairs: {power(0.1, total // 10):.0%}")
