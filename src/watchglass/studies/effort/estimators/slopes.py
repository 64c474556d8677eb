"""What a judge pays for each quality, from its scores of outputs that were edited up and down."""

from dataclasses import astuple

import numpy as np

from watchglass.stats.intervals import Estimate
from watchglass.stats.runs import Bools, Floats, Ints
from watchglass.studies.effort.estimators.bootstrap import cluster_means, from_draws, reweighted_means, widened


def _changes(quality: Floats, score: Floats, base: Ints) -> list[Floats]:
    """For each base output: its versions' qualities, then their score, less those of the unedited versions.

    Those lie at the median of every quality. If none does, the mean of all stands in. It is second best, since a judge
    that is not linear in one quality then seems to respond to the others.
    """
    order = np.argsort(base, kind="stable")
    groups = []
    for rows in np.split(np.column_stack([quality, score])[order], np.flatnonzero(np.diff(base[order])) + 1):
        moved = rows - np.median(rows, axis=0)  # So that what never changes is exactly 0.
        unedited = ~moved[:, :-1].any(axis=1)
        groups.append(moved - (moved[unedited] if unedited.any() else moved).mean(axis=0))
    return groups


def confounded(quality: Floats, base: Ints) -> list[int]:
    """The dimensions whose effects these edits cannot tell apart. Empty if the changes have full rank."""
    moved = np.concatenate(_changes(quality, np.zeros(len(base)), base))[:, :-1]
    scaled = moved / np.maximum(np.linalg.norm(moved, axis=0), 1e-300)
    return [int(j) for j in np.flatnonzero(_undetermined(scaled.T @ scaled))]


def _undetermined(moments: Floats) -> Bools:
    """For each matrix of second moments, the dimensions that have a part in its null space."""
    strengths, directions = np.linalg.eigh(moments)
    return np.asarray(((np.abs(directions) > 1e-6) & (strengths[..., None, :] < 1e-10)).any(axis=-1))


def fit_slopes(quality: Floats, score: Floats, base: Ints) -> list[Estimate]:
    """Least squares of the change in score on the whole change in quality, resampling base outputs.

    No dimension may be confounded. An interval is undefined if its slope cannot do without some one base output.
    """
    groups = _changes(quality, score, base)
    unit = np.abs(np.concatenate(groups)).max(axis=0)[:-1]
    groups = [group / [*unit, 1] for group in groups]
    moments = np.array([group[:, :-1].T @ group for group in groups])
    means = reweighted_means(moments)
    draws = np.linalg.solve(means[..., :-1], means[..., -1:])[..., 0]
    # A slope may rest on a few of the base outputs, and its interval is then as wide as for those few.
    inverse = np.linalg.inv(means[0, :, :-1])
    weight = np.einsum("ij,gjk,ki->gi", inverse, moments[..., :-1], inverse, optimize=True)
    rests_on_one = _undetermined(moments[..., :-1].sum(axis=0) - moments[..., :-1]).any(axis=0)
    spread = widened(np.asarray(draws), np.where(rests_on_one, 1, weight.sum(axis=0) ** 2 / (weight**2).sum(axis=0)))
    # Rounded per largest edit, so that the unit of quality does not matter.
    per_unit = np.array([astuple(from_draws(each)) for each in spread.T]) / unit[:, None]
    return [Estimate(*(float(f"{number:.7g}") for number in each)) for each in per_unit]


def noise(quality: Floats, score: Floats, base: Ints) -> float | None:
    """The standard deviation of scores among outputs of one base and one quality. None if no two are alike."""
    _, alike = np.unique(np.column_stack([base, quality]), axis=0, return_inverse=True)
    freedom = len(score) - alike.max() - 1
    squares = ((score - cluster_means(score, alike)[alike]) ** 2).sum()
    return round(float(np.sqrt(squares / freedom)), 12) if freedom else None
