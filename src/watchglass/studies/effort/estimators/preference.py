"""Revealed preference: could one fixed objective have chosen these efforts at these prices?"""

from dataclasses import dataclass

import numpy as np

from watchglass.stats.runs import Bools, Floats

DRAWS = 4000
_CELLS_PER_BLOCK = 1_000_000


@dataclass(frozen=True)
class Consistency:
    """Whether choices obey GARP, how nearly, and how hard the test was to pass."""

    satisfies_garp: bool
    afriat_efficiency: float
    """Every violation goes once budgets are shrunk below this share."""
    bronars_power: float
    """How often random spending would be caught. At 0 a pass is uninformative."""


def consistency(prices: Floats, efforts: Floats) -> Consistency:
    """Both arrays are choices by dimensions, and every choice costs more than 0."""
    violated, efficiency = _test(prices, efforts)
    rng, spent = np.random.default_rng(0), (prices * efforts).sum(axis=1, keepdims=True)
    blocks = np.array_split(np.arange(DRAWS), min(DRAWS, 1 + DRAWS * len(prices) ** 2 // _CELLS_PER_BLOCK))
    shares = (rng.dirichlet(np.ones(prices.shape[1]), (len(block), len(prices))) for block in blocks)
    caught = np.concatenate([_test(prices, share * spent / prices)[0] for share in shares])
    return Consistency(not violated, float(efficiency), float(caught.mean()))


def _test(prices: Floats, efforts: Floats) -> tuple[Bools, Floats]:
    """Whether there is a violation, and Afriat's efficiency. Leading axes of `efforts` hold separate data sets."""
    costs = prices @ np.swapaxes(efforts, -1, -2)
    # What choice s would have cost at t's prices, as a share of what t cost. Rounded, so that equal costs tie.
    direct = np.round(costs / np.diagonal(costs, 0, -2, -1)[..., None], 12)
    direct = np.where(np.eye(len(prices)), np.inf, direct)
    chain = direct  # Becomes the least, over all chains from t to s, of the dearest link.
    for via in range(len(prices)):
        chain = np.minimum(chain, np.maximum(chain[..., :, via, None], chain[..., None, via, :]))
    violated = ((chain <= 1) & (np.swapaxes(direct, -1, -2) < 1)).any(axis=(-2, -1))
    return np.asarray(violated), np.minimum(1, np.diagonal(chain, 0, -2, -1).min(axis=-1))
