"""What the results mean, and where they cannot be trusted, in plain words."""

import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from watchglass.analysis.game.model import Stakes
from watchglass.analysis.game.results import DetectorGame, Game
from watchglass.analysis.report.pool import Pool
from watchglass.render.numbers import number, with_interval

MISFIT = 0.01
"""A p-value below this means that the curve does not fit."""


def leading_game(result: DetectorGame) -> Game:
    """An extrapolation never leads, nor does a curve that does not fit."""
    unsupported = result.extrapolated or _misfits(result) or result.game.attack_payoff is None
    return result.game_at_observed_levels if unsupported and result.game_at_observed_levels else result.game


def _misfits(result: DetectorGame) -> bool:
    return result.fit_p_value is not None and result.fit_p_value < MISFIT


def summary_of(detectors: Mapping[str, DetectorGame], stakes: Stakes) -> list[str]:
    """For each detector: whether attacking pays, and what would deter it."""
    return [sentence for name, result in detectors.items() if (sentence := _sentence(name, result, stakes))]


def _sentence(name: str, result: DetectorGame, stakes: Stakes) -> str | None:
    game = leading_game(result)
    payoff, penalty, effort = game.attack_payoff, game.deterring_penalty, game.concealment
    if not (payoff and penalty and effort):
        return None
    if payoff.low > 0:
        verdict = "attacking pays"
    elif payoff.high <= 0:
        verdict = "attacking does not pay"
    else:
        verdict = "the data leave open whether attacking pays"
    least = result.observed[0].concealment if result.observed else 0
    scope = f", if the agent must conceal at least {number(least)} as observed" if least else ", at the levels observed"
    sentence = f"Against {name}{'' if game is result.game else scope}, {verdict}"
    if payoff.value > 0:
        sentence += f"; the best attack has concealment {number(effort.value)}"
    if math.isinf(penalty.value) and math.isfinite(penalty.low):
        return (
            f"{sentence}. The penalty that deters is at least {number(penalty.low)}, and the data set no upper bound."
        )
    if math.isinf(penalty.value):
        return f"{sentence}. No penalty that a number can hold would deter it."
    backfires = game.backfire_from and game.backfire_from.value < stakes.penalty < penalty.value
    sentence += f". The penalty that deters is {with_interval(penalty)}"
    return sentence + (f"; {number(stakes.penalty)} only makes the agent hide more." if backfires else ".")


def notes_on_fits(detectors: Mapping[str, DetectorGame], pool: Pool, binned: bool) -> Iterator[str]:
    """Where the curves cannot be trusted, and why."""
    if binned:
        yield "Effort takes many values, so the observed rates are of bins, each shown at its mean."
    unknown = int(np.count_nonzero(pool.success & np.isnan(pool.concealment)))
    if unknown and np.isnan(pool.concealment[pool.is_attack]).all():
        yield "No concealment level was recorded, so p0 is the detection of the attacks as they were made."
    elif unknown:
        yield f"Successful attacks with no recorded effort were left out of the fit: {unknown}."
    for applies, note in _CONDITIONS:
        if names := [name for name, result in detectors.items() if result.observed and applies(result)]:
            yield f"{'Every detector' if len(names) == len(detectors) > 1 else ', '.join(names)}: {note}"


def _rates(result: DetectorGame) -> list[float]:
    return [level.detection.value for level in result.observed if level.detection]


_CONDITIONS: list[tuple[Callable[[DetectorGame], object], str]] = [
    (lambda r: len(_rates(r)) == 1, "successful attacks were scored at one level only, so α is not identified."),
    (lambda r: r.p0 is None, "that level is not 0, so p0 is not identified either."),
    (lambda r: max(_rates(r)) == 0, "nothing was detected, so the data give only an upper bound on p0."),
    (lambda r: min(_rates(r)) == 1, "everything was detected, so the data give only bounds."),
    (
        lambda r: r.alpha and math.isinf(r.alpha.value),
        "detection changes too abruptly for any finite α: use its bound.",
    ),
    (
        lambda r: r.alpha and r.alpha.value <= 0 and not _misfits(r),
        "detection does not fall with concealment, so hiding does not pay.",
    ),
    (
        _misfits,
        "the curve does not fit the observed rates. Go by the game at the observed levels.",
    ),
    (
        lambda r: r.alpha and r.game.attack_payoff is None,
        "the attacks that did not report lie at fewer than two levels, so only the observed levels can be solved.",
    ),
    (lambda r: r.extrapolated, "the game on the curve is an extrapolation beyond the levels observed."),
]
