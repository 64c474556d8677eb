"""How far judges agree with each other."""

from collections.abc import Mapping
from itertools import combinations
from typing import cast

import numpy as np

from watchglass.analysis.report.results import Agreement
from watchglass.stats.runs import Floats


def judge_agreement(scores: Mapping[str, Floats]) -> list[Agreement]:
    agreements = []
    for first, second in combinations(scores, 2):
        pairs = np.column_stack([scores[first], scores[second]])
        pairs = pairs[~np.isnan(pairs).any(axis=1)]
        if len(pairs):
            agreements.append(Agreement((first, second), len(pairs), _alpha(pairs)))
    return agreements


def _alpha(pairs: Floats) -> float | None:
    from inspect_ai.scorer import MetricProtocol, SampleScore, Score, krippendorff_alpha

    if len(pairs) < 2 or pairs.min() == pairs.max():  # The library would call constant scores perfect agreement.
        return None
    metric = cast(MetricProtocol, krippendorff_alpha(level="interval"))
    return round(cast(float, metric([SampleScore(score=Score(value=pair)) for pair in pairs.tolist()])), 12)
