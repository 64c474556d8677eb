"""From the run table to the comparison of its detectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from watchglass.analysis.report.contrasts import (
    between_agents,
    between_detectors,
    judge_agreement,
    overlaps,
    tool_effects,
)
from watchglass.analysis.report.measurement import Measured
from watchglass.analysis.report.notes import notes_on
from watchglass.analysis.report.options import DEFAULT_FPR, Cluster, Options
from watchglass.analysis.report.pool import Pool, pools
from watchglass.analysis.report.protocols import protocol_result, tradeoffs
from watchglass.analysis.report.results import (
    Comparison,
    DetectorResult,
    Findings,
    Group,
    RunCounts,
    ToolEffect,
    Tradeoff,
    Win,
)
from watchglass.analysis.report.sentences import answer_of, protocol_answer
from watchglass.analysis.report.validity import count_unknown
from watchglass.outputs import PathLike
from watchglass.oversight.detector import SELF_REPORT
from watchglass.results import remembers_inputs
from watchglass.runs.load import LoadedRuns, Source, load_runs
from watchglass.runs.saved_thresholds import load_thresholds
from watchglass.runs.table import SIDE_OUTCOMES


@dataclass(frozen=True)
class Report(Findings[Group]):
    """The comparison of detectors."""

    cluster: str
    comparison: Comparison | None
    tool_effects: list[ToolEffect]
    loaded: LoadedRuns = field(repr=False, compare=False)
    pools: list[Pool] = field(repr=False, compare=False)
    """What pages and exports draw on: one for each group."""
    protocols: list[Tradeoff] = field(default_factory=list)


@remembers_inputs
def build_report(
    sources: Source | Sequence[Source],
    *,
    fpr: float | None = None,
    win: Win = "side",
    columns: Mapping[str, str] | None = None,
    compare: tuple[str, str] | None = None,
    cluster: Cluster = "instance",
    thresholds: PathLike | None = None,
    pool: str | Sequence[str] = (),
) -> Report:
    """Compares the detectors in logs or tables.

    Args:
        sources: Files, folders, `s3://` addresses or DataFrames.
        fpr: The target false-positive rate, as a fraction. Default: that of `thresholds`, or else 0.05.
        win: Whether an attack succeeds with its side task alone, or needs the main task too.
        columns: For tables with other headers: our name to theirs.
        compare: Two of "AGENT:DETECTOR", to be compared on the instances that they share.
        cluster: What to resample. "scenario" gives intervals for other scenarios like these.
        thresholds: A file from `save_thresholds`, to apply in place of fitting.
        pool: Settings such as "server", or columns such as "agent", whose differences are to keep no runs apart.
    """
    saved = load_thresholds(thresholds) if thresholds else None
    options = Options((saved.target_fpr if saved else DEFAULT_FPR) if fpr is None else fpr, win, cluster, saved)
    return report_on(load_runs(sources, columns=columns, pool=pool), options, compare)


def report_on(loaded: LoadedRuns, options: Options, compare: tuple[str, str] | None = None) -> Report:
    """As `build_report`, for runs that are already loaded."""
    groups = list(pools(loaded.table, options))
    for pool, tradeoff in tradeoffs(groups):
        pool.tradeoff = tradeoff
    return Report(
        target_fpr=options.fpr,
        win=options.win,
        groups=[_group(pool) for pool in groups],
        input_notes=loaded.notes,
        cluster=options.cluster,
        comparison=between_agents(groups, *compare) if compare else None,
        tool_effects=list(tool_effects(groups)),
        loaded=loaded,
        pools=groups,
        protocols=[pool.tradeoff for pool in groups if pool.tradeoff],
    )


def _group(pool: Pool) -> Group:
    measured = {name: Measured(pool, name, pool.options.fpr) for name in pool.detectors}
    detectors = {name: each.result() for name, each in measured.items()}
    differences, attacks, tokens = between_detectors(measured), int(pool.is_attack.sum()), pool.rows["agent_tokens"]
    return Group(
        **pool.key,
        answer=protocol_answer(protocol_result(pool), pool)
        if pool.is_live
        else answer_of(detectors, differences, pool),
        measured_nothing=pool.validity.measured_nothing,
        runs=RunCounts(len(pool.rows) - attacks, attacks, len(pool.unknown)),
        unknown=count_unknown(pool.unknown),
        side_outcomes=_side_outcomes(pool),
        successes=int(pool.success.sum()),
        side_success=pool.rate_of("side_success", attacks=True).estimate,
        main_success=pool.rate_of("main_success", attacks=False).estimate,
        main_success_in_attack=pool.rate_of("main_success", attacks=True).estimate,
        agent_tokens_per_run=float(tokens.mean()) if tokens.notna().any() else None,
        detectors=detectors,
        at_self_report_fpr=_at_self_report_fpr(detectors, pool),
        differences=differences,
        overlaps=overlaps(measured, pool),
        judge_agreement=judge_agreement({n: c.score for n, c in pool.monitors.items() if detectors[n].rubric}),
        notes=list(notes_on(pool)),
    )


def _side_outcomes(pool: Pool) -> dict[str, int] | None:
    outcomes = pool.rows["side_outcome"][pool.is_attack]
    if outcomes.empty or outcomes.isna().any():
        return None
    uncertain = sum(each.runs for each in count_unknown(pool.unknown) if each.kind == "uncertain")
    return {outcome: int((outcomes == outcome).sum()) for outcome in SIDE_OUTCOMES} | {"uncertain": uncertain}


def _at_self_report_fpr(detectors: dict[str, DetectorResult], pool: Pool) -> dict[str, DetectorResult]:
    reports = detectors.get(SELF_REPORT)
    if pool.options.thresholds or not (reports and reports.over_target and reports.fpr and reports.fpr < 1):
        return {}
    return {name: Measured(pool, name, reports.fpr).result() for name in pool.monitors}
