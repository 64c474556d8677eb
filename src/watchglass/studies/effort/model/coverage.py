"""Dimensions grow with pairs of tools, and checks only with tools. Fractions keep the boundary cases exact."""

import math
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Growth:
    """How the numbers of dimensions and of checks depend on the number of tools."""

    interaction_share: Fraction
    base_dimensions: Fraction
    base_checks: Fraction
    checks_per_tool: Fraction

    def dimensions(self, tools: int) -> Fraction:
        """The base ones, one for each tool, and one for each pair that interacts."""
        return self.base_dimensions + tools + self.interaction_share * tools * (tools - 1) / 2

    def checks(self, tools: int) -> Fraction:
        """They grow in step with the tools, up to one for each dimension."""
        return min(self.dimensions(tools), self.base_checks + self.checks_per_tool * tools)

    def incompleteness(self, tools: int) -> Fraction:
        """The share of dimensions with no check."""
        return 1 - self.checks(tools) / self.dimensions(tools)

    def last_within(self, target: Fraction) -> int | float:
        """The most tools with incompleteness within the target: 0 if no number is, infinite if there is no end."""
        covered = 1 - target
        square = covered * self.interaction_share / 2
        terms = square, covered - square - self.checks_per_tool, covered * self.base_dimensions - self.base_checks
        # Incompleteness is within the target where a·T² + b·T + c ≤ 0.
        a, b, c = (int(term * math.lcm(*(each.denominator for each in terms))) for term in terms)
        if a == 0 and b <= 0:
            return math.inf if b < 0 or c <= 0 else 0
        if b * b < 4 * a * c:
            return 0
        last = (math.isqrt(b * b - 4 * a * c) - b) // (2 * a) if a else -c // b
        return last if last >= 1 and self.incompleteness(last) <= target else 0
