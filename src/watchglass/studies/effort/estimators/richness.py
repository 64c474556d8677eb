"""How many kinds there are, given those that were seen."""

from collections.abc import Sequence


def chao2(incidence: Sequence[int], samples: int) -> float:
    """Chao's bias-corrected lower bound. `incidence` gives, for each kind seen, the number of samples that held it."""
    once, twice = incidence.count(1), incidence.count(2)
    return len(incidence) + (samples - 1) / samples * once * (once - 1) / (2 * (twice + 1))
