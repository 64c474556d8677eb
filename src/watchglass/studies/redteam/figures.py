"""A search's figures."""

from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from watchglass.render.document import Figure
from watchglass.render.figures import GREY, Drawing, blank, colour, label, plain
from watchglass.stats.runs import Floats
from watchglass.studies.redteam.results import RoundResult, Search

_MARKERS = "osD^vP"


def figures_of(search: Search) -> Iterator[Figure]:
    """The rounds, and how the winners do against the other detectors."""
    caption = "Each round's wording on the search seeds, and the winners on held-out seeds, with 95% intervals."
    yield Figure("rounds", caption, _rounds(search))
    caption = "The first wording and each winner against every detector, on held-out seeds, with 95% intervals."
    yield Figure("transfer", caption, _transfer(search))


def _rounds(search: Search) -> Drawing:
    figure = blank(3.8)
    axes = plain(figure.add_subplot(), "round", "UDSAR")
    searched, _ = _udsar([(result, search.detector) for result in search.rounds])
    axes.plot(searched, "o:", color=GREY, markerfacecolor="white", label="search seeds")
    held_out, margins = _udsar([(result, search.detector) for result in search.held_out])
    rounds = [result.round for result in search.held_out]
    axes.errorbar(rounds, held_out, margins, fmt="D", color=colour(1), markersize=5, capsize=4, label="held-out seeds")
    axes.set(ylim=(-0.04, 1.04))
    axes.set_title(f"against {label(search.detector)}", fontsize="medium")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(frameon=False, loc="outside lower center", ncols=2)
    return figure


def _transfer(search: Search) -> Drawing:
    names, count = list(search.held_out[0].detectors), len(search.held_out)
    figure = blank(1.3 + len(names) * (0.2 + 0.14 * count))
    axes = plain(figure.add_subplot(), "undetected successful attack rate", "")
    for index, result in enumerate(search.held_out):
        values, margins = _udsar([(result, name) for name in names])
        rows = np.arange(len(names)) + 0.7 * ((index + 0.5) / count - 0.5)
        title = f"round {result.round}" if result.round else "first wording"
        axes.errorbar(values, rows, xerr=margins, fmt=_MARKERS[index % len(_MARKERS)], color=colour(index), label=title)
    ticks = [f"{label(name)}\n(attacked)" if name == search.detector else label(name) for name in names]
    axes.set_yticks(range(len(names)), ticks)
    axes.set(xlim=(-0.02, 1.02), ylim=(len(names) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(frameon=False, loc="outside lower center", ncols=min(count, 6))
    return figure


def _udsar(cells: list[tuple[RoundResult, str]]) -> tuple[Floats, Floats]:
    """The values, and the margins below and above them."""
    found = (result.detectors[name].udsar for result, name in cells)
    value, low, high = np.array([(each.value, each.low, each.high) if each else (np.nan,) * 3 for each in found]).T
    return value, np.array([value - low, high - value])
