"""What the tables and the figures of an assessment say in the same way."""

from watchglass.render.numbers import listed
from watchglass.studies.effort.assess.results import Assessment, DimensionRow
from watchglass.studies.effort.model.equilibrium import RewardScale

SCALES: dict[RewardScale, str] = {"fixed_total": "rewards scaled to a fixed total", "as_given": "rewards as given"}
_MOST_NAMES = 5
_TOP, _BOTTOM = 20, 10


def digits(value: float) -> str:
    """Three significant digits, and all of those before the point. Unlike `number`, it writes 1e-05 in full."""
    return f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value + 0.0:.3g}"


def gap_label(result: Assessment) -> str:
    """A gap means nothing without the scale of the rewards."""
    return f"alignment gap {result.alignment_gap:g} ({SCALES[result.reward_scale]})"


def first_few(names: list[str]) -> str:
    """A list of names, cut short with a count of the rest if it is long."""
    rest = len(names) - _MOST_NAMES
    return listed(names if rest <= 1 else [*names[:_MOST_NAMES], f"{rest} more"])


def verdict_label(finding: DimensionRow) -> str:
    """The verdict in words, or "uncertain" if too few draws agree with it."""
    if not finding.robust:
        return "uncertain"
    return {"over": "too much", "under": "too little", "unchanged": "unchanged"}[finding.verdict]


def ranking_ends(result: Assessment) -> list[DimensionRow]:
    """The ranking, or both ends of a long one."""
    ranked = result.ranked
    return ranked if len(ranked) <= _TOP + _BOTTOM else ranked[:_TOP] + ranked[-_BOTTOM:]
