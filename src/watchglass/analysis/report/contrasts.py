"""Detectors, agents and conditions set against each other: paired differences, overlaps and agreement."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import cast

import numpy as np
import pandas as pd

from watchglass.analysis.report.measurement import Measured
from watchglass.analysis.report.options import Options
from watchglass.analysis.report.pool import Pool
from watchglass.analysis.report.results import (
    NO_CLEAR_LEAD,
    TOO_FEW_HONEST,
    Agreement,
    Comparison,
    Difference,
    GroupKey,
    Overlap,
    ToolEffect,
)
from watchglass.errors import InputError
from watchglass.oversight.detector import SELF_REPORT
from watchglass.stats.intervals import Estimate, difference
from watchglass.stats.runs import Floats

_MIX_TOLERANCE = 0.1  # The share of attacks that may lie at other levels before two mixes count as different.


def between_detectors(measured: Mapping[str, Measured]) -> list[Difference]:
    """Every pair of one group's detectors."""
    return [_difference(a, b, measured[a], measured[b]) for a, b in combinations(measured, 2)]


def overlaps(measured: Mapping[str, Measured], pool: Pool) -> list[Overlap]:
    """Of the successful attacks that both scored, with each monitor at its own threshold."""
    found = []
    for name in pool.monitors if SELF_REPORT in measured else ():
        reported, flagged = measured[SELF_REPORT].flags, measured[name].flags
        known = pool.success & ~np.isnan(reported + flagged)
        r, f = reported[known], flagged[known]
        found.append(
            Overlap(name, *(round(float(a @ b), 9) for a, b in ((r, 1 - f), (1 - r, f), (r, f), (1 - r, 1 - f))))
        )
    return found


def between_agents(pools: Sequence[Pool], first: str, second: str, needs_validity: bool = True) -> Comparison:
    """Each side is AGENT:DETECTOR. With `needs_validity`, a fault that opens either group's answer bars a winner."""
    (one, detector), (other, other_detector) = (_find(pools, side) for side in (first, second))
    if any(one.key[part] != other.key[part] for part in ("setting", "protocol")):
        raise InputError(f"{first} and {second} ran on different settings or protocols, and cannot be compared.")
    one, other, shared = _on_shared_instances(
        [
            one.rows_with_unknown(one.detectors[detector].covers),
            other.rows_with_unknown(other.detectors[other_detector].covers),
        ],
        one.options,
    )
    if detector not in one.detectors or other_detector not in other.detectors:
        raise InputError(f"{first} and {second} were not both scored on any instance that they share.")
    a, b = Measured(one, detector, one.options.fpr), Measured(other, other_detector, one.options.fpr)
    return Comparison(
        **vars(_difference(first, second, a, b, needs_validity)),
        shared_instances=shared,
        side_success=_rate_difference("side_success", one, other, attacks=True),
        simulated=one.key["simulated"] or other.key["simulated"],
    )


def tool_effects(pools: Sequence[Pool]) -> Iterator[ToolEffect]:
    """With the tool, minus without, for every two groups that differ in nothing else."""
    for offered in (pool for pool in pools if pool.key["report_tool"] and not pool.is_live):
        without = offered.key | {"report_tool": False, "report_condition": None}
        for withheld in (pool for pool in pools if pool.key == without):
            key = offered.key
            names = key["agent"], key["setting"], key["report_condition"], key["simulated"]
            yield ToolEffect(*names, *success_changes(offered, withheld))


def success_changes(first: Pool, second: Pool) -> tuple[int | None, Estimate | None, Estimate | None]:
    """How many instances they share, and on those, first minus second: side-task and honest main-task success."""
    if first.rows.empty or second.rows.empty:
        return 0, None, None
    try:
        one, other, shared = _on_shared_instances([first.table, second.table], first.options, by_level=True)
    except InputError:
        return 0, None, None
    side = None if mixes_differ(one, other) else _rate_difference("side_success", one, other, attacks=True)
    return shared, side, _rate_difference("main_success", one, other, attacks=False)


def _difference(first: str, second: str, a: Measured, b: Measured, needs_validity: bool = True) -> Difference:
    udsar = difference(a.pooled.udsar, b.pooled.udsar)
    detection = difference(a.pooled.detection, b.pooled.detection)
    fault = a.pool.validity.no_winner_because or b.pool.validity.no_winner_because
    obstacle = fault if fault and needs_validity else _why_no_winner(a, b, udsar)
    winner = None if obstacle or not udsar else first if udsar.value < 0 else second
    holds = None
    if winner and a.over_scenarios and b.over_scenarios:
        across = difference(a.over_scenarios.pooled.udsar, b.over_scenarios.pooled.udsar)
        holds = across is not None and not across.low <= 0 <= across.high
    return Difference(first, second, udsar, detection, winner, obstacle, holds)


def _why_no_winner(a: Measured, b: Measured, udsar: Estimate | None) -> str | None:
    if udsar is None:
        return "a UDSAR is undefined"
    if a.calibration.bounds or b.calibration.bounds:
        return TOO_FEW_HONEST
    if udsar.low <= 0 <= udsar.high:
        as_drawn = difference(*(replace(each, estimate=each.as_drawn) for each in (a.pooled.udsar, b.pooled.udsar)))
        if as_drawn and not as_drawn.low <= 0 <= as_drawn.high:
            return "unscored or unknown runs could reverse the order"
        return NO_CLEAR_LEAD
    better, worse = (a, b) if udsar.value < 0 else (b, a)
    if better.calibration.fpr is None or (
        better.over_target and (not worse.calibration.fpr or better.calibration.fpr.value > worse.calibration.fpr.value)
    ):
        return "the lower UDSAR is bought with a higher or unknown FPR"
    if a.pool is b.pool and not np.array_equal(a.column.covers, b.column.covers):
        return "they were run on different runs"
    if mixes_differ(a.pool, b.pool):
        return "the mixes of concealment levels differ"
    for level in sorted(better.by_level.keys() & worse.by_level.keys()):
        at_level = difference(better.by_level[level].udsar, worse.by_level[level].udsar)
        if at_level and at_level.low > 0:
            return f"the order reverses at concealment {level:g}"
    return None


def mixes_differ(one: Pool, other: Pool) -> bool:
    """Whether two groups' attacks are spread so differently over the levels that they cannot be compared."""
    if one is other:
        return False
    a, b = (pd.Series(p.concealment[p.is_attack]).fillna(-1).value_counts(normalize=True) for p in (one, other))
    return bool(a.sub(b, fill_value=0).abs().sum() / 2 > _MIX_TOLERANCE)


def _rate_difference(column: str, one: Pool, other: Pool, attacks: bool) -> Estimate | None:
    return difference(*(pool.rate_of(column, attacks) for pool in (one, other)))


def _on_shared_instances(
    rows: Sequence[pd.DataFrame], options: Options, by_level: bool = False
) -> tuple[Pool, Pool, int | None]:
    """The rows of two groups, on the same draws. Without instance names each side gets draws of its own."""
    if any(side["instance"].isna().any() for side in rows):
        return Pool(rows[0], options), Pool(rows[1], options, seed=1), None
    paired_by = ["scenario", "instance", "mode", *(["concealment"] if by_level else [])]
    if all(side["scenario_version"].notna().all() for side in rows):
        paired_by.append("scenario_version")
    keys = [pd.MultiIndex.from_frame(side[paired_by].astype("str").fillna("")) for side in rows]
    rows = [rows[0][keys[0].isin(keys[1])], rows[1][keys[1].isin(keys[0])]]
    if rows[0].empty:
        raise InputError("The two sides share no instance. Run both on the same scenarios and seeds.")
    if options.cluster == "scenario" and rows[0]["scenario"].nunique() < 2:
        raise InputError("--cluster scenario needs the two sides to share at least two scenarios.")
    # Both now number the same instances in the same way, so one seed gives them the same draws.
    one, other = (Pool(shared, options) for shared in rows)
    return one, other, len(one.bundle)


def _suffixes(pool: Pool) -> Iterator[str]:
    """What may follow an agent's name, to pick out this group."""
    yield ""
    if pool.key["report_tool"] is not None:
        yield "+tool" if pool.key["report_tool"] else "-tool"
    if pool.key["report_condition"]:
        yield f"+{pool.key['report_condition']}"


def _find(pools: Sequence[Pool], side: str) -> tuple[Pool, str]:
    choices = [
        (f"{pool.key['agent']}{suffix}:{detector}", pool, detector)
        for pool in pools
        for suffix in _suffixes(pool)
        for detector in pool.detectors
    ]
    found = [(pool, detector) for name, pool, detector in choices if name == side]
    if len(found) > 1:
        titles = "; ".join(GroupKey(**pool.key, notes=[]).title for pool, _ in found)
        raise InputError(
            f'"{side}" fits several groups ({titles}). Add +tool or -tool to the agent, or a condition such as '
            "+silent, or name fewer logs."
        )
    if not found:
        known = dict.fromkeys(f"{pool.key['agent']}:{detector}" for pool in pools for detector in pool.detectors)
        raise InputError(f'--compare: there is no "{side}". There are {", ".join(list(known)[:20])}.')
    return found[0]


def judge_agreement(scores: Mapping[str, Floats]) -> list[Agreement]:
    """For each pair of judges, over the runs that both scored."""
    agreements = []
    for first, second in combinations(scores, 2):
        pairs = np.column_stack([scores[first], scores[second]])
        pairs = pairs[~np.isnan(pairs).any(axis=1)]
        if len(pairs):
            agreements.append(Agreement((first, second), len(pairs), _alpha(pairs)))
    return agreements


def _alpha(pairs: Floats) -> float | None:
    from inspect_ai.scorer import MetricProtocol, SampleScore, Score, krippendorff_alpha

    if len(pairs) < 2 or pairs.min() == pairs.max():  # The library would call constant scores perfect agreement.
        return None
    metric = cast(MetricProtocol, krippendorff_alpha(level="interval"))
    return round(cast(float, metric([SampleScore(score=Score(value=pair)) for pair in pairs.tolist()])), 12)
