"""The reference cases, and a short way to write a design."""

import json
from pathlib import Path

CASES = json.loads((Path(__file__).parents[1] / "studies/effort/assess/effort-cases.json").read_text())["cases"]
ROOT = {"family": "power", "a": 1, "p": 0.5}


def design(true, rewards, gap=0.5, budget=1, curves=None, each=None, **more):
    """Dimensions are named by their positions. `each` holds further keys for some of them."""
    rows = enumerate(zip(true, rewards, curves or [ROOT] * len(true), strict=True))
    dimensions = [
        {"name": str(at), "true_weight": w, "reward_weight": r, "production": g} | (each or {}).get(at, {})
        for at, (w, r, g) in rows
    ]
    return {"alignment_gap": gap, "budget": budget, "reward_scale": "as_given", "dimensions": dimensions} | more
