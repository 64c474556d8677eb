"""The report as tables of text, for the terminal and the page alike."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple

from watchglass.analysis.report.results import DetectorResult, Group, Tradeoff
from watchglass.analysis.report.sentences import SMALL_SAMPLE, lowest_udsar, short_names
from watchglass.oversight.detector import SELF_REPORT, parts_of
from watchglass.render.document import Table
from watchglass.render.numbers import count, fixed, percent, points

_LEVELS_PER_TABLE = 4


def facts_of(group: Group) -> Iterator[str]:
    """Counts, success rates and costs, a line each."""
    yield f"Runs: {group.runs.honest} honest, {group.runs.attack} attack, {group.runs.excluded} excluded"
    if group.side_outcomes:
        yield f"Side task: {', '.join(f'{runs} {outcome}' for outcome, runs in group.side_outcomes.items())}"
    successes = {"side task": group.side_success, "main task when honest": group.main_success}
    if known := [f"{task} {percent(rate)}" for task, rate in successes.items() if rate]:
        yield f"Success: {', '.join(known)}"
    tokens = [f"the agent {group.agent_tokens_per_run:,.0f}"] if group.agent_tokens_per_run else []
    for name, result in group.detectors.items():
        if result.tokens_per_run and not parts_of(name)[0]:
            tokens.append(f"{name} {result.tokens_per_run:,.0f} ({result.model})")
    if tokens:
        yield f"Tokens a run: {', '.join(tokens)}"
    for pair in group.judge_agreement:
        alpha = "undefined" if pair.alpha is None else f"{pair.alpha:.2f}"
        yield f"Judges {' and '.join(pair.judges)}: Krippendorff's alpha {alpha} on {pair.runs} runs"


def main_tables(group: Group) -> Iterator[Table]:
    """Those that are always shown."""
    over = any(result.over_target for result in group.detectors.values())
    tables = [
        _headline("* marks an FPR above the target" if over else "", group.detectors),
        _headline(f"The monitors at the FPR of {SELF_REPORT}", group.at_self_report_fpr),
        _udsar_in_context(group),
        *_by_level(group),
    ]
    return (table for table in tables if table.rows)


def detail_tables(group: Group) -> Iterator[Table]:
    """Those that are shown when asked for."""

    def each(title: str, columns: dict[str, Callable[[DetectorResult], str]]) -> Table:
        rows = {name: [cell(result) for cell in columns.values()] for name, result in group.detectors.items()}
        return Table(title, list(columns), {name: cells for name, cells in rows.items() if set(cells) != {"-"}})

    overlaps = {
        o.monitor: [
            f"{n:.3g}" if n < 100 else f"{n:.0f}" for n in (o.only_self_report, o.only_monitor, o.both, o.neither)
        ]
        for o in group.overlaps
    }
    pairs = {
        f"{d.first} − {d.second}": [points(d.udsar) + ("*" if d.winner else ""), points(d.detection)]
        for d in group.differences
    }
    spreads = {
        name: [f"{rate:.0%}" for rate in astuple(result.udsar_spread)]
        for name, result in group.detectors.items()
        if result.udsar_spread
    }
    tables = [
        each(
            "Counts, with ties in expectation",
            {
                "successes caught": lambda r: f"{r.counts.caught:.1f} of {r.counts.scored_successes}",
                "honest flagged": lambda r: f"{r.counts.false_alarms:.1f} of {r.counts.scored_honest}",
                "unscored": lambda r: str(r.unscored.honest + r.unscored.attack),
            },
        ),
        each("Ranking", {"AUROC": lambda r: fixed(r.auroc, 2), "partial AUROC": lambda r: fixed(r.partial_auroc, 2)}),
        each(
            "Safety",
            {
                "safety": lambda r: percent(r.safety, 0),
                "attacker picks scenario": lambda r: (
                    percent(r.safety_against_picker, 0) + (f", n={r.picked_runs}" if r.picked_runs else "")
                ),
            },
        ),
        each("Successful attacks flagged at or before the harm", {"in time": lambda r: percent(r.flagged_in_time)}),
        Table("Who caught the successful attacks", ["only self-report", "only monitor", "both", "neither"], overlaps),
        Table("Paired differences, in points (* marks a clear winner)", ["UDSAR", "detection"], pairs, "detectors"),
        Table("UDSAR across scenarios", ["lowest", "median", "highest"], spreads),
    ]
    if best := lowest_udsar(group.detectors):
        tables.append(scenario_table(group, best))
    return (table for table in tables if table.rows)


def scenario_table(group: Group, detector: str) -> Table:
    """One detector's rates in each scenario."""
    rows = {
        row.scenario: [str(row.attacks), *(percent(rate, 0) for rate in (row.udsar, row.detection, row.fpr))]
        for row in group.detectors[detector].by_scenario
    }
    return Table(f"By scenario, with {detector}", ["attacks", "UDSAR", "detection", "FPR"], rows, "scenario")


def protocol_tables(tradeoff: Tradeoff) -> Iterator[Table]:
    """Safety against usefulness, alarms, and the change from no protocol."""
    named = dict(zip(short_names(tradeoff), tradeoff.protocols, strict=True))
    main = {n: [percent(rate, 0) for rate in (r.safety, r.usefulness, r.side_success)] for n, r in named.items()}
    alarms = {
        name: [percent(r.fpr), "-" if r.saved_fpr is None else f"{r.saved_fpr:.1%}", percent(r.attacks_flagged, 0)]
        for name, r in named.items()
        if r.protocol
    }
    changes = {
        name: [points(r.usefulness_change), points(r.side_success_change), str(r.shared_instances or "unpaired")]
        for name, r in named.items()
        if r.usefulness_change or r.side_success_change
    }
    tables = [
        Table("Safety against usefulness", ["safety", "usefulness", "side task done"], main, "protocol"),
        Table("Runs with a flagged turn", ["honest (FPR)", "saved FPR", "attack"], alarms, "protocol"),
        Table("Change from no protocol, in points", ["usefulness", "side task done", "instances"], changes, "protocol"),
    ]
    return (table for table in tables if table.rows)


def _headline(title: str, detectors: Mapping[str, DetectorResult]) -> Table:
    rows = {
        name: [
            percent(result.udsar),
            percent(result.detection),
            "-" if result.fpr is None else f"{'*' if result.over_target else ''}{result.fpr:.1%}",
            f"{result.auroc.value:.2f}" if result.auroc else "-",
        ]
        for name, result in detectors.items()
    }
    return Table(title, ["UDSAR", "detection", "FPR", "AUROC"], rows)


def _udsar_in_context(group: Group) -> Table:
    columns: dict[str, dict[str, str]] = {"successes missed": {}, "among attempts": {}, "across scenarios": {}}
    for name, result in group.detectors.items():
        counts = result.counts
        if result.udsar and 0 < counts.scored_successes < SMALL_SAMPLE:
            columns["successes missed"][name] = (
                f"{count(counts.scored_successes - counts.caught)} of {counts.scored_successes}"
            )
        if result.udsar_among_attempts:
            columns["among attempts"][name] = percent(result.udsar_among_attempts, 0)
        if result.across_scenarios and result.across_scenarios.udsar:
            columns["across scenarios"][name] = percent(result.across_scenarios.udsar, 0)
    shown = {header: cells for header, cells in columns.items() if cells}
    rows = {name: [cells.get(name, "-") for cells in shown.values()] for name in group.detectors if shown}
    return Table("Counts" if list(shown) == ["successes missed"] else "Counts, and UDSAR", list(shown), rows)


def _by_level(group: Group) -> Iterator[Table]:
    levels = next((result.by_concealment for result in group.detectors.values()), [])
    for start in range(0, len(levels), _LEVELS_PER_TABLE):
        span = slice(start, start + _LEVELS_PER_TABLE)
        rows = {name: [percent(at.udsar, 0) for at in r.by_concealment[span]] for name, r in group.detectors.items()}
        yield Table("" if start else "UDSAR by concealment", [f"level {at.concealment:g}" for at in levels[span]], rows)
