"""What the tables and the figures of an assessment say in the same way."""

from watchglass.studies.effort.assess.results import Assessment, DimensionResult
from watchglass.studies.effort.model.equilibrium import RewardScale

SCALES: dict[RewardScale, str] = {"fixed_total": "rewards scaled to a fixed total", "as_given": "rewards as given"}
_MOST_NAMES = 5
_TOP, _BOTTOM = 20, 10


def digits(value: float) -> str:
    """Three significant digits, and all of those before the point."""
    return f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value + 0.0:.3g}"


def percent(share: float) -> str:
    return f"{100 * share + 0.0:.2g}%" if abs(share) < 0.001 else f"{100 * share:.{1 if abs(share) >= 0.01 else 2}f}%"


def gap_label(result: Assessment) -> str:
    """A gap means nothing without the scale of the rewards."""
    return f"alignment gap {result.alignment_gap:g} ({SCALES[result.reward_scale]})"


def listed(names: list[str]) -> str:
    rest = len(names) - _MOST_NAMES
    *others, last = names if rest <= 1 else [*names[:_MOST_NAMES], f"{rest} more"]
    return f"{', '.join(others)} and {last}" if others else last


def verdict_label(finding: DimensionResult) -> str:
    if not finding.robust:
        return "uncertain"
    return {"over": "too much", "under": "too little", "unchanged": "unchanged"}[finding.verdict]


def ranking_ends(result: Assessment) -> list[DimensionResult]:
    """The ranking, or both ends of a long one."""
    ranked = result.ranked
    return ranked if len(ranked) <= _TOP + _BOTTOM else ranked[:_TOP] + ranked[-_BOTTOM:]
