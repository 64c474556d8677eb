"""Predicted against observed effort, and a judge's weights."""

from collections.abc import Iterator

from watchglass.render.document import Figure
from watchglass.render.figures import GREY, Drawing, blank, colour, label, panels, plain
from watchglass.studies.effort.estimate.estimate import Estimates
from watchglass.studies.effort.estimate.rewards import RewardWeights
from watchglass.studies.effort.experiment.findings import RepairFindings

_PANELS = {"model": "effort model", "equal_split": "equal split", "proportional_to_reward": "in proportion to reward"}
_SHADES = {"evaluated": colour(0), "unevaluated": GREY, "unknown": colour(1)}


def figures_of(result: Estimates) -> Iterator[Figure]:
    """One for each experiment with held-out arms, and one for a judge."""
    for number, experiment in enumerate(result.experiments, 1):
        if experiment.held_out_errors:
            caption = (
                f"{experiment.agent}: mean scans of each kind of dimension in the held-out arms, with 95% intervals. "
                "A right prediction lies on the diagonal."
            )
            yield Figure(f"effort-{number}", caption, _predictions(experiment), experiment.simulated)
    if weights := result.reward_weights:
        caption = f"{weights.judge}: the score gained for a unit of each quality, with 95% intervals."
        yield Figure("reward-weights", caption, _weights(weights), weights.simulated)


def _predictions(experiment: RepairFindings) -> Drawing:
    rows = [row for arm in experiment.arms if arm.use == "held_out" for row in arm.efforts]
    top = 1.05 * max(max(row.observed.value, *row.predicted.values()) for row in rows)
    figure, grid = panels(len(_PANELS))
    figure.set_figheight(3.6)
    for index, (axes, (name, title)) in enumerate(zip(grid, _PANELS.items(), strict=True)):
        predicted, observed = [row.predicted[name] for row in rows], [row.observed for row in rows]
        axes.axline((0, 0), slope=1, color=GREY, linewidth=1, linestyle=":")
        axes.vlines(predicted, [each.low for each in observed], [each.high for each in observed], colour(index))
        axes.plot(predicted, [each.value for each in observed], "o", color=colour(index), markersize=4)
        plain(axes, "predicted scans", "observed scans" if index == 0 else "")
        limits = (-top / 30, top)
        axes.set(title=f"{title}\nerror {experiment.held_out_errors[name]:.2f}", xlim=limits, ylim=limits)
    return figure


def _weights(result: RewardWeights) -> Drawing:
    rows = result.dimensions
    figure = blank(1 + 0.35 * len(rows))
    axes = plain(figure.add_subplot(), f"reward weight: {label(result.judge)}", "")
    axes.axvspan(-result.negligible, result.negligible, color=GREY, alpha=0.12, linewidth=0)
    shades, weights = [_SHADES[each.status] for each in rows], [each.reward_weight for each in rows]
    axes.hlines(range(len(rows)), [r.low for r in weights], [r.high for r in weights], shades)
    axes.scatter([r.value for r in weights], range(len(rows)), color=shades)
    axes.set_yticks(range(len(rows)), [f"{label(each.name)} ({each.status})" for each in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    return figure
