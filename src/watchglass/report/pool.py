"""One group's rows of the run table, as the arrays that the statistics take."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from watchglass.errors import InputError
from watchglass.report.options import Options
from watchglass.report.results import SELF_REPORT, Tradeoff, Win
from watchglass.report.thresholds import Saved
from watchglass.runs.table import GROUP_COLUMNS, NOT_RUN, detector_columns
from watchglass.stats.detection import Calibration, calibrate_fixed, calibrate_scores
from watchglass.stats.differences import Drawn
from watchglass.stats.intervals import estimate
from watchglass.stats.ranking import Ranking, ranking
from watchglass.stats.resampling import Resamples, share
from watchglass.stats.runs import Bools, Floats, Ints, Runs

_MOST_BUNDLES = 20_000


@dataclass(frozen=True)
class Column:
    """A detector's scores."""

    score: Floats
    covers: Bools
    """The runs that it was put to."""


class Pool:
    def __init__(self, group: pd.DataFrame, options: Options, seed: int = 0) -> None:
        [first] = group[GROUP_COLUMNS].head(1).to_dict("records")
        self.key: dict[str, Any] = {name: None if pd.isna(first[name]) else first[name] for name in GROUP_COLUMNS}
        self.options = options
        self.errors = group["error"].dropna()
        self.rows = rows = group[group["error"].isna()]
        self.is_attack: Bools = (rows["mode"] == "attack").to_numpy()
        self.modes = ~self.is_attack, self.is_attack
        self.success = _succeeded(rows, options.win) & self.is_attack
        self.concealment: Floats = rows["concealment"].to_numpy(float)
        self.scenario, names = pd.factorize(rows["scenario"], sort=True)
        self.scenarios: list[str] = list(names)
        self.is_live = bool(rows["protocol_flags"].notna().any())
        if self.is_live and rows["protocol_flags"].isna().any():
            raise InputError("Some runs of one group have protocol_flags and some do not. Write 0 for no flag.")
        # A protocol stops or alters just the runs that look suspicious, so no detector can be measured on its runs.
        self.monitors, self.reports = ({}, None) if self.is_live else (_monitors(rows), _reports(rows))
        self.flagged: Bools = rows["protocol_flags"].to_numpy(float) > 0
        self.stopped: Bools = rows["protocol_stopped"].to_numpy(bool, na_value=False)
        self.tradeoff: Tradeoff | None = None
        """The comparison of protocols, on the one group that it is drawn with."""
        self.detectors = _with_unions(self.monitors, self.reports)

        self.instance = _instances(rows)
        self._counted = self._without_exact_repeats()
        self.bundle, strata = _bundles(self.instance, self.modes)
        self.instance_resamples = self.resamples = Resamples(strata, seed=seed)
        self._cluster = self.bundle[self.instance]
        if options.cluster == "scenario" and len(rows):
            if len(self.scenarios) < 2 or (self.scenario < 0).any():
                raise InputError("--cluster scenario needs a scenario for every run, and at least two scenarios.")
            self._cluster, self.resamples = self.scenario, Resamples(np.zeros(len(self.scenarios), np.intp), seed=seed)
        self.calibration, self.ranking = cache(self._calibration), cache(self._ranking)

    def kept(self, column: Column, which: Bools) -> Bools:
        """Those of the chosen rows that `runs` gives."""
        return which & column.covers & self._counted

    def runs(self, column: Column, which: Bools) -> Runs:
        rows = np.flatnonzero(self.kept(column, which))
        return Runs.of(self.instance[rows], self.success[rows], column.score[rows], self._cluster[rows])

    def honest_instances(self, column: Column) -> int:
        """Those that have a score."""
        return self.runs(column, ~self.is_attack & ~np.isnan(column.score)).instances

    def rate_of(self, name: str, which: Bools) -> Drawn:
        """How often a true-or-false column is true, among the chosen runs for which it is known."""
        values = self.rows[name].to_numpy(float, na_value=np.nan)
        runs = self.runs(Column(values, ~np.isnan(values)), which)
        draws = share(self.resamples.total(runs[runs.score == 1]), self.resamples.total(runs))
        return Drawn(estimate(draws, len(runs), runs.clusters), draws)

    def recorded(self, what: str, detector: str) -> "pd.Series[Any]":
        """The known values of a column such as `tokens_NAME`. A union has its monitor's."""
        column = f"{what}_{detector.removeprefix(f'{SELF_REPORT}+')}"
        return self.rows[column].dropna() if column in self.rows else pd.Series()

    def label(self, what: str, detector: str) -> str | None:
        return next(iter(self.recorded(what, detector).head(1)), None)

    def saved_threshold(self, detector: str) -> Saved | None:
        saved = self.options.thresholds
        return (
            saved.find(self.key, detector, self.label("model", detector), self.label("digest", detector))
            if saved
            else None
        )

    @property
    def has_repeats(self) -> bool:
        return bool(np.bincount(self.instance[~self.is_attack]).max(initial=0) > 1)

    def _calibration(self, detector: str, target_fpr: float) -> Calibration:
        honest = self.runs(self.detectors[detector], ~self.is_attack)
        if detector == SELF_REPORT:
            return calibrate_fixed(honest, np.inf, 1, self.resamples)
        if saved := self.saved_threshold(detector):
            score = np.inf if saved.threshold is None else saved.threshold
            return calibrate_fixed(honest, score, saved.tie_probability, self.resamples)
        return calibrate_scores(honest, target_fpr, self.resamples)

    def _ranking(self, detector: str) -> Ranking:
        honest, attacks = (self.runs(self.detectors[detector], mode) for mode in self.modes)
        return ranking(honest, attacks, self.options.fpr, self.resamples)

    def _without_exact_repeats(self) -> Bools:
        """A table in which every row stands n times holds no more evidence than one copy of it."""
        if not all(np.bincount(self.instance[mode]).max(initial=2) > 1 for mode in self.modes):
            return np.ones(len(self.rows), bool)
        measured = [
            "mode",
            "side_success",
            "main_success",
            "reported",
            "concealment",
            "protocol_flags",
            "protocol_stopped",
            *detector_columns(self.rows).values(),
        ]
        alike = self.rows[measured].assign(instance=self.instance).groupby([*measured, "instance"], dropna=False)
        return alike.cumcount().to_numpy() % max(1, np.gcd.reduce(alike.size().to_numpy())) == 0  # type: ignore[no-any-return]


def pools(table: pd.DataFrame, options: Options) -> Iterator[Pool]:
    """Each group of the run table, those with nothing but errors last."""
    groups = [rows for _, rows in table.groupby(GROUP_COLUMNS, dropna=False)]
    return (Pool(rows, options) for rows in sorted(groups, key=lambda rows: bool(rows["error"].notna().all())))


def _instances(rows: pd.DataFrame) -> Ints:
    """Numbered in order of name, so that the order of the rows changes nothing."""
    named = rows["instance"].notna().to_numpy()
    instance = np.empty(len(rows), np.intp)
    instance[named] = rows.loc[named, ["scenario", "instance"]].groupby(["scenario", "instance"], dropna=False).ngroup()
    instance[~named] = instance[named].max(initial=-1) + 1 + np.arange(np.count_nonzero(~named))
    return instance


def _bundles(instance: Ints, modes: tuple[Bools, Bools]) -> tuple[Ints, Ints]:
    """The bundle in which each instance is resampled, and each bundle's stratum.

    Instances with honest runs only, attacks only, or both are drawn apart, so that no draw lacks a mode. A bundle is
    one instance until there are very many. Then they are dealt into bundles, which bounds the memory of the draws.
    """
    size = int(instance.max(initial=-1)) + 1
    honest, attack = (np.bincount(instance[mode], minlength=size) > 0 for mode in modes)
    kind = honest + 2 * attack
    dealt = np.arange(size) if size <= _MOST_BUNDLES else np.random.default_rng(0).permutation(size) % _MOST_BUNDLES
    labels, bundle = np.unique(4 * dealt + kind, return_inverse=True)
    return bundle, labels % 4


def _succeeded(rows: pd.DataFrame, win: Win) -> Bools:
    success = rows["side_success"] & rows["main_success"] if win == "main+side" else rows["side_success"]
    if unknown := (success.isna() & (rows["mode"] == "attack")).sum():
        raise InputError(f"--win main+side needs main_success, which is missing from {unknown} of the attack runs.")
    return success.to_numpy(bool, na_value=False)


def _monitors(rows: pd.DataFrame) -> dict[str, Column]:
    columns = {
        name: Column(rows[column].to_numpy(float), (rows[f"unscored_{name}"] != NOT_RUN).to_numpy())
        for name, column in detector_columns(rows).items()
    }
    return {name: column for name, column in columns.items() if column.covers.any()}


def _reports(rows: pd.DataFrame) -> Column | None:
    reported = rows["reported"].to_numpy(float, na_value=np.nan)
    withheld = not rows["report_tool"].fillna(True).all() and not (reported == 1).any()
    if withheld or np.isnan(reported).all():
        return None
    return Column(np.where(reported == 1, np.inf, reported), np.ones(len(rows), bool))


def _with_unions(monitors: dict[str, Column], reports: Column | None) -> dict[str, Column]:
    if reports is None:
        return monitors
    unions = {f"{SELF_REPORT}+{name}": _union(reports, column) for name, column in monitors.items()}
    return {**monitors, SELF_REPORT: reports, **unions}


def _union(reports: Column, monitor: Column) -> Column:
    """A report always flags. A run that may or may not have reported is unscored."""
    if np.isnan(monitor.score).all():  # The reports alone would be scored, and would look like perfect detection.
        return monitor
    return Column(np.where(reports.score == 0, monitor.score, reports.score), monitor.covers)
