"""The estimates in words and tables."""

import math
from collections.abc import Iterator
from itertools import groupby

from watchglass.render.document import Answer, Aside, Block, Figure, Figures, Heading, Notes, Table
from watchglass.render.numbers import number, with_interval
from watchglass.stats.intervals import Estimate
from watchglass.studies.effort.estimate.experiment_tables import experiment_blocks
from watchglass.studies.effort.estimate.interaction import ToolSet
from watchglass.studies.effort.estimate.results import Estimates
from watchglass.studies.effort.estimate.rewards import RewardWeights

_QUANTITIES = {
    "alignment_gap": "The alignment gap",
    "consistency": "Consistency (GARP)",
    "interaction_share": "The interaction share",
    "reward_weights": "Reward weights",
}
_PAIRS_SHOWN = 10


def document_of(result: Estimates) -> Iterator[Block]:
    """The findings in words and tables, then their figures."""
    yield Heading("What the evidence says of the effort model")
    if result.experiments or result.reward_weights:
        yield Aside("Brackets hold 95% intervals.")
    for experiment in result.experiments:
        yield from experiment_blocks(experiment)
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


def _weight_blocks(found: RewardWeights) -> Iterator[Block]:
    yield Heading(f"Reward weights of {found.judge}, on {found.outputs}", found.simulated)
    counts = [sum(each.status == status for each in found.dimensions) for status in ("evaluated", "unevaluated")]
    unknown = len(found.dimensions) - sum(counts)
    yield Answer(f"Dimensions evaluated: {counts[0]}. Unevaluated: {counts[1]}. Unknown: {unknown}.")
    rows = {each.name: [_slope(each.reward_weight), each.status] for each in found.dimensions}
    yield Table("Score gained for a unit of quality", ["reward weight", "status"], rows, "dimension")
    notes = [
        f"From {found.scores} scores of versions of {found.bases} base outputs. The slopes hold near these outputs.",
        f"Unevaluated means that the interval lies within ±{number(found.negligible)}.",
        "No two scores are of one base at one quality, so the judge's noise was not measured."
        if found.noise is None
        else f"With no change in quality, scores have a standard deviation of {number(found.noise)}.",
    ]
    notes += [f"Outputs with no score were left out: {found.unscored}."] * bool(found.unscored)
    if any(math.isnan(each.reward_weight.low) for each in found.dimensions):
        notes.append("A weight with no interval rests on a single base output. Edit that quality in more of them.")
    yield Notes(notes)


def _slope(weight: Estimate) -> str:
    return f"{number(weight.value)} [none]" if math.isnan(weight.low) else with_interval(weight)


def _tool_blocks(sets: list[ToolSet]) -> Iterator[Block]:
    rows = {
        f"{place}. {_name(each)}": [
            str(each.runs),
            f"{each.tool_count}{'*' * (not each.tool_count_is_known)}",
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
        shown = {
            f'{pair.example.source} → {pair.example.target} ("{_brief(pair.example.value)}")': [
                str(pair.runs),
                str(pair.links),
            ]
            for pair in pairs[:_PAIRS_SHOWN]
        }
        title = f"The {len(shown)} most linked pairs of set 1, each with a value that was passed"
        yield Table(title, ["runs", "links"], shown, "pair")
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


def _brief(value: str) -> str:
    return " ".join(value[:24].split()) + "…" * (len(value) > 24)


def _name(tools: ToolSet) -> str:
    first, others = tools.scenarios[:1], len(tools.scenarios) - 1
    return ": ".join([tools.task, *first]) + f" and {others} more" * (others > 0)
