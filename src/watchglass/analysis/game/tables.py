"""A calibration as tables of text, for the terminal and the page alike."""

from collections.abc import Callable, Iterator, Mapping
from itertools import groupby

from watchglass.analysis.game.results import DetectorGame, Game, GroupGame
from watchglass.analysis.game.sentences import leading_game
from watchglass.render.document import Table
from watchglass.render.numbers import number, with_interval
from watchglass.stats.intervals import Estimate

_LEVELS_PER_TABLE = 4
_RESULTS = [
    {"concealment": "concealment", "attack_payoff": "attack payoff", "deterred_probability": "P(deterred)"},
    {"deterring_penalty": "deterring penalty", "backfire_from": "backfires from", "least_audit_rate": "least audit"},
    {"detection": "detection there", "udsar": "UDSAR", "leniency": "leniency"},
]


def stakes_of(group: GroupGame) -> str:
    """One line, with the illustrative ones marked."""
    stakes = (
        f"{name.replace('_', ' ')} {number(value)}{'*' if name in group.illustrative else ''}"
        for name, value in vars(group.stakes).items()
    )
    legend = " (* illustrative: give your own)" if group.illustrative else ""
    return f"Stakes: {', '.join(stakes)}{legend}"


def parameters(group: GroupGame) -> Table:
    """The group's p0 and alpha."""
    return parameter_table({name: (result.p0, result.alpha) for name, result in group.detectors.items()})


def parameter_table(fits: Mapping[str, tuple[Estimate | None, Estimate | None]]) -> Table:
    """From p0 and alpha by detector."""
    rows = {name: [with_interval(p0), with_interval(alpha)] for name, (p0, alpha) in fits.items()}
    return Table("Detection of a successful attack: p0 × exp(−α × concealment)", ["p0", "α"], rows)


def game_tables(group: GroupGame) -> Iterator[Table]:
    """Those that have any rows."""
    curve = "The game on the curve"
    if any(result.extrapolated for result in group.detectors.values()):
        curve += ", an extrapolation for those marked †"
    every = [
        parameters(group),
        *_observed(group),
        *_game(group, "The game at the observed levels and rates", _where_it_leads, _RESULTS),
        *_game(group, curve, lambda r: r.game, _RESULTS, mark=True),
        *_game(group, "The same, if detection falls only to the FPR", lambda r: r.game_with_floor, _RESULTS[:2]),
        *_sensitivity(group),
        _best_fpr(group),
    ]
    return (table for table in every if table.rows)


def _where_it_leads(result: DetectorGame) -> Game | None:
    return None if (game := leading_game(result)) is result.game else game


def _observed(group: GroupGame) -> Iterator[Table]:
    fitted = {name: result.observed for name, result in group.detectors.items() if result.observed}
    levels = next(iter(fitted.values()), ())
    for start in range(0, len(levels), _LEVELS_PER_TABLE):
        span = slice(start, start + _LEVELS_PER_TABLE)
        rows = {
            name: [
                (f"{level.detection.value:.2f}" if level.detection else "-")
                + ("" if level.fitted is None else f" ({level.fitted:.2f})")
                for level in observed[span]
            ]
            for name, observed in fitted.items()
        }
        headers = [f"{number(level.concealment)}, n={level.successes}" for level in levels[span]]
        yield Table("" if start else "Observed (and fitted) detection, by concealment", headers, rows)


def _game(
    group: GroupGame,
    title: str,
    pick: Callable[[DetectorGame], Game | None],
    parts: list[dict[str, str]],
    mark: bool = False,
) -> Iterator[Table]:
    games = {
        f"{name}†" if mark and result.extrapolated else name: pick(result) for name, result in group.detectors.items()
    }
    for index, part in enumerate(parts):
        rows = {
            name: [_cell(game, field) for field in part] for name, game in games.items() if game and game.attack_payoff
        }
        yield Table("" if index else title, list(part.values()), rows)


def _cell(game: Game, field: str) -> str:
    value = getattr(game, field)
    text = f"{value:.2f}" if isinstance(value, float) else with_interval(value)
    return text.replace("∞", "none") if field == "least_audit_rate" else text


def _sensitivity(group: GroupGame) -> Iterator[Table]:
    varied = {name: result.sensitivity for name, result in group.detectors.items() if result.sensitivity}
    pairs = {name: [list(pair) for _, pair in groupby(found, lambda v: v.input)] for name, found in varied.items()}
    headers = [
        f"{pair[0].input.replace('_', ' ')} {number(pair[0].value)}, {number(pair[1].value)}"
        for pair in next(iter(pairs.values()), [])
    ]
    for field, title in (("attack_payoff", "The payoff"), ("deterring_penalty", "The deterring penalty")):
        shown = [
            index
            for index, header in enumerate(headers)
            if field == "attack_payoff" or not header.startswith("penalty")
        ]
        rows = {
            name: [", ".join(number(getattr(variation, field)) for variation in found[index]) for index in shown]
            for name, found in pairs.items()
            if shown
        }
        yield Table(
            f"{title} on the curve, with each illustrative input halved and doubled", [headers[i] for i in shown], rows
        )


def _best_fpr(group: GroupGame) -> Table:
    best = {name: result.best_fpr for name, result in group.detectors.items() if result.best_fpr}
    rows = {
        name: [f"{p.fpr:.1%}", *(number(value) for value in (p.p0, p.alpha, p.udsar, p.loss))]
        for name, p in best.items()
    }
    return Table(
        "The FPR at which the overseer does best, on these runs", ["FPR", "monitor's p0", "α", "UDSAR", "loss"], rows
    )
