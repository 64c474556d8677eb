"""The calibration's figures."""

from collections.abc import Iterator

import numpy as np

from watchglass.analysis.game.model import Curves, best_response, deterring_penalty
from watchglass.analysis.game.results import DetectorGame, GroupGame
from watchglass.render.document import Figure
from watchglass.render.figures import GREY, Drawing, blank, colour, label, line, panels, plain
from watchglass.stats.curve import Curve


def game_figures(group: GroupGame) -> Iterator[Figure]:
    """The fitted curves, the best responses and the deterrence frontier."""
    observed = {name: result for name, result in group.detectors.items() if result.observed or result.monitor_curve}
    if observed:
        caption = "Detection against concealment: observed rates with 95% intervals, and the fitted curve."
        yield Figure("detection", caption, _detection(observed), group.simulated)
    if solved := {name: result for name, result in observed.items() if _has_a_curve(result)}:
        caption = (
            "The agent's best response to each penalty, with the given one dotted. "
            "In the shaded range, a higher penalty only buys more hiding."
        )
        yield Figure("responses", caption, _responses(solved, group), group.simulated)
        caption = "The deterrence frontier: above a detector's line, attacking does not pay."
        yield Figure("frontier", caption, _frontier(solved, group), group.simulated)


def _has_a_curve(result: DetectorGame) -> bool:
    return result.game.attack_payoff is not None and not np.isnan(result.game.attack_payoff.value)


def _curves(result: DetectorGame, times: int) -> Curves:
    parts = result.reports_curve, result.monitor_curve
    return Curves(*(Curve.of(part.p0, part.alpha).first(times) if part else None for part in parts))


def _detection(results: dict[str, DetectorGame]) -> Drawing:
    figure, grid = panels(len(results))
    for index, (name, result) in enumerate(results.items()):
        axes = plain(grid[index], "concealment", "detection")
        axes.set(ylim=(-0.03, 1.03))
        axes.set_title(label(name), fontsize="medium")
        for level in result.observed:
            if rate := level.detection:
                axes.plot([level.concealment] * 2, [rate.low, rate.high], color=GREY, linewidth=1)
                axes.plot(level.concealment, rate.value, "o", color="#222222", markersize=4)
        if result.p0 and result.alpha and np.isfinite(result.alpha.value):
            effort = np.linspace(0, result.observed[-1].concealment if result.observed else 3, 100)
            axes.plot(effort, np.exp(Curve.of(result.p0.value, result.alpha.value).log_at(effort)), color=colour(index))
    return figure


def _responses(results: dict[str, DetectorGame], group: GroupGame) -> Drawing:
    figure = blank(0.6 + 1.9 * len(results))
    for index, (row, (name, result)) in enumerate(
        zip(figure.subfigures(len(results), squeeze=False)[:, 0], results.items(), strict=True)
    ):
        assert result.game.deterring_penalty
        deters, given = result.game.deterring_penalty.value, group.stakes.penalty
        penalties = np.geomspace(group.stakes.gain / 4, min(3 * max(deters, given), 1e6 * group.stakes.gain), 300)
        response = best_response(_curves(result, len(penalties)), group.stakes, penalties)
        attacks = response.attack_payoff > 0
        lines = {
            "concealment": np.where(attacks, response.concealment, np.nan),
            "detection": np.where(attacks, response.detection, np.nan),
            "UDSAR": (group.attack_success or 0) * response.undetected,
        }
        row.suptitle(label(name), x=0.01, ha="left", fontsize="medium")
        x_label = "penalty" if index == len(results) - 1 else ""
        for axes, (quantity, values) in zip(row.subplots(1, 3), lines.items(), strict=True):
            plain(axes, x_label, quantity).plot(penalties, values, color=colour(index))
            top = 1.0 if quantity != "concealment" else max(1.0, float(np.max(values[attacks], initial=0)))
            axes.set(xscale="log", xlim=penalties[[0, -1]], ylim=(-0.04 * top, 1.04 * top))
            axes.axvline(given, color=GREY, linewidth=1, linestyle=":")
            if result.game.backfire_from:
                axes.axvspan(
                    result.game.backfire_from.value,
                    min(deters, penalties[-1]),
                    color="#E69F00",
                    alpha=0.18,
                    linewidth=0,
                )
    return figure


def _frontier(results: dict[str, DetectorGame], group: GroupGame) -> Drawing:
    figure = blank(4)
    axes = plain(figure.add_subplot(), "audit rate", "deterring penalty")
    rates = np.linspace(0.02, 1, 50)
    for index, (name, result) in enumerate(results.items()):
        penalties, _ = deterring_penalty(_curves(result, len(rates)), group.stakes, rates)
        drawable = np.where(penalties < 1e100, penalties, np.nan)
        entry = f"{label(name)} (off the scale)" if np.isnan(drawable).all() else label(name)
        axes.plot(rates, drawable, label=entry, **line(index))
    axes.plot(group.stakes.audit_rate, group.stakes.penalty or np.nan, "k*", markersize=10, label="the given stakes")
    axes.plot(0, group.stakes.gain, alpha=0)  # No lower penalty can deter, so the scale reaches down to it.
    axes.set(yscale="log", xlim=(0, 1.02))
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return figure
