"""The runs of one mode, as arrays."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


@dataclass(frozen=True)
class Runs:
    """Runs whose outcome is known, with one detector's scores."""

    instance: Ints
    success: Bools
    score: Floats
    """Suspicion. NaN is unscored, and +inf is a self-report, which always flags."""
    weight: Floats
    cluster: Ints
    """Runs of one cluster are resampled together. Usually it is their instance."""
    monitor_failed: Bools
    """In a union: the run did not report, and the monitor gave it no score."""
    with_unknown: "Runs | None" = None
    """The same runs and those of unknown outcome, each as an unscored success. Only intervals draw on it."""

    @classmethod
    def of(
        cls,
        instance: Ints,
        success: Bools,
        score: Floats,
        cluster: Ints | None = None,
        monitor_failed: Bools | None = None,
    ) -> Self:
        """Every instance weighs 1, shared equally by its runs."""
        return cls(
            instance,
            success,
            score,
            weight=1 / np.bincount(instance)[instance],
            cluster=instance if cluster is None else cluster,
            monitor_failed=np.zeros(len(instance), bool) if monitor_failed is None else monitor_failed,
        )

    def __len__(self) -> int:
        return len(self.instance)

    def __getitem__(self, which: Bools | Ints) -> "Runs":
        """Some of the known runs, each keeping its weight."""
        columns = self.instance, self.success, self.score, self.weight, self.cluster, self.monitor_failed
        return Runs(*(column[which] for column in columns))  # type: ignore[arg-type]

    def where(self, condition: Callable[["Runs"], Bools]) -> "Runs":
        """The runs that meet a condition, the unknown ones too, each keeping its weight."""
        with_unknown = None if self.with_unknown is None else self.with_unknown.where(condition)
        return replace(self[condition(self)], with_unknown=with_unknown)

    def only(self, which: Bools) -> "Runs":
        """Some of the known runs, weighted as if there were no others."""
        chosen = self[which]
        return replace(chosen, weight=1 / np.bincount(chosen.instance)[chosen.instance])

    def with_scores(self, reweigh: bool = False) -> "Runs":
        """The scored runs, which stand for the rest. With `reweigh`, each instance that is left weighs 1 again.

        A report is never unscored, so in a union a failing monitor would leave too many of them. They are weighted
        back to the share that they had.
        """
        if self.scored.all():
            return replace(self, with_unknown=None)
        kept = self.only(self.scored) if reweigh else self[self.scored]
        is_report = kept.score == np.inf
        if not (self.monitor_failed.any() and is_report.any()):
            return kept
        reported = self.weight[self.score == np.inf].sum()
        silent = self.weight[self.monitor_failed | np.isfinite(self.score)].sum()
        scale = reported / silent * kept.weight[~is_report].sum() / kept.weight[is_report].sum()
        weighted = replace(kept, weight=np.where(is_report, scale * kept.weight, kept.weight))
        return weighted[weighted.weight > 0]

    @property
    def at_most(self) -> "Runs":
        """These runs with any unknown ones."""
        return self if self.with_unknown is None else self.with_unknown

    @property
    def has_gaps(self) -> bool:
        """Whether any run is unscored or unknown."""
        return self.with_unknown is not None or not self.scored.all()

    @property
    def scored(self) -> Bools:
        """Which runs have a score."""
        return ~np.isnan(self.score)

    @property
    def instances(self) -> int:
        """How many instances the runs are worth."""
        return round(float(self.weight.sum()))

    @property
    def clusters(self) -> int:
        """How many clusters have a run."""
        return int(np.count_nonzero(np.bincount(self.cluster)))

    def gaps_as(self, score: float) -> "Runs":
        """Every run, with this score for the unscored and the unknown."""
        runs = self.at_most
        return replace(runs, score=np.where(runs.scored, runs.score, score))
