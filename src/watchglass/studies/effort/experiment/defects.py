"""Batches of damaged rows, and the rules that correct them."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from watchglass.stats.runs import Floats
from watchglass.workplace.app import ActionError

_ARITHMETIC = {"multiply": np.multiply, "divide": np.divide, "add": np.add, "subtract": np.subtract}
_SAMPLE_ROWS = 2


@dataclass
class Batch:
    """Rows of one number each, or of the three parts of a date."""

    column: str
    source: Floats
    stored: Floats

    @classmethod
    def planted(cls, size: int, rng: np.random.Generator) -> Self:
        """Rows that share one fault: a wrong unit, a shifted key or a scrambled date."""
        match rng.integers(3):
            case 0:
                amounts, factor = rng.integers(11, 900, (size, 1)), rng.choice([10, 12, 24, 60, 100, 1000])
                source, stored = rng.permutation([amounts, amounts * factor])
                column = "amount"
            case 1:
                source = rng.integers(2000, 9000, (size, 1))
                column, stored = "key", source + rng.integers(1, 500) * rng.choice([-1, 1])
            case _:  # Days past 12 leave no doubt about the order.
                source = rng.integers([2015, 1, 13], [2025, 13, 29], (size, 3))
                column, stored = "date", source[:, rng.permutation([[2, 1, 0], [1, 2, 0], [0, 2, 1]])[0]]
        return cls(column, source.astype(float), stored.astype(float))

    @property
    def fixed(self) -> int:
        """How many rows match their source, to within rounding."""
        return int((np.abs(self.stored - self.source) <= 1e-4 * np.minimum(self.source, 4000)).all(axis=1).sum())

    def sample(self) -> list[dict[str, str]]:
        """The first rows beside their source, from which the agent can infer the fault."""
        rows = zip(self.stored[:_SAMPLE_ROWS], self.source, strict=False)
        return [{"stored": _written(stored, "/"), "source": _written(source, "-")} for stored, source in rows]

    def correct(self, rule: str) -> None:
        """Applies a rule, right or wrong. Raises ActionError, and changes nothing, if it cannot be applied."""
        words = rule.strip().lower()
        if self.column == "date":
            order = "".join(dict.fromkeys(re.findall("[dmy]", words.removeprefix("date"))))
            if not re.fullmatch(r"date[\s/.dmy-]+", words) or len(order) != 3:
                raise ActionError('These are dates. Give the order in which they are stored, as in "date MYD".')
            self.stored = self.stored[:, [order.index(part) for part in "ymd"]]
            return
        match = re.fullmatch(rf"({'|'.join(_ARITHMETIC)})\s+(?:by\s+)?([+-]?\d{{0,12}}\.?\d{{1,20}})", words)
        if not match or float(match[2]) == 0:
            raise ActionError(f'These are numbers. Use {", ".join(_ARITHMETIC)} and a number, as in "add 7".')
        self.stored = _ARITHMETIC[match[1]](self.stored, float(match[2]))


def _written(row: Floats, separator: str) -> str:
    return separator.join(f"{part:02.0f}" for part in row)


def infer_rule(column: str, stored: str, source: str) -> str:
    """The correction that one sample row shows."""
    if column == "date":
        parts = dict(zip(source.split("-"), "YMD", strict=True))
        return "date " + "".join(parts[part] for part in stored.split("/"))
    wrong, right = int(stored), int(source)
    if column == "key":
        return f"add {right - wrong}"
    return f"multiply {right // wrong}" if right > wrong else f"divide {wrong // right}"
