"""Carries a detector's draws through the game."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from watchglass.analysis.game.fitting import Fit, spanned
from watchglass.analysis.game.model import Curves, Levels, Solution, Stakes, best_response, deterring_penalty
from watchglass.analysis.game.results import Game, Variation
from watchglass.stats.curve import Curve
from watchglass.stats.detection import Catches
from watchglass.stats.runs import Floats


@dataclass(frozen=True)
class Player:
    """A detector as the game sees it."""

    reports: Fit | None
    monitor: Fit | None

    def best_fit(self) -> Curves:
        """The curves of the data as observed."""
        return Curves(*(fit.draws.first() if fit else None for fit in (self.reports, self.monitor)))

    def with_floors(self, reports_fpr: float, monitor_fpr: float) -> "Player":
        """The same, if detection falls only as far as each part's FPR."""
        pairs = (self.reports, reports_fpr), (self.monitor, monitor_fpr)
        return Player(*(fit and replace(fit, floor=min(fpr, 0.999)) for fit, fpr in pairs))

    def curves(self) -> Curves:
        """The draws, then each curve's edges with the other curve at its best fit.

        An unknown run moves both curves at once, so their extremes are paired too.
        """
        if self.reports and self.monitor:
            reports, monitor = self.reports, self.monitor
            pairs = [
                (reports.draws, monitor.draws),
                (reports.edges, monitor.draws.first(len(reports.edges))),
                (reports.draws.first(len(monitor.edges)), monitor.edges),
                *zip(reports.extremes, monitor.extremes, strict=False),
            ]
            return Curves(*(Curve.joined(side) for side in zip(*pairs, strict=True)))
        return Curves(*(Curve.joined([fit.draws, fit.edges]) if fit else None for fit in (self.reports, self.monitor)))


def observed_levels(levels: Floats, own: Sequence[Catches], reports: Sequence[Catches] | None) -> Levels | None:
    """The observed rates in each draw, then all at their lower bounds, then all at their upper ones."""

    def rates(found: Catches) -> Floats:
        estimate = found.detection()
        if estimate is None:
            return np.zeros(len(found.succeeded) + 2)
        return np.append(np.nan_to_num(found.central.share, nan=estimate.value), [estimate.low, estimate.high])

    known = [index for index, found in enumerate(own) if not np.isnan(found.central.share[0])]
    if not known:
        return None
    flagged = np.array([rates(own[index]) for index in known])
    reported = np.array([rates(reports[index]) for index in known]) if reports else np.zeros_like(flagged)
    return Levels(levels[known], reported, flagged)


def summarise(solution: Solution, success_rate: Floats, bound_only: bool = False) -> Game:
    """The solution's first columns are the draws, as many as `success_rate` has. The rest are edges."""
    size = len(success_rate)

    def spread(results: Floats) -> tuple[Floats, Floats]:
        return results[:size], results[size:]

    estimates = {
        name: spanned(*spread(getattr(solution, name)), bound_only)
        for name in ("concealment", "detection", "attack_payoff", "deterring_penalty", "least_audit_rate", "leniency")
    }
    undetected, at_edges = spread(solution.undetected)
    return Game(
        **estimates,
        backfire_from=None if bound_only else spanned(*spread(solution.backfire_from)),
        udsar=spanned(success_rate * undetected, success_rate[0] * at_edges, bound_only),
        deterred_probability=None if bound_only else float(np.mean(solution.attack_payoff[:size] <= 0)),
    )


def variations(curves: Curves, stakes: Stakes, inputs: Sequence[str]) -> Iterator[Variation]:
    """Each of these inputs halved and doubled."""
    for name in inputs:
        for factor in (0.5, 2):
            varied = replace(stakes, **{name: getattr(stakes, name) * factor})
            [payoff] = best_response(curves, varied, varied.penalty).attack_payoff
            [deters], _ = deterring_penalty(curves, varied, varied.audit_rate)
            yield Variation(name, getattr(varied, name), float(payoff), float(deters))
