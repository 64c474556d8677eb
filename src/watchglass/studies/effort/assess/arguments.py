"""Checks the arrays and curves that are passed from Python."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from watchglass.content import Content
from watchglass.errors import InputError
from watchglass.stats.runs import Floats
from watchglass.studies.effort.assess.design import LARGEST, SQUARE_ROOT, Curve
from watchglass.studies.effort.assess.inputs import production_of
from watchglass.studies.effort.assess.reading import checked
from watchglass.studies.effort.model.production import Production

Curves = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
"""One curve for all dimensions or a list, each as in a design file. The default is the square root."""


class _Listed(Content):
    production: list[Curve]


def curves_of(production: Curves, others: dict[str, Any]) -> Production:
    """As many curves as each of the other arguments has entries."""
    listed = isinstance(production, Sequence)
    curves = checked(_Listed, {"production": production if listed else [production or SQUARE_ROOT]}).production
    count = common_length(others | {"production": curves if listed else None})
    return production_of(curves if listed else curves * count)


def array_of(name: str, values: ArrayLike, least: float, axes: int = 1) -> Floats:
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
    lengths = {name: len(part) for name, part in parts.items() if part is not None and not callable(part)}
    if not lengths:
        raise InputError("production should list a curve for each dimension, since nothing else gives their number.")
    if len(set(lengths.values())) > 1:
        raise InputError(f"The lengths differ: {', '.join(f'{size} for {name}' for name, size in lengths.items())}.")
    name, count = next(iter(lengths.items()))
    if count < 2:
        raise InputError(f"{name} should cover at least two dimensions, since effort can only move between them.")
    return count
