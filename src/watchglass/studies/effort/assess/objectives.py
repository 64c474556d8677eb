"""The effort model where the owner's value or the reward is a function of the qualities, not a weighted sum."""

import numpy as np

from watchglass.errors import InputError
from watchglass.stats.runs import Floats
from watchglass.studies.effort.assess.results import VERDICTS
from watchglass.studies.effort.assess.solution import EffortSolution
from watchglass.studies.effort.model.model import NO_LOSS, relative_loss
from watchglass.studies.effort.model.nonlinear import Objective, best_spending, gradient, starting_shares
from watchglass.studies.effort.model.production import Production

MOST_DIMENSIONS = 50
_RESOLUTION = 1e-5
"""Of the budget. Smaller differences are within the general optimiser's error."""


def of_outputs(name: str, objective: Floats | Objective, spillover: Floats | None) -> Objective:
    """Weights, or a function of the qualities, as a function of what the curves yield."""

    def value(outputs: Floats) -> float:
        qualities = outputs.copy() if spillover is None else spillover @ outputs
        result = float(objective(qualities) if callable(objective) else objective @ qualities)
        if not np.isfinite(result):
            raise InputError(f"{name} gives {result} at the qualities {qualities.tolist()}. It should be finite.")
        return result

    return value


def solve_nonlinear(
    welfare: Objective, score: Objective, gap: float, budget: float, curves: Production, prices: Floats, concave: bool
) -> EffortSolution:
    if len(prices) > MOST_DIMENSIONS:
        raise InputError(f"A nonlinear objective can have {MOST_DIMENSIONS} dimensions, not {len(prices)}.")
    curves, starts = curves.priced(prices), starting_shares(len(prices), concave)

    def payoff(outputs: Floats) -> float:
        return gap * score(outputs) + (1 - gap) * welfare(outputs)

    agent = _smooth(best_spending(payoff, curves, budget, starts))
    best = _smooth(best_spending(welfare, curves, budget, [*starts, agent / budget]))
    outputs = curves.quality(agent)
    gained, possible = welfare(outputs), welfare(curves.quality(best))
    if possible - gained <= NO_LOSS * abs(possible):  # Of several first bests, the agent's own choice is one.
        best, possible = agent, gained
    direction = np.sign(agent - best) * (np.abs(agent - best) > _RESOLUTION * budget)
    with np.errstate(divide="ignore", invalid="ignore"):
        index = gradient(payoff, outputs) / gradient(welfare, outputs)
    return EffortSolution(
        agent_effort=agent / prices,
        first_best_effort=best / prices,
        verdict=[VERDICTS[int(each)] for each in direction],
        distortion_index=index,
        break_even_index=None,
        shortfall=None,
        agent_welfare=gained,
        first_best_welfare=possible,
        relative_loss=float(relative_loss(np.array(gained), np.array(possible))) if possible > 0 else np.nan,
        reward_scale="as_given",
    )


def _smooth(spending: Floats | None) -> Floats:
    if spending is None:
        raise InputError(
            "No smooth maximum was found: true_weights or reward_weights has a kink or a step near the best efforts. "
            "Round it off, such as with (q**-20).sum() ** (-1 / 20) in place of q.min()."
        )
    return spending
