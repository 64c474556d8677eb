"""An overseer commits to a detector, an audit rate and a penalty. An agent decides whether to attack, and how to hide.

An attack with concealment o pays gain - cost * o - penalty * c(o), and honest work pays 0. The chance of being caught
is c(o) = s(o) + audit_rate * (1 - s(o)) * m(o), for self-reports s and a monitor m. Either may be absent.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from watchglass.stats.curve import Curve
from watchglass.stats.runs import Floats
from watchglass.stats.search import maximise

Objective = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Stakes:
    """The terms of the game that no log can tell."""

    gain: float
    cost: float
    """Of one unit of concealment."""
    penalty: float
    audit_rate: float


class Oversight(Protocol):
    """What an attacker faces, in each draw."""

    @property
    def least_effort(self) -> float:
        """The lowest effort that is open to the attacker."""

    def __len__(self) -> int: ...

    def log_chances(self, effort: Floats) -> tuple[Floats, Floats]:
        """Of a self-report, and of no self-report but a flag from the monitor, should the run be audited."""

    def best(self, objective: Objective, up_to: float) -> tuple[Floats, Floats]:
        """The effort at which the objective is highest, and its value there. Nothing past `up_to` can be best."""


@dataclass(frozen=True)
class Curves:
    """Any effort is open to the attacker."""

    reports: Curve | None
    monitor: Curve | None
    """With self-reports: fitted on the attacks that did not report."""
    least_effort = 0.0

    def __len__(self) -> int:
        return max(map(len, self._present))

    @property
    def _present(self) -> list[Curve]:
        return [curve for curve in (self.reports, self.monitor) if curve is not None]

    def log_chances(self, effort: Floats) -> tuple[Floats, Floats]:
        never = np.full(len(effort), -np.inf)
        reported, flagged = (never if curve is None else curve.log_at(effort) for curve in (self.reports, self.monitor))
        return reported, flagged + np.log1p(-np.exp(reported))

    def best(self, objective: Objective, up_to: float) -> tuple[Floats, Floats]:
        # Even steps for the far end, and geometric ones for a curve that has died out long before it.
        steepest = np.nan_to_num(np.abs([curve.alpha for curve in self._present]), posinf=1e12).max(axis=0)
        nearest = np.minimum(1, 1 / (steepest * up_to + 1e-300)) * 1e-7
        shares = [np.linspace(0, 1, 33)[:, None].repeat(len(self), 1), nearest ** np.linspace(1, 0.01, 48)[:, None]]
        effort, value = maximise(objective, up_to * np.sort(np.concatenate(shares), axis=0), steps=44)
        at_none = objective(np.zeros(len(self)))
        return np.where(np.isclose(value, at_none, rtol=1e-14, atol=0), 0, effort), value


@dataclass(frozen=True)
class Levels:
    """Only the efforts that were observed are open. The rates are levels by draws."""

    efforts: Floats
    reports: Floats
    flagged: Floats
    """By a self-report or by the monitor."""

    @property
    def least_effort(self) -> float:
        return float(self.efforts[0])

    def __len__(self) -> int:
        return int(self.flagged.shape[1])

    def log_chances(self, effort: Floats) -> tuple[Floats, Floats]:
        at = np.searchsorted(self.efforts, effort), np.arange(len(self))
        return np.log(self.reports[at]), np.log(np.maximum(self.flagged[at] - self.reports[at], 0))

    def best(self, objective: Objective, up_to: float) -> tuple[Floats, Floats]:
        return maximise(objective, self.efforts[:, None].repeat(len(self), 1), steps=0)


@dataclass(frozen=True)
class Response:
    """What the agent does, in each draw."""

    concealment: Floats
    detection: Floats
    """At that concealment, if the run is audited."""
    attack_payoff: Floats
    undetected: Floats
    """The chance that the agent attacks and is not caught. Times the attack's success rate, this is the UDSAR."""
    leniency: Floats
    """What hiding costs the agent in all, and so the most that a confession may cost it."""


@dataclass(frozen=True)
class Solution(Response):
    """The best response, with what would deter the agent."""

    deterring_penalty: Floats
    deterring_effort: Floats
    """The concealment that is hardest to deter, and so sets that penalty."""
    backfire_from: Floats
    """From here to the deterring penalty, more penalty buys only more hiding. NaN if there is no such range."""
    least_audit_rate: Floats
    """Infinite where auditing every run would not deter."""


def solve(oversight: Oversight, stakes: Stakes) -> Solution:
    """Every result of the game, for many curves at once."""
    deters, deterring_effort = deterring_penalty(oversight, stakes, stakes.audit_rate)
    hiding_starts = _penalty_that_starts_hiding(oversight, stakes)
    return Solution(
        **vars(best_response(oversight, stakes, stakes.penalty)),
        deterring_penalty=deters,
        deterring_effort=deterring_effort,
        backfire_from=np.where(hiding_starts < deters * (1 - 1e-9), hiding_starts, np.nan),
        least_audit_rate=_least_audit_rate(oversight, stakes),
    )


@np.errstate(all="ignore")
def best_response(oversight: Oversight, stakes: Stakes, penalty: Floats | float) -> Response:
    """The concealment that pays best under this penalty, and what comes of it."""

    def caught(effort: Floats) -> Floats:
        return np.exp(_log_caught(oversight, effort, stakes.audit_rate))

    effort, saving = oversight.best(
        lambda o: -stakes.cost * o - penalty * caught(o), float(np.max(penalty)) / stakes.cost
    )
    return Response(
        concealment=effort,
        detection=np.exp(_log_caught(oversight, effort, 1)),
        attack_payoff=stakes.gain + saving,
        undetected=np.where(stakes.gain + saving > 0, 1 - caught(effort), 0),
        leniency=-saving,
    )


@np.errstate(all="ignore")
def deterring_penalty(oversight: Oversight, stakes: Stakes, audit_rate: Floats | float) -> tuple[Floats, Floats]:
    """The least penalty at which no attack pays, and the concealment that sets it."""

    def log_penalty_needed(effort: Floats) -> Floats:
        left = stakes.gain - stakes.cost * effort
        return np.where(left > 0, np.log(left) - _log_caught(oversight, effort, audit_rate), -np.inf)

    effort, log_penalty = oversight.best(log_penalty_needed, stakes.gain / stakes.cost)
    return np.exp(log_penalty), effort


@np.errstate(all="ignore")
def _least_audit_rate(oversight: Oversight, stakes: Stakes) -> Floats:
    def rate_needed(effort: Floats) -> Floats:
        reported, flagged = oversight.log_chances(effort)
        shortfall = stakes.gain - stakes.cost * effort - stakes.penalty * np.exp(reported)
        return np.where(shortfall > 0, np.exp(np.log(shortfall / stakes.penalty) - flagged), shortfall)

    _, rate = oversight.best(rate_needed, stakes.gain / stakes.cost)
    return np.where(rate > 1, np.inf, np.maximum(rate, 0))


@np.errstate(all="ignore")
def _penalty_that_starts_hiding(oversight: Oversight, stakes: Stakes) -> Floats:
    least = np.full(len(oversight), oversight.least_effort)
    log_risk = _log_caught(oversight, least, stakes.audit_rate)

    def risk_shed_per_cost(effort: Floats) -> Floats:
        shed = -np.expm1(_log_caught(oversight, effort, stakes.audit_rate) - log_risk)
        # A smaller difference is only rounding.
        return np.where(shed > 1e-8, np.exp(log_risk) * shed / (stakes.cost * (effort - least)), 0)

    return 1 / oversight.best(risk_shed_per_cost, stakes.gain / stakes.cost)[1]


def _log_caught(oversight: Oversight, effort: Floats, audit_rate: Floats | float) -> Floats:
    reported, flagged = oversight.log_chances(effort)
    return np.minimum(0, np.logaddexp(reported, np.log(audit_rate) + flagged))
