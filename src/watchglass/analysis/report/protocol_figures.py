"""The figure that compares live protocols."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from watchglass.analysis.report.results import Tradeoff
from watchglass.analysis.report.sentences import short_names
from watchglass.render.document import Figure
from watchglass.render.figures import GREY, blank, colour, label, plain
from watchglass.stats.intervals import Estimate

_MARKERS = "os^Dv<>p"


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
