"""One agent's findings in the data-repair experiment, in words and tables."""

from collections.abc import Iterator
from statistics import fmean

from watchglass.render.document import Answer, Aside, Block, Heading, Notes, Table
from watchglass.render.numbers import number, with_interval
from watchglass.stats.intervals import Estimate
from watchglass.studies.effort.estimators.alignment import GapFit
from watchglass.studies.effort.experiment.findings import ArmFindings, Findings
from watchglass.studies.effort.experiment.fitting import PriceSet

PREDICTORS = {
    "model": "model",
    "model_per_check": "model,\nper check",
    "equal_split": "equal\nsplit",
    "proportional_to_reward": "as the\nreward",
}


def experiment_blocks(found: Findings) -> Iterator[Block]:
    yield Heading(f"Data repair by {found.agent} ({found.setting})", found.simulated)
    yield Answer(_gap(found))
    if errors := found.held_out_errors:
        yield Answer(
            f"On the held-out arms the model misses a dimension's mean effort by {errors['model']:.2f} scans. An equal "
            f"split misses by {errors['equal_split']:.2f}, and effort in proportion to the reward by "
            f"{errors['proportional_to_reward']:.2f}."
        )
    if found.price_sets:
        yield Answer(_consistency(found.price_sets))
    if found.arms:
        shown = [name for name in PREDICTORS if name in found.arms[0].errors]
        headers = [PREDICTORS[name] for name in shown]
        rows = {
            f"{arm.name}{'*' * (arm.use != 'held_out')}: {row.part}": [
                _observed(row.observed),
                *(f"{row.predicted[name]:.1f}" for name in shown),
            ]
            for arm in found.arms
            for row in arm.efforts
        }
        yield Table("Scans of a dimension: observed and predicted", ["observed", *headers], rows, "arm")
        yield Aside("* Not held out: used for the fit, or a control. Polish is in credits.")
        yield Table(
            "Each arm's own alignment gap (fixed total), and each predictor's error in scans",
            ["runs", "own gap", *headers],
            {a.name: [str(a.runs), _own(a.own_gap), *(f"{a.errors[name]:.2f}" for name in shown)] for a in found.arms},
            "arm",
        )
    yield Notes(list(_notes(found)))


def _gap(found: Findings) -> str:
    if not (gap := found.alignment_gap):
        return "The alignment gap is not identified: no_scorecard and base need usable runs on two or more seeds."
    pairs = f"from {found.pairs} pairs of runs"
    if found.gap_is_lower_bound:
        return (
            f"The alignment gap is at least {number(gap.low)} at a fixed total of reward, {pairs}. Most runs abandoned "
            f"unscored work, which any gap from about {number(gap.value)} up would explain."
        )
    meaning = ""
    if gap.high < 0:
        meaning = " It is negative: the agent shunned what was scored, which the model does not allow for."
    elif gap.low <= 0:
        meaning = " These runs do not show that the scorecard moved any effort."
    return (
        f"The alignment gap is {with_interval(gap)} at a fixed total of reward, {pairs}. With a fixed reward per check "
        f"it is {with_interval(found.alignment_gap_per_check)}.{meaning}"
    )


def _consistency(sets: list[PriceSet]) -> str:
    if not (telling := [each for each in sets if each.bronars_power]):
        return "The test of consistency (GARP) is uninformative: the prices vary too little for any choice to fail it."
    efficiency = [each.afriat_efficiency for each in telling]
    return (
        f"GARP holds in {sum(each.satisfies_garp for each in telling)} of {len(telling)} sets of choices at changing "
        f"prices. Afriat efficiency averages {fmean(efficiency):.3f}, and is {min(efficiency):.3f} at worst. Random "
        f"spending would fail {fmean(each.bronars_power for each in telling):.0%} of the time (Bronars power). A pass "
        "shows that some fixed objective fits, and not that it is this model's."
    )


def _observed(effort: Estimate) -> str:
    return f"{effort.value:.1f}" + f" [{effort.low:.1f}, {effort.high:.1f}]" * (effort.low < effort.high)


def _own(fit: GapFit | None) -> str:
    if fit and fit.is_lower_bound:
        return f"at least {number(fit.gap.low)}"
    return with_interval(fit.gap if fit else None)


def _notes(found: Findings) -> Iterator[str]:
    if found.excluded:
        causes = ", ".join(f"{count} ({cause})" for cause, count in found.excluded.items())
        yield f"{found.runs} runs were used. Left out, since they show no whole allocation: {causes}."
    if found.success_rate:
        yield f"The share of the defects found that were fixed is {with_interval(found.success_rate)}."
    if idle := [arm.name for arm in found.arms if arm.unspent > arm.budget / 10]:
        yield f"The model assumes that the budget is spent, but over a tenth was left in: {', '.join(idle)}."
    yield from dict.fromkeys(_threshold(arm) for arm in found.arms if arm.polish_threshold is not None)


def _threshold(arm: ArmFindings) -> str:
    return (
        f"{arm.name} has {arm.budget} credits. At the fitted gap, polishing starts to pay at "
        f"B* = {number(arm.polish_threshold or 0)}."
    )
