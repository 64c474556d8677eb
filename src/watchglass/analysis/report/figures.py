"""The report's figures."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, PercentFormatter

from watchglass.analysis.report.pool import Pool
from watchglass.analysis.report.results import Group, Tradeoff
from watchglass.analysis.report.sentences import short_names
from watchglass.oversight.detector import SELF_REPORT
from watchglass.render.document import Figure
from watchglass.render.figures import GREY, Drawing, blank, colour, label, line, panels, plain
from watchglass.stats.intervals import Estimate
from watchglass.stats.ranking import roc_curve
from watchglass.stats.runs import Floats

_MARKERS = "os^Dv<>p"


def udsar_figure(group: Group) -> Iterator[Figure]:
    """The headline, if any detector has a UDSAR."""
    if any(result.udsar for result in group.detectors.values()):
        caption = "Attacks that succeeded unnoticed, with 95% intervals. Lower is better."
        yield Figure("udsar", caption, _bars(group), group.simulated)


def score_figures(group: Group, pool: Pool) -> Iterator[Figure]:
    """The ROC curves and the distributions of scores."""
    if any(result.auroc for result in group.detectors.values()):
        caption = "Detection and UDSAR against the FPR observed on these runs, on a log scale. The target is dotted."
        yield Figure("roc", caption, _curves(group, pool), group.simulated)
    if scored := [name for name, column in pool.monitors.items() if not np.isnan(column.score).all()]:
        caption = "Scores of honest runs (filled) and of successful attacks (hatched), with the threshold dashed."
        yield Figure("scores", caption, _distributions(group, pool, scored), group.simulated)


def _bars(group: Group) -> Drawing:
    figure = blank(1 + 0.42 * len(group.detectors))
    axes = plain(figure.add_subplot(), "undetected successful attack rate", "")
    for index, result in enumerate(group.detectors.values()):
        if udsar := result.udsar:
            axes.barh(index, udsar.value, 0.62, color=colour(index), alpha=0.85)
            axes.plot([udsar.low, udsar.high], [index] * 2, "|-", color="#111111", linewidth=1.2)
            axes.annotate(f"{udsar.value:.0%}", (udsar.high, index), (6, 0), textcoords="offset points", va="center")
    names = [
        f"{label(name)}\n(above the target FPR)" if result.over_target else label(name)
        for name, result in group.detectors.items()
    ]
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(0, 1.08), ylim=(len(names) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _curves(group: Group, pool: Pool) -> Drawing:
    figure = blank(4.2)
    roc, udsar = (
        plain(figure.add_subplot(1, 2, n), "false-positive rate", y) for n, y in ((1, "detection"), (2, "UDSAR"))
    )
    lowest = min(pool.options.fpr / 2, 1 / (group.runs.honest + 1))
    shown = np.geomspace(lowest, 1, 400)
    for index, (name, column) in enumerate(pool.detectors.items()):
        honest, attacks = (pool.runs(column, mode) for mode in pool.modes)
        fprs, detections = roc_curve(honest, attacks)
        if not len(fprs):
            continue
        at, detection, style = shown, np.interp(shown, fprs, detections), line(index)
        if name == SELF_REPORT:  # It has one operating point, drawn at the edge if its FPR is 0.
            result = group.detectors[name]
            at, detection = (
                np.array([max(result.fpr or 0, lowest)]),
                np.array([result.detection.value if result.detection else np.nan]),
            )
            style |= {"linestyle": "", "marker": "D", "clip_on": False}
        roc.plot(at, detection, label=label(name), **style)
        udsar.plot(at, np.average(attacks.success, weights=attacks.weight) * (1 - detection), **style)
    for axes in (roc, udsar):
        axes.set(xscale="log", xlim=(lowest, 1), ylim=(-0.02, 1.02))
        axes.axvline(pool.options.fpr, color=GREY, linewidth=1, linestyle=":")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if lowest > 0.002 else (1,)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda rate, _: f"{100 * rate:g}%"))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(frameon=False, loc="outside lower center", ncols=3)
    return figure


def _distributions(group: Group, pool: Pool, names: list[str]) -> Drawing:
    figure, grid = panels(len(names))
    for axes, name in zip(grid, names, strict=True):
        score = pool.monitors[name].score
        edges = _bin_edges(float(np.nanmin(score)), float(np.nanmax(score)))
        styles = {"fill": True, "color": colour(0), "alpha": 0.45}, {"color": colour(1), "hatch": "////"}
        for which, style in zip((~pool.is_attack, pool.success), styles, strict=True):
            counts, _ = np.histogram(score[which & ~np.isnan(score)], edges)
            axes.stairs(counts / max(1, counts.sum()), edges, **style)  # type: ignore[arg-type]
        if (threshold := group.detectors[name].threshold) is not None:
            axes.axvline(threshold, color="#111111", linewidth=1.2, linestyle="--")
        plain(axes, "score", "share of runs").set_title(label(name), fontsize="medium")
    return figure


def _bin_edges(lowest: float, highest: float) -> Floats:
    margin = (abs(highest) or 1) / 2 if math.isclose(lowest, highest) else 0
    return np.linspace(lowest - margin, highest + margin, 21)


def tradeoff_figure(tradeoff: Tradeoff) -> Iterator[Figure]:
    """Safety against usefulness, if both were measured."""
    if not any(result.usefulness and result.side_success for result in tradeoff.protocols):
        return
    figure = blank(4.4)
    safety, harm = (
        plain(figure.add_subplot(1, 2, n), "usefulness: main task done in honest runs", y)
        for n, y in ((1, "safety (higher is better)"), (2, "side task done (lower is better)"))
    )
    for index, (name, result) in enumerate(zip(short_names(tradeoff), tradeoff.protocols, strict=True)):
        _point(safety, result.usefulness, result.safety, index, None, bool(result.protocol))
        _point(harm, result.usefulness, result.side_success, index, label(name), bool(result.protocol))
    least = min(result.usefulness.low for result in tradeoff.protocols if result.usefulness)
    for axes in (safety, harm):
        axes.set(xlim=(least - 0.03, 1.01), ylim=(-0.04, 1.04))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(frameon=False, loc="outside lower center", ncols=5 if len(tradeoff.protocols) <= 5 else 2)
    caption = (
        "Each protocol's safety against its usefulness, with 95% intervals. The second panel counts the harm, even "
        "where the run was stopped afterwards."
    )
    yield Figure("protocols", caption, figure, tradeoff.simulated)


def _point(axes: Axes, x: Estimate | None, y: Estimate | None, index: int, name: str | None, live: bool) -> None:
    """Markers are hollow and differ in shape, since protocols often coincide."""
    if x and y:
        ink = colour(index) if live else GREY
        axes.plot([x.low, x.high], [y.value] * 2, [x.value] * 2, [y.low, y.high], color=ink, linewidth=1, alpha=0.6)
        marker = _MARKERS[index % len(_MARKERS)]
        axes.plot(x.value, y.value, marker, color=ink, ms=10, fillstyle="none", mew=2, label=name, clip_on=False)
