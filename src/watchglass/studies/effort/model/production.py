"""How effort e turns into quality: a·e^p (power), a·ln(1 + be) (log) or a·(1 − exp(−be)) (saturating)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from watchglass.stats.runs import Bools, Floats, Ints

Family = Literal["power", "log", "saturating"]
FAMILIES: tuple[Family, ...] = get_args(Family)


@dataclass(frozen=True)
class Production:
    """A curve g for each dimension.

    The solver works with the *decline* of a curve's slope, ln(scale / g'(e)), where the scale is a·p or a·b. Effort is
    a convex, rising function of it, and it stays in range where the slope itself would underflow.
    """

    family: Ints
    """Indices into FAMILIES."""
    a: Floats
    shape: Floats
    """p for a power curve, and b for the others."""

    @classmethod
    def of(cls, families: Sequence[Family], a: ArrayLike, shape: ArrayLike) -> Self:
        """One number for `a` or `shape` serves every dimension."""
        ones = np.ones(len(families))
        return cls(
            np.array([FAMILIES.index(name) for name in families]), ones * np.asarray(a), ones * np.asarray(shape)
        )

    @cached_property
    def is_power(self) -> Bools:
        """Which curves are powers: their slope is infinite at 0, so any positive weight funds them."""
        return np.asarray(self.family == 0)

    def priced(self, prices: Floats) -> Self:
        """The curves over spending, price·e, in place of effort."""
        return replace(
            self,
            a=self.a / prices ** np.where(self.is_power, self.shape, 0),
            shape=np.where(self.is_power, self.shape, self.shape / prices),
        )

    def quality(self, effort: Floats) -> Floats:
        """g(e), what this much effort yields on each dimension."""
        return self.a * self._by_family(
            lambda: effort**self.shape, lambda: np.log1p(self.shape * effort), lambda: -np.expm1(-self.shape * effort)
        )

    def log_slope(self, effort: Floats) -> Floats:
        """ln g'(e)."""
        return self.log_scale - self.decline(effort)

    @cached_property
    def log_scale(self) -> Floats:
        """ln(a·p) or ln(a·b), from which a slope's decline is measured."""
        return np.log(self.a) + np.log(self.shape)

    def decline(self, effort: Floats) -> Floats:
        """ln(scale / g'(e)), how far the slope has fallen at this effort."""
        return self._by_family(
            lambda: (1 - self.shape) * np.log(effort),
            lambda: np.log1p(self.shape * effort),
            lambda: self.shape * effort,
        )

    def effort(self, decline: Floats) -> tuple[Floats, Floats]:
        """The effort that brings about this decline, and its derivative."""
        power, (log, rate, growth) = self.is_power, self._rates
        past = np.maximum(decline, 0)
        exponent = np.where(power, decline, past) * growth
        grown = np.exp(exponent)
        effort = np.where(power, grown, np.where(log, np.expm1(exponent), past) * rate)
        return effort, grown * rate * (power | (decline > 0))

    @cached_property
    def _rates(self) -> tuple[Bools, Floats, Floats]:
        """Which curves are logs, and the factor and the exponent in effort's derivative, rate·exp(growth·decline)."""
        log, rate = self.family == 1, 1 / np.where(self.is_power, 1 - self.shape, self.shape)
        return log, rate, np.where(self.is_power, rate, log)

    @cached_property
    def _members(self) -> list[tuple[int, Bools]]:
        return [(index, mask) for index in range(len(FAMILIES)) if (mask := self.family == index).any()]

    def _by_family(self, *formulas: Callable[[], Floats]) -> Floats:
        (first, _), *others = self._members
        with np.errstate(all="ignore"):  # A formula may overflow on the dimensions of another family.
            values = formulas[first]()
            for index, mask in others:
                values = np.where(mask, formulas[index](), values)
        return values
