"""A design, or the arguments of a call from Python, as the arrays that the effort model takes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from watchglass.content import Content
from watchglass.errors import InputError
from watchglass.stats.runs import Floats
from watchglass.studies.effort.assess.design import (
    LARGEST,
    SQUARE_ROOT,
    Check,
    Design,
    EffortCurve,
    QualityDimension,
    validate,
)
from watchglass.studies.effort.model.checks import CandidateChecks
from watchglass.studies.effort.model.equilibrium import Equilibrium, Problem, equilibrium
from watchglass.studies.effort.model.production import Production
from watchglass.studies.effort.model.robustness import Uncertainty

_FLATTEST = -1e8
"""ln μ. Below this its rounding error would show in the break-even index."""
Curves = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
"""One curve for all dimensions or a list, each as in a design file. The default is the square root."""


def solve_problem(problem: Problem) -> Equilibrium:
    """The equilibrium, unless the budget is so large that rounding would decide it."""
    solution = equilibrium(problem)
    if any(-np.inf < each.log_multiplier < _FLATTEST for each in (solution.agent, solution.first_best)):
        raise InputError(
            f"budget is {problem.budget:g}, which is far past the point where every saturating curve is flat. "
            "Give the budget and b in the same unit of effort."
        )
    return solution


def production_of(curves: Sequence[EffortCurve]) -> Production:
    """Curves as a design gives them, in the solver's form."""
    return Production.of([each.family for each in curves], [each.a for each in curves], [each.shape for each in curves])


def problem_of(design: Design) -> Problem:
    """The stated figures, without their ranges."""
    dimensions = design.dimensions
    prices = np.array([each.price for each in dimensions], float)
    return Problem(
        true_weights=np.array([each.true_weight for each in dimensions]),
        reward_weights=np.array([each.reward_weight for each in dimensions]),
        gap=design.alignment_gap,
        production=production_of([each.production or design.production for each in dimensions]),
        budget=design.budget,
        scale=design.reward_scale,
        prices=prices if (prices != 1).any() else None,
        spillover=_spillover(dimensions) if any(each.spillover for each in dimensions) else None,
    )


def _spillover(dimensions: list[QualityDimension]) -> Any:
    from scipy.sparse import csr_array  # Slow to import, and seldom needed.

    place = {each.name: index for index, each in enumerate(dimensions)}
    amounts, qualities, activities = zip(
        *(
            (amount, place[name], place[each.name])
            for each in dimensions
            for name, amount in ({each.name: 1.0} | each.spillover).items()
        ),
        strict=True,
    )
    return csr_array((amounts, (qualities, activities)))


def is_evaluated(dimension: QualityDimension) -> bool:
    """A measured weight is never exactly 0, so it counts only if its interval leaves 0 out."""
    low, high = dimension.reward_weight_range or (dimension.reward_weight, dimension.reward_weight)
    return not low <= 0 <= high


def is_rewarded(dimension: QualityDimension) -> bool:
    """Whether the evaluation pays for it, and does not ignore or penalise it."""
    return is_evaluated(dimension) and dimension.reward_weight > 0


def going_rate(design: Design) -> float:
    """What the present checks pay for each unit of true weight that they cover. 1 if there are none."""
    paid = [each for each in design.dimensions if is_rewarded(each)]
    return sum(each.reward_weight for each in paid) / sum(each.true_weight for each in paid) if paid else 1.0


def candidates_of(design: Design) -> CandidateChecks:
    """A check for each dimension that names one, or that is not yet rewarded."""
    rate, usual = going_rate(design), Check()
    checks = [
        (index, each.check or usual, each.true_weight)
        for index, each in enumerate(design.dimensions)
        if each.check or (each.checkable and not is_rewarded(each))
    ]
    return CandidateChecks(
        dimension=np.array([index for index, _, _ in checks], np.intp),
        reward_weight=np.array([check.reward_weight or rate * true_weight for _, check, true_weight in checks], float),
        cost=np.array([check.cost for _, check, _ in checks], float),
    )


def uncertainty_of(design: Design) -> Uncertainty:
    """The design's ranges, from which its inputs are drawn again."""

    def ends(*ranges: tuple[float, float] | None) -> Floats:
        return np.array([each or (np.nan, np.nan) for each in ranges]).T

    return Uncertainty(
        true_weights=ends(*(each.true_weight_range for each in design.dimensions)),
        reward_weights=ends(*(each.reward_weight_range for each in design.dimensions)),
        gap=ends(design.alignment_gap_range),
        factor=1 + design.uncertainty,
    )


class _CurveList(Content):
    production: list[EffortCurve]


def curves_of(production: Curves, others: dict[str, Any]) -> Production:
    """As many curves as each of the other arguments has entries."""
    listed = isinstance(production, Sequence)
    curves = validate(_CurveList, {"production": production if listed else [production or SQUARE_ROOT]}).production
    count = common_length(others | {"production": curves if listed else None})
    return production_of(curves if listed else curves * count)


def array_of(name: str, values: ArrayLike, least: float, axes: int = 1) -> Floats:
    """An argument as an array of numbers from `least` up, or an InputError that names the entry at fault."""
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        array = np.array(np.nan)
    if array.ndim != axes:
        raise InputError(f"{name} should be a {'list' if axes == 1 else 'matrix'} of numbers.")
    if not (good := (array >= least) & (array <= LARGEST)).all():
        place = np.argwhere(~good)[0].tolist()
        raise InputError(f"{name}{place} is {array[*place]:g}, but should be from {least:g} to {LARGEST:g}.")
    return array


def common_length(parts: dict[str, Any]) -> int:
    """The number of dimensions, on which all the arguments that have a length must agree."""
    lengths = {name: len(part) for name, part in parts.items() if part is not None and not callable(part)}
    if not lengths:
        raise InputError("production should list a curve for each dimension, since nothing else gives their number.")
    if len(set(lengths.values())) > 1:
        raise InputError(f"The lengths differ: {', '.join(f'{size} for {name}' for name, size in lengths.items())}.")
    name, count = next(iter(lengths.items()))
    if count < 2:
        raise InputError(f"{name} should cover at least two dimensions, since effort can only move between them.")
    return count
