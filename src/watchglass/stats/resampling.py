"""Bootstrap draws of whole clusters of runs. Every per-draw array has the data as observed at index 0."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from watchglass.stats.runs import Floats, Ints, Runs

DRAWS = 1000
_CELLS_PER_BLOCK = 100_000  # Draws are taken a block at a time, so that memory does not grow with runs times draws.


@dataclass(frozen=True)
class Tally:
    """How much weight has each score or more, for a block of draws."""

    scores: Floats
    """Ascending."""
    from_row: Floats
    """Runs by draws: the weight of that run and all after it. A last row of zeros follows."""

    @property
    def total(self) -> Floats:
        """The weight of all the runs, in each draw."""
        return self.from_row[0]  # type: ignore[no-any-return]

    def above_and_at(self, score: Floats) -> tuple[Floats, Floats]:
        """The weight above, and the weight exactly at, one score for each draw."""
        draw = np.arange(len(score))
        above = self.from_row[np.searchsorted(self.scores, score, "right"), draw]
        return above, self.from_row[np.searchsorted(self.scores, score, "left"), draw] - above


class Resamples:
    """One set of draws, shared by every statistic of a group so that they are paired."""

    def __init__(self, strata: Ints, draws: int = DRAWS, seed: int = 0) -> None:
        """`strata` labels each cluster. A draw holds as many of each label as the data does."""
        rng = np.random.default_rng(seed)
        self.size = draws + 1
        self._counts = np.empty((len(strata), self.size), np.uint8)
        for members in (np.flatnonzero(strata == label) for label in np.unique(strata)):
            for span in self._spans(len(members)):
                self._counts[members, span] = _multiplicities(rng, len(members), span.stop - span.start).T
        self._counts[:, 0] = 1

    def weights(self, runs: Runs, beside: int = 0) -> Iterator[tuple[slice, Floats]]:
        """Each run's weight in each draw, in the same blocks as for `beside` other runs."""
        for span in self._spans(len(runs) + beside):
            yield span, self._counts[runs.cluster, span] * runs.weight[:, None]

    def total(self, runs: Runs) -> Floats:
        """The weight of these runs, in each draw."""
        by_cluster = np.bincount(runs.cluster, runs.weight)
        present = np.flatnonzero(by_cluster)
        return np.einsum("c,cd->d", by_cluster[present].astype(float), self._counts[present])  # type: ignore[no-any-return]

    def tallies(self, runs: Runs, beside: int = 0) -> Iterator[tuple[slice, Tally]]:
        """The runs must all be scored."""
        ordered = runs[np.argsort(runs.score, kind="stable")]
        for span, weights in self.weights(ordered, beside):
            from_row = np.zeros((len(runs) + 1, weights.shape[1]))
            np.cumsum(weights[::-1], axis=0, out=from_row[-2::-1])
            yield span, Tally(ordered.score, from_row)

    def _spans(self, rows: int) -> Iterator[slice]:
        width = max(8, _CELLS_PER_BLOCK // max(1, rows))
        return (slice(start, min(start + width, self.size)) for start in range(0, self.size, width))


def _multiplicities(rng: np.random.Generator, size: int, draws: int) -> Ints:
    """Draws by items: how often each item comes up when `size` are picked with replacement."""
    picks = rng.integers(size, size=(draws, size)) + size * np.arange(draws)[:, None]
    return np.bincount(picks.ravel(), minlength=draws * size).reshape(draws, size)


def share(part: Floats, whole: Floats) -> Floats:
    """part / whole in each draw, NaN where the whole is empty."""
    return np.clip(part / np.where(whole > 0, whole, np.nan), 0, 1)
