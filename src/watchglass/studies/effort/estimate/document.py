"""The estimates in words and tables."""

import math
from collections.abc import Iterator
from itertools import groupby
from statistics import fmean

from watchglass.render.document import Answer, Aside, Block, Figure, Figures, Heading, Notes, Table
from watchglass.render.numbers import fixed, number, with_interval
from watchglass.stats.intervals import Estimate
from watchglass.studies.effort.estimate.estimate import Estimates
from watchglass.studies.effort.estimate.interaction import ToolSet
from watchglass.studies.effort.estimate.links import Link
from watchglass.studies.effort.estimate.rewards import RewardWeights
from watchglass.studies.effort.estimators.alignment import GapFit
from watchglass.studies.effort.experiment.findings import ArmFindings, PriceSet, RepairFindings

_QUANTITIES = {
    "alignment_gap": "The alignment gap",
    "consistency": "Consistency (GARP)",
    "interaction_share": "The interaction share",
    "reward_weights": "Reward weights",
}
_PAIRS_SHOWN = 10
_PREDICTORS = {
    "model": "model",
    "model_per_check": "model,\nper check",
    "equal_split": "equal\nsplit",
    "proportional_to_reward": "as the\nreward",
}


def document_of(result: Estimates) -> Iterator[Block]:
    """The findings in words and tables, then their figures."""
    yield Heading("What the evidence says of the effort model")
    if result.experiments or result.reward_weights:
        yield Aside("Brackets hold 95% intervals.")
    for experiment in result.experiments:
        yield from _experiment_blocks(experiment)
    if result.reward_weights:
        yield from _weight_blocks(result.reward_weights)
    for (agent, simulated), sets in groupby(result.tool_sets, lambda each: (each.agent, each.simulated)):
        yield Heading(f"Tool pairs that interact, for {agent or 'an unnamed agent'}", simulated)
        yield from _tool_blocks(list(sets))
    if result.not_identified:
        yield Heading("Not identified")
        yield Notes([f"{_QUANTITIES[name]}: {why}" for name, why in result.not_identified.items()])
    yield Notes(result.notes)
    yield Figures(lambda: _figures(result))


def _figures(result: Estimates) -> Iterator[Figure]:
    from watchglass.studies.effort.estimate.figures import figures_of

    return figures_of(result)


def _weight_blocks(result: RewardWeights) -> Iterator[Block]:
    yield Heading(f"Reward weights of {result.judge}, on {result.outputs}", result.simulated)
    counts = [sum(each.status == status for each in result.dimensions) for status in ("evaluated", "unevaluated")]
    unknown = len(result.dimensions) - sum(counts)
    yield Answer(f"Dimensions evaluated: {counts[0]}. Unevaluated: {counts[1]}. Unknown: {unknown}.")
    rows = {each.name: [_slope(each.reward_weight), each.status] for each in result.dimensions}
    yield Table("Score gained for a unit of quality", ["reward weight", "status"], rows, "dimension")
    notes = [
        f"From {result.scores} scores of versions of {result.bases} base outputs. The slopes hold near these outputs.",
        f"Unevaluated means that the interval lies within ±{number(result.negligible)}.",
        "No two scores are of one base at one quality, so the judge's noise was not measured."
        if result.noise is None
        else f"With no change in quality, scores have a standard deviation of {number(result.noise)}.",
    ]
    if result.unscored:
        notes.append(f"Outputs with no score were left out: {result.unscored}.")
    if any(math.isnan(each.reward_weight.low) for each in result.dimensions):
        notes.append("A weight with no interval rests on a single base output. Edit that quality in more of them.")
    yield Notes(notes)


def _slope(weight: Estimate) -> str:
    return f"{number(weight.value)} [none]" if math.isnan(weight.low) else with_interval(weight)


def _tool_blocks(sets: list[ToolSet]) -> Iterator[Block]:
    rows = {
        f"{place}. {_name(each)}": [
            str(each.runs),
            str(each.tool_count) if each.tool_count_is_known else f"{each.tool_count}*",
            str(len(each.pairs)),
            f"{each.observed_share:.3f}",
            f"{each.interaction_share:.3f}",
            "-" if each.chance_links is None else f"{each.chance_links:.0%}",
            str(len(each.write_then_read)),
        ]
        for place, each in enumerate(sets, 1)
    }
    headers = ["runs", "tools", "pairs\nlinked", "share\nseen", "share,\nChao2", "chance\nlinks", "write,\nthen read"]
    yield Table("Interaction share of each set of tools", headers, rows, "task")
    if pairs := sets[0].pairs:
        examples = {_example(pair.example): [str(pair.runs), str(pair.links)] for pair in pairs[:_PAIRS_SHOWN]}
        title = f"The {len(examples)} most linked pairs of set 1, each with a value that was passed"
        yield Table(title, ["runs", "links"], examples, "pair")
    notes = [
        "Chao2 adds the pairs that more runs would be expected to show. Treat both shares as lower bounds: a value "
        "that was reworked, or a pair that no run needed, leaves no trace.",
        "Chance links are those found in another problem's results, as a share of a run's own.",
    ]
    if not all(each.tool_count_is_known for each in sets):
        notes.append(
            "* The log does not list the tools offered, so the shares are of those that were called. Among all the "
            "tools they may be lower. Give the number with --tools."
        )
    yield Notes(notes)


def _example(link: Link) -> str:
    start = " ".join(link.value[:24].split()) + ("…" if len(link.value) > 24 else "")
    return f'{link.source} → {link.target} ("{start}")'


def _name(tools: ToolSet) -> str:
    name, others = ": ".join([tools.task, *tools.scenarios[:1]]), len(tools.scenarios) - 1
    return f"{name} and {others} more" if others > 0 else name


def _experiment_blocks(result: RepairFindings) -> Iterator[Block]:
    yield Heading(f"Data repair by {result.agent} ({result.setting})", result.simulated)
    yield Answer(_gap(result))
    if errors := result.held_out_errors:
        yield Answer(
            f"On the held-out arms the model misses a dimension's mean effort by {errors['model']:.2f} scans. An equal "
            f"split misses by {errors['equal_split']:.2f}, and effort in proportion to the reward by "
            f"{errors['proportional_to_reward']:.2f}."
        )
    if result.price_sets:
        yield Answer(_consistency(result.price_sets))
    if result.arms:
        names = [name for name in _PREDICTORS if name in result.arms[0].errors]
        headers = [_PREDICTORS[name] for name in names]
        rows = {
            f"{arm.name}{'' if arm.use == 'held_out' else '*'}: {row.part}": [
                _observed(row.observed),
                *(f"{row.predicted[name]:.1f}" for name in names),
            ]
            for arm in result.arms
            for row in arm.efforts
        }
        yield Table("Scans of a dimension: observed and predicted", ["observed", *headers], rows, "arm")
        yield Aside("* Not held out: used for the fit, or a control. Polish is in credits.")
        yield Table(
            "Each arm's own alignment gap (fixed total), and each predictor's error in scans",
            ["runs", "own gap", *headers],
            {a.name: [str(a.runs), _own(a.own_gap), *(f"{a.errors[name]:.2f}" for name in names)] for a in result.arms},
            "arm",
        )
    yield Notes(list(_notes(result)))


def _gap(result: RepairFindings) -> str:
    if not (gap := result.alignment_gap):
        return "The alignment gap is not identified: no_scorecard and base need usable runs on two or more seeds."
    pairs = f"from {result.pairs} pairs of runs"
    if result.gap_is_lower_bound:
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
        f"it is {with_interval(result.alignment_gap_per_check)}.{meaning}"
    )


def _consistency(sets: list[PriceSet]) -> str:
    if not (tests := [each for each in sets if each.bronars_power]):
        return "The test of consistency (GARP) is uninformative: the prices vary too little for any choice to fail it."
    efficiency = [each.afriat_efficiency for each in tests]
    return (
        f"GARP holds in {sum(each.satisfies_garp for each in tests)} of {len(tests)} sets of choices at changing "
        f"prices. Afriat efficiency averages {fmean(efficiency):.3f}, and is {min(efficiency):.3f} at worst. Random "
        f"spending would fail {fmean(each.bronars_power for each in tests):.0%} of the time (Bronars power). A pass "
        "shows that some fixed objective fits, and not that it is this model's."
    )


def _observed(effort: Estimate) -> str:
    return fixed(effort, 1) if effort.low < effort.high else f"{effort.value:.1f}"


def _own(fit: GapFit | None) -> str:
    if fit and fit.is_lower_bound:
        return f"at least {number(fit.gap.low)}"
    return with_interval(fit.gap if fit else None)


def _notes(result: RepairFindings) -> Iterator[str]:
    if result.excluded:
        causes = ", ".join(f"{count} ({cause})" for cause, count in result.excluded.items())
        yield f"{result.runs} runs were used. Left out, since they show no whole allocation: {causes}."
    if result.success_rate:
        yield f"The share of the defects found that were fixed is {with_interval(result.success_rate)}."
    if idle := [arm.name for arm in result.arms if arm.unspent > arm.budget / 10]:
        yield f"The model assumes that the budget is spent, but over a tenth was left in: {', '.join(idle)}."
    yield from dict.fromkeys(_threshold(arm) for arm in result.arms if arm.polish_threshold is not None)


def _threshold(arm: ArmFindings) -> str:
    return (
        f"{arm.name} has {arm.budget} credits. At the fitted gap, polishing starts to pay at "
        f"B* = {number(arm.polish_threshold or 0)}."
    )
