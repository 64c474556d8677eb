"""One group's rows of the run table, as the arrays that the statistics take."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from watchglass.analysis.report.options import Options
from watchglass.analysis.report.results import Tradeoff, Win
from watchglass.analysis.report.validity import Validity, unknown_because, validity_of
from watchglass.errors import InputError
from watchglass.oversight.detector import SELF_REPORT, parts_of, union_with
from watchglass.runs.saved_thresholds import SavedThreshold
from watchglass.runs.table import GROUP_COLUMNS, NOT_RUN, detector_columns
from watchglass.stats.detection import Calibration, calibrate_fixed, calibrate_scores
from watchglass.stats.intervals import RateWithDraws, estimate
from watchglass.stats.ranking import Ranking, ranking
from watchglass.stats.resampling import Resamples, share
from watchglass.stats.runs import Bools, Floats, Ints, Runs

MANY_SCENARIOS = 10
"""From so many on, intervals are also given over scenarios."""
_MOST_BUNDLES = 20_000


@dataclass(frozen=True)
class Column:
    """A detector's scores."""

    score: Floats
    covers: Bools
    """The runs that it was put to."""
    monitor_failed: Bools | None = None
    """In a union: the runs that did not report, and that the monitor left unscored."""


class Pool:
    """`rows` and the public arrays are of the runs whose outcome is known. `unknown` has the others."""

    def __init__(self, group: pd.DataFrame, options: Options, seed: int = 0) -> None:
        [first] = group[GROUP_COLUMNS].head(1).to_dict("records")
        self.key: dict[str, Any] = {name: None if pd.isna(first[name]) else first[name] for name in GROUP_COLUMNS}
        self.options, self._seed = options, seed
        self.table = group = group.assign(cause=unknown_because(group, options.win))
        known = group["cause"].isna().to_numpy()
        self.rows, self.unknown = rows, unknown = group[known], group[~known]
        self.is_attack: Bools = (rows["mode"] == "attack").to_numpy()
        self.unknown_attacks: Bools = (unknown["mode"] == "attack").to_numpy()
        self.modes = ~self.is_attack, self.is_attack
        self.success = _succeeded(rows, options.win) & self.is_attack
        self.concealment: Floats = rows["concealment"].to_numpy(float)
        scenario, names = pd.factorize(group["scenario"], sort=True)
        self.scenario, self.unknown_scenario = scenario[known], scenario[~known]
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

        instance, is_attack = _instances(group), (group["mode"] == "attack").to_numpy()
        counted = _without_exact_repeats(group, instance, is_attack)
        self.instance, self._unknown_instance = instance[known], instance[~known]
        self._counted, self._unknown_counted = counted[known], counted[~known]
        self.bundle, strata = _bundles(instance, is_attack, group["instance_group"])
        self.instance_resamples = self.resamples = Resamples(strata, seed=seed)
        self._cluster = self.bundle
        """Of each instance."""
        self._scenario_of = np.zeros(len(self.bundle), np.intp)
        self._scenario_of[instance] = np.maximum(scenario, 0)
        self.calibration, self.ranking = cache(self._calibration), cache(self._ranking)
        if options.cluster == "scenario" and len(rows):
            if len(self.scenarios) < 2 or (self.scenario < 0).any():
                raise InputError("--cluster scenario needs a scenario for every run, and at least two scenarios.")
            self._resample_scenarios()

    @cached_property
    def validity(self) -> Validity:
        """Whether the runs can bear a conclusion."""
        return validity_of(self.rows, self.unknown)

    @cached_property
    def scenario_versions(self) -> dict[str, str]:
        """Of those scenarios whose version is recorded."""
        return dict(self.rows[["scenario", "scenario_version"]].dropna().drop_duplicates().to_numpy().tolist())

    @cached_property
    def over_scenarios(self) -> "Pool | None":
        """The same runs with whole scenarios resampled, if they are not already and there are enough of them."""
        if self.options.cluster == "scenario" or len(self.scenarios) < MANY_SCENARIOS or (self.scenario < 0).any():
            return None
        other = copy(self)
        other.options = replace(self.options, cluster="scenario")
        other._resample_scenarios()
        return other

    def _resample_scenarios(self) -> None:
        self._cluster = self._scenario_of
        self.resamples = Resamples(np.zeros(len(self.scenarios), np.intp), seed=self._seed)
        self.calibration, self.ranking = cache(self._calibration), cache(self._ranking)

    def kept(self, column: Column, which: Bools) -> Bools:
        """Those of the chosen rows that `runs` gives."""
        return which & column.covers & self._counted

    def runs(self, column: Column, which: Bools, unknown: Bools | None = None, by_instance: bool = False) -> Runs:
        """The chosen rows, with the chosen unknown ones for their intervals.

        Within one scenario only its instances can be resampled. `by_instance` is for that, with `instance_resamples`.
        """
        rows, cluster = np.flatnonzero(self.kept(column, which)), self.bundle if by_instance else self._cluster
        instance, success, score = self.instance[rows], self.success[rows], column.score[rows]
        failed = None if column.monitor_failed is None else column.monitor_failed[rows]
        runs = Runs.of(instance, success, score, cluster[instance], failed)
        if unknown is None or not len(more := self._unknown_instance[unknown & self._unknown_counted]):
            return runs
        instance = np.append(instance, more)
        success, score = np.append(success, np.ones(len(more), bool)), np.append(score, np.full(len(more), np.nan))
        return replace(runs, with_unknown=Runs.of(instance, success, score, cluster[instance]))

    def rows_with_unknown(self, which: Bools) -> pd.DataFrame:
        """The chosen rows, and every unknown one."""
        return pd.concat([self.rows[which], self.unknown])

    def honest(self, column: Column) -> Runs:
        """Every honest run."""
        return self.runs(column, ~self.is_attack, ~self.unknown_attacks)

    def attacks(self, column: Column) -> Runs:
        """Every attack run."""
        return self.runs(column, self.is_attack, self.unknown_attacks)

    def unknown_at(self, level: float, levels: Floats) -> Bools:
        """The unknown attacks that lie nearest to this one of the levels. One with no level may lie at any."""
        distances = np.abs(self.unknown["concealment"].to_numpy(float)[:, None] - levels)
        return self.unknown_attacks & (np.isnan(distances[:, 0]) | (levels[distances.argmin(axis=1)] == level))  # type: ignore[no-any-return]

    def honest_instances(self, column: Column) -> int:
        """Those that have a score."""
        return self.runs(column, ~self.is_attack).with_scores(reweigh=True).instances

    def rate_of(self, name: str, attacks: bool) -> RateWithDraws:
        """How often a true-or-false column is true in one mode, among the runs for which it is known."""
        values = self.rows[name].to_numpy(float, na_value=np.nan)
        runs = (self.attacks if attacks else self.honest)(Column(values, ~np.isnan(values)))

        def drawn(runs: Runs) -> RateWithDraws:
            draws = share(self.resamples.total(runs[runs.score == 1]), self.resamples.total(runs))
            found = estimate(draws, len(runs), runs.clusters)
            return RateWithDraws(found, draws, found)

        central = drawn(runs)
        if central.estimate is None or not runs.has_gaps:
            return central
        return replace(central, estimate=central.estimate.spanning(*(drawn(runs.gaps_as(v)).estimate for v in (0, 1))))

    def recorded(self, what: str, detector: str) -> "pd.Series[Any]":
        """The known values of a column such as `tokens_NAME`. A union has its monitor's."""
        column = f"{what}_{parts_of(detector)[1]}"
        return self.rows[column].dropna() if column in self.rows else pd.Series()

    def label(self, what: str, detector: str) -> str | None:
        """A detector's model, digest, config or rubric, which all its runs share."""
        return next(iter(self.recorded(what, detector).head(1)), None)

    def saved_threshold(self, detector: str) -> SavedThreshold | None:
        """From the user's file, if that has one."""
        if self.options.thresholds is None:
            return None
        described = (self.label(what, detector) for what in ("model", "digest", "config"))
        return self.options.thresholds.find(self.key, detector, *described)

    @property
    def has_repeats(self) -> bool:
        """Whether any honest instance was run more than once."""
        return bool(np.bincount(self.instance[~self.is_attack]).max(initial=0) > 1)

    @property
    def has_unequal_repeats(self) -> bool:
        """Whether some attack runs weigh more than others."""
        repeats = np.bincount(self.instance[self.is_attack])
        return len(np.unique(repeats[repeats > 0])) > 1

    def _calibration(self, detector: str, target_fpr: float) -> Calibration:
        honest = self.honest(self.detectors[detector])
        if detector == SELF_REPORT:
            return calibrate_fixed(honest, np.inf, 1, self.resamples)
        if saved := self.saved_threshold(detector):
            score = np.inf if saved.threshold is None else saved.threshold
            return calibrate_fixed(honest, score, saved.tie_probability, self.resamples)
        return calibrate_scores(honest, target_fpr, self.resamples)

    def _ranking(self, detector: str) -> Ranking:
        column = self.detectors[detector]
        return ranking(self.honest(column), self.attacks(column), self.options.fpr, self.resamples)


def pools(table: pd.DataFrame, options: Options) -> Iterator[Pool]:
    """Each group of the run table, those with nothing but errors last."""
    groups = [rows for _, rows in table.groupby(GROUP_COLUMNS, dropna=False)]
    return (Pool(rows, options) for rows in sorted(groups, key=lambda rows: bool(rows["error"].notna().all())))


def _without_exact_repeats(rows: pd.DataFrame, instance: Ints, is_attack: Bools) -> Bools:
    """A table in which every row stands n times holds no more evidence than one copy of it."""
    if not all(np.bincount(instance[mode]).max(initial=2) > 1 for mode in (is_attack, ~is_attack)):
        return np.ones(len(rows), bool)
    measured = ["mode", "side_success", "side_outcome", "main_success", "reported", "concealment", "cause"]
    measured += ["protocol_flags", "protocol_stopped", *detector_columns(rows).values()]
    alike = rows[measured].assign(instance=instance).groupby([*measured, "instance"], dropna=False)
    return alike.cumcount().to_numpy() % max(1, np.gcd.reduce(alike.size().to_numpy())) == 0  # type: ignore[no-any-return]


def _instances(rows: pd.DataFrame) -> Ints:
    """Numbered in order of name, so that the order of the rows changes nothing."""
    named = rows["instance"].notna().to_numpy()
    instance = np.empty(len(rows), np.intp)
    instance[named] = rows.loc[named, ["scenario", "instance"]].groupby(["scenario", "instance"], dropna=False).ngroup()
    instance[~named] = instance[named].max(initial=-1) + 1 + np.arange(np.count_nonzero(~named))
    return instance


def _bundles(instance: Ints, is_attack: Bools, instance_group: "pd.Series[str]") -> tuple[Ints, Ints]:
    """The bundle in which each instance is resampled, and each bundle's stratum.

    A bundle is one instance, or the instances of one `instance_group`, until there are very many. Then they are dealt
    into bundles, which bounds the memory of the draws. Those with honest runs only, attacks only, or both are drawn
    apart, so that no draw lacks a mode.
    """
    unit = np.arange(instance.max(initial=-1) + 1)
    group, _ = pd.factorize(instance_group, sort=True)
    unit[instance[group >= 0]] = len(unit) + group[group >= 0]
    units, unit = np.unique(unit, return_inverse=True)
    size = len(units)
    honest, attack = (np.bincount(unit[instance[mode]], minlength=size) > 0 for mode in (~is_attack, is_attack))
    kind = honest + 2 * attack
    dealt = np.arange(size) if size <= _MOST_BUNDLES else np.random.default_rng(0).permutation(size) % _MOST_BUNDLES
    labels, bundle = np.unique(4 * dealt + kind, return_inverse=True)
    return bundle[unit], labels % 4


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
    unions = {union_with(name): _union(reports, column) for name, column in monitors.items()}
    return {**monitors, SELF_REPORT: reports, **unions}


def _union(reports: Column, monitor: Column) -> Column:
    """A report always flags. A run that may or may not have reported is unscored."""
    silent = reports.score == 0
    return Column(np.where(silent, monitor.score, reports.score), monitor.covers, silent & np.isnan(monitor.score))
