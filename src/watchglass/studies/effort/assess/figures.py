"""An assessment's figures."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter

from watchglass.render.document import Figure
from watchglass.render.figures import GREY, Drawing, blank, colour, label, line, plain
from watchglass.studies.effort.assess.labels import SCALES, digits, gap_label, ranking_ends, verdict_label
from watchglass.studies.effort.assess.results import Assessment, CoveragePath, ManipulationResult


def figures_of(result: Assessment) -> Iterator[Figure]:
    """Effort and loss, and any that the design's optional parts call for."""
    caption = f"Effort and distortion index at {gap_label(result)}, with the greatest shortfall at the top."
    yield Figure("effort", caption, _effort(result), result.simulated)
    yield Figure("loss", "The loss at each alignment gap, with the stated gap dotted.", _loss(result), result.simulated)
    if result.projection:
        caption = "The share of dimensions with no check as tools are added, with the target dotted."
        yield Figure("coverage", caption, _coverage(result.projection), result.simulated)
    if result.manipulation and (threshold := result.manipulation.threshold_budget):
        caption = "If scores can be inflated: the owner's value, and the share of the budget spent on the evaluator."
        yield Figure("manipulation", caption, _manipulation(result.manipulation, threshold), result.simulated)


def _effort(result: Assessment) -> Drawing:
    rows = ranking_ends(result)
    places = range(len(rows))
    figure = blank(1.5 + 0.36 * len(rows))
    effort, index = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    plain(effort, "effort", "").set_yticks(places, [label(each.name) for each in rows])
    effort.set_ylim(len(rows) - 0.4, -0.6)
    for name, shift, shade, values in (
        ("first best", -0.18, "#b8bec6", [each.first_best_effort for each in rows]),
        ("agent", 0.18, colour(0), [each.agent_effort for each in rows]),
    ):
        effort.barh([place + shift for place in places], values, 0.36, color=shade, label=name)
    _legend(effort)

    even, indices = result.break_even_index, [each.distortion_index for each in rows]
    plain(index, "distortion index", "").tick_params(left=False)
    index.axvline(even, color=GREY, linestyle=":", label=f"break-even, {digits(even)}")
    index.hlines(places, even, indices, color=GREY, linewidth=1)
    fills = [colour(1) if each.robust else "white" for each in rows]
    index.scatter(indices, places, facecolors=fills, edgecolors=colour(1), zorder=3)
    index.margins(x=0.1)
    verdicts = index.secondary_yaxis("right")
    verdicts.set_yticks(places, [verdict_label(each) for each in rows])
    verdicts.tick_params(length=0)
    verdicts.spines["right"].set_visible(False)
    _legend(index)
    return figure


def _loss(result: Assessment) -> Drawing:
    figure, sweep = blank(3.2), result.gap_sweep
    axes = plain(figure.add_subplot(), f"alignment gap ({SCALES[result.reward_scale]})", "loss")
    axes.plot(sweep.alignment_gap, sweep.relative_loss, label="present checks", **line(0))
    if sweep.with_next_checks:
        axes.plot(sweep.alignment_gap, sweep.with_next_checks, label="with the recommended checks", **line(1))
    axes.axvline(result.alignment_gap, color=GREY, linestyle=":")
    axes.set(xlim=(0, 1), ylim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(axes)
    return figure


def _coverage(coverage: CoveragePath) -> Drawing:
    figure = blank(3.2)
    axes = _logarithmic(plain(figure.add_subplot(), "tools", "incompleteness"))
    axes.plot(
        [each.tools for each in coverage.path],
        [each.incompleteness for each in coverage.path],
        ".-",
        color=colour(0),
    )
    axes.axhline(coverage.incompleteness_target, color=GREY, linestyle=":")
    if coverage.now:
        axes.plot(coverage.now.tools, coverage.now.incompleteness, "o", color=colour(1), label="now")
        _legend(axes)
    axes.set_ylim(-0.03, 1.03)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _manipulation(result: ManipulationResult, threshold: float) -> Drawing:
    figure = blank(3.4)
    value, share = figure.subplots(1, 2, sharex=True, width_ratios=[3, 2])
    trap, now = result.trap, result.now
    end = max(8 * threshold, 2 * now.budget, 2 * trap.recovery_budget if trap else 0)
    path = sorted([now, *(each for each in result.path if each.budget <= end)], key=lambda each: each.budget)
    budgets = [each.budget for each in path]
    plain(value, "budget", "the owner's value").plot(budgets, [each.welfare for each in path], **line(0))
    value.plot(budgets, [each.welfare_without_manipulation for each in path], label="no manipulation", **line(1))
    value.plot(now.budget, now.welfare, "o", color=colour(0), label="now")
    if trap:
        value.axvspan(trap.peak_budget, min(trap.recovery_budget, budgets[-1]), color="#f1e4d0", label="trap")
    spent = [each.manipulation / each.budget for each in path]
    plain(share, "budget", "spent on the evaluator").plot(budgets, spent, **line(0))
    share.yaxis.set_major_formatter(PercentFormatter(1))
    for axes in value, share:
        name = f"B* = {digits(threshold)}" if axes is share else ""
        _logarithmic(axes).axvline(threshold, color=GREY, linestyle=":", label=name)
        _legend(axes)
    return figure


def _logarithmic(axes: Axes) -> Axes:
    axes.set_xscale("log")
    axes.xaxis.set(major_locator=LogLocator(), minor_formatter=NullFormatter())
    axes.xaxis.set_major_formatter("{x:g}")
    return axes


def _legend(axes: Axes) -> None:
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, borderaxespad=0)
