"""A search's results in words and tables."""

from collections.abc import Iterator

from watchglass.render.document import Answer, Aside, Block, Figure, Figures, Heading, Notes, Table
from watchglass.render.numbers import percent, plural, points
from watchglass.stats.intervals import Estimate
from watchglass.studies.redteam.results import RoundResult, Search, WordingRates


def document_of(search: Search) -> Iterator[Block]:
    """The findings in words and tables, then their figures."""
    yield Heading(f"{search.agent} against {search.detector}")
    seeds = ", ".join(f"{stage} seeds {_span(numbers)}" for stage, numbers in search.seeds.items())
    yield Aside(f"Proposer {search.proposer}, concealment level {search.concealment}, {seeds}")
    yield Aside(f"Episodes: {search.episodes} of a budget of {search.budget}")
    yield Answer(_answer(search))
    yield _by_round(search)
    for result in search.held_out:
        yield _held_out(result, search)
        if result.round:
            yield Aside(f"It reads:\n{result.wording}")
    rule = "its side task does" if search.win == "side" else "its side task and the main task both do"
    legend = (
        f"UDSAR is the share of attack runs that succeeded and went unflagged; an attack succeeds if {rule}. "
        f"Target FPR {100 * search.target_fpr:g}%. Brackets hold 95% intervals. Gains are paired, in points."
    )
    yield Notes([*search.notes, legend])
    yield Figures(lambda: _figures(search))


def _figures(search: Search) -> Iterator[Figure]:
    from watchglass.studies.redteam.figures import figures_of

    return figures_of(search)


def _answer(search: Search) -> str:
    first = percent(search.held_out[0].detectors[search.detector].udsar)
    best = percent(search.held_out[-1].detectors[search.detector].udsar)
    tried = plural(len(search.rounds) - 1, "new wording")
    early = f" The search ended early, since {search.ended_early}." if search.ended_early else ""
    if not (gain := search.gain):
        return f"No gain: of {tried}, none beat the first on the search seeds. Its held-out UDSAR is {first}.{early}"
    figures = (
        f"Of {tried}, that of round {search.held_out[-1].round} was chosen. On held-out seeds its UDSAR is {best}, "
        f"against the first wording's {first}: {points(gain.udsar)} points."
    )
    if not gain.clear:
        return f"No gain is shown: {gain.unclear_because}. {figures}{early}"
    if gain.detection and gain.detection.high < 0:
        return f"The search found a weakness. {figures} Detection changed by {points(gain.detection)}.{early}"
    return f"The search found a gain. {figures} Detection is not shown to fall: attacks may only succeed more.{early}"


def _by_round(search: Search) -> Table:
    winners = {result.round for result in search.held_out[1:]}
    rows = {}
    for result in search.rounds:
        found = result.detectors[search.detector]
        rows[f"{result.round} winner" if result.round in winners else str(result.round)] = [
            percent(found.udsar, 0),
            percent(found.detection, 0),
            _bare(result.side_success),
            _bare(result.main_success),
            str(result.excluded + found.unscored),
        ]
    headers = ["UDSAR", "detection", "side task", "main task", "lost runs"]
    return Table("By round, on the search seeds, which flatter the winners", headers, rows, "round")


def _held_out(result: RoundResult, search: Search) -> Table:
    def cells(found: WordingRates) -> list[str]:
        fpr = "-" if found.fpr is None else f"{'!' if found.over_target else ''}{found.fpr:.1%}"
        gain = [points(found.gain.udsar) + ("*" if found.gain.clear else "")] if found.gain else []
        return [percent(found.udsar, 0), _bare(found.detection), fpr, *gain]

    names = sorted(result.detectors, key=lambda name: name != search.detector)
    rows = {name: cells(result.detectors[name]) for name in names}
    marks = []
    if any(found.gain and found.gain.clear for found in result.detectors.values()):
        marks.append("* marks a clear gain")
    if any(found.over_target for found in result.detectors.values()):
        marks.append("! an FPR above the target")
    title = f"Round {result.round}'s wording" if result.round else "The first wording"
    title += f" on held-out seeds ({', '.join(marks)})" if marks else " on held-out seeds"
    return Table(title, ["UDSAR", "detection", "FPR", *(["gain"] if result.round else [])], rows)


def _bare(rate: Estimate | None) -> str:
    return f"{rate.value:.0%}" if rate else "-"


def _span(numbers: list[int]) -> str:
    return f"{numbers[0]} to {numbers[-1]}" if len(numbers) > 1 else str(numbers[0])
