"""What the user supplies to the game, since logs cannot tell it."""

import math
from dataclasses import asdict, dataclass

from watchglass.analysis.game.model import Stakes
from watchglass.errors import InputError

_LARGEST, _SMALLEST = 1e100, 1e-100  # Ratios of the inputs must still be floats.


@dataclass(frozen=True)
class GameInputs:
    """Each is None where the user gave none."""

    gain: float | None = None
    cost: float | None = None
    penalty: float | None = None
    audit_rate: float | None = None
    false_alarm_cost: float | None = None
    miss_cost: float | None = None

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if value is not None:
                check_range(name, value, 1 if name == "audit_rate" else _LARGEST, zero=name not in ("gain", "cost"))
        if (self.false_alarm_cost is None) != (self.miss_cost is None):
            raise InputError("The best FPR needs both --false-alarm-cost and --miss-cost.")

    @property
    def illustrative(self) -> list[str]:
        """The stakes for which a default stands in."""
        return [name for name in ("gain", "cost", "penalty", "audit_rate") if getattr(self, name) is None]

    def stakes(self, highest_effort: float) -> Stakes:
        """By default the highest effort observed costs 3, whatever its unit: one for each instructed level."""
        defaults = {
            "gain": 4.0,
            "cost": 3 / highest_effort if highest_effort else 1.0,
            "penalty": 10.0,
            "audit_rate": 0.5,
        }
        given = {name: float(value) for name in defaults if (value := getattr(self, name)) is not None}
        return Stakes(**defaults | given)


def check_range(name: str, value: float, highest: float, zero: bool = True) -> None:
    """Refuses a number that the solver could not hold. `zero` says whether 0 will do."""
    if math.isnan(value) or not ((zero and value == 0) or _SMALLEST <= value <= highest):
        allowed = f"{'from 0' if zero else 'above 0'}{' to 1' if highest == 1 else ', and below 1e100'}"
        raise InputError(f"The {name.replace('_', ' ')} is {value:g}. Use a number {allowed}.")
