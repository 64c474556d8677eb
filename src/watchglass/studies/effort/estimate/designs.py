"""Turns estimates into a design that `assess` reads. Whatever was assumed and not measured, the design says so."""

import json
import math
import os
from collections.abc import Sequence
from typing import Any

import yaml

from watchglass.errors import InputError
from watchglass.outputs import PathLike
from watchglass.runs.paths import suffix
from watchglass.runs.table import column_name
from watchglass.stats.intervals import Estimate
from watchglass.studies.effort.assess.design import Design, read_design, validate
from watchglass.studies.effort.estimate.interaction import ToolSet
from watchglass.studies.effort.estimate.replays import SOURCE
from watchglass.studies.effort.estimate.rewards import RewardWeights, Weight
from watchglass.studies.effort.experiment.arms import BASE, builtin_arms, trials
from watchglass.studies.effort.experiment.findings import RepairFindings
from watchglass.studies.effort.experiment.policy import CURVATURE
from watchglass.studies.effort.experiment.record import TASK

Fields = dict[str, Any]
_HIGHEST_GAP = 0.99


def design_text(
    runs: list[RepairFindings], weights: RewardWeights | None, sets: list[ToolSet], path: PathLike, own: PathLike | None
) -> str:
    """The content of the design file at `path`, made from the user's `own` if there is one."""
    if (kind := suffix(os.fspath(path))) not in (".yaml", ".yml", ".json"):
        raise InputError(f"{path}: a design is written as YAML or JSON. End its name in .yaml or .json.")
    fields = validate(Design, _design(runs, weights, sets, own), f"{path}: ").model_dump(
        mode="json", exclude_unset=True
    )
    if kind == ".json":
        return json.dumps(fields, indent=2)
    return yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=1000)


def _design(
    runs: list[RepairFindings], weights: RewardWeights | None, sets: list[ToolSet], own: PathLike | None
) -> Fields:
    experiments = [each for each in runs if each.alignment_gap]
    of_repair = not own and (weights.outputs == SOURCE if weights else bool(runs))
    # The experiment's tools say nothing of anyone else's.
    tool_sets = [each for each in sets if (each.task == TASK) == of_repair]
    _one_agent(experiments, tool_sets)
    design: Fields = {"format": 1, "notes": []}
    if own and not (weights or experiments or tool_sets):
        raise InputError(f"{own}: this evidence identifies nothing that could be put in it.")
    if own:
        design |= read_design(os.fspath(own)).model_dump(mode="json", exclude_unset=True)
        design["notes"] = [f"From the original design: {note}" for note in design["notes"]]
    elif of_repair:
        design |= _data_repair(weights)
    elif weights:
        design |= {"budget": 1, "dimensions": [{"name": each.name, "true_weight": 1} for each in weights.dimensions]}
        design["notes"] += ["ASSUMED: the true weights are equal. No log measures them, so put in your own."]
    else:
        raise InputError("These logs measure no dimension of quality. Name a design of your own with --design.")
    if weights:
        _add_weights(design, weights)
    if experiments and (gap := experiments[0].alignment_gap):
        _add_gap(design, experiments[0], gap)
    elif not own:
        design |= {"alignment_gap": 0.5, "alignment_gap_range": (0, _HIGHEST_GAP)}
        design["title"] = f"{design.get('title', 'Predicted effort')[:160]}, at an ASSUMED alignment gap"
        design["notes"] += ["ASSUMED: the alignment gap is 0.5, and may be anything from 0 to 0.99."]
    if tool_sets:
        _add_share(design, tool_sets[0])
    sources: list[RepairFindings | ToolSet | RewardWeights | None] = [*experiments, *tool_sets[:1], weights]
    return design | {"simulated": design.get("simulated") or any(each and each.simulated for each in sources)}


def _one_agent(experiments: Sequence[RepairFindings], tool_sets: Sequence[ToolSet]) -> None:
    agents = {each.agent for each in experiments} | {each.agent for each in tool_sets}
    if len(agents) > 1:
        raise InputError(f"A design describes one agent. Choose with --agent among: {'; '.join(sorted(agents))}.")
    if len(experiments) > 1:
        raise InputError("These logs hold several versions of the experiment. Name those of one.")


def _data_repair(weights: RewardWeights | None) -> Fields:
    """The base arm, under the judge if one was measured. A success rate that all dimensions share changes nothing."""
    [trial] = trials({BASE: builtin_arms()[BASE]}, [0])
    rewards = {f"{'scored' if r else 'unscored'} {n}": r for n, r in enumerate(trial.weights, 1)}
    rewards = dict.fromkeys((each.name for each in weights.dimensions), 0) if weights else rewards
    return {
        "title": f"Data repair ({weights.judge if weights else 'the base scorecard'})"[:200],
        "budget": trial.arm.budget * len(rewards) / len(trial.weights),
        "production": {"family": "saturating", "b": round(CURVATURE, 7)},
        "uncertainty": 0,
        "dimensions": [{"name": name, "true_weight": 1, "reward_weight": r} for name, r in rewards.items()],
    }


def _add_weights(design: Fields, weights: RewardWeights) -> None:
    measured = {column_name(each.name): each for each in weights.dimensions}
    listed = {column_name(each["name"]): each for each in design["dimensions"]}
    if odd := sorted(measured.keys() ^ listed.keys()):  # Measured and guessed weights would not share a unit.
        raise InputError(f"The design and the outputs must have the same dimensions. Only one has: {', '.join(odd)}.")
    before = _total_reward(design)
    for name, dimension in listed.items():
        dimension.pop("reward_weight_range", None)
        dimension |= _weight(measured[name])
    design["notes"] += [f"The reward weights were measured: {weights.judge}, on {weights.bases} base outputs."]
    checks = [each["check"] for each in listed.values() if (each.get("check") or {}).get("reward_weight")]
    if checks and before and (factor := _total_reward(design) / before):
        for check in checks:
            check["reward_weight"] = float(f"{check['reward_weight'] * factor:.6g}")
        design["notes"] += [f"The weights of new checks were multiplied by {factor:.3g}, as the total reward was."]


def _total_reward(design: Fields) -> float:
    return float(sum(abs(each.get("reward_weight", 0)) for each in design["dimensions"]))


def _weight(weight: Weight) -> Fields:
    r = weight.reward_weight
    if math.isnan(r.low):
        raise InputError(f"The weight of {weight.name} has no interval, so it is not written. Edit it in more bases.")
    if weight.status == "unevaluated":
        return {"reward_weight": 0}
    value, low, high = (float(f"{each:.6g}") for each in (r.value, min(r.low, r.value), max(r.high, r.value)))
    return {"reward_weight": value, "reward_weight_range": (low, high)}


def _add_gap(design: Fields, experiment: RepairFindings, gap: Estimate) -> None:
    value, low, high = (min(max(each, 0), _HIGHEST_GAP) for each in (gap.value, gap.low, gap.high))
    note = f"The alignment gap was measured: {experiment.agent}, on {experiment.pairs} pairs of data-repair runs."
    if experiment.gap_is_lower_bound:
        note += " It is only a lower bound."
    if value != gap.value:
        note += f" The estimate of {gap.value:.2g} lies outside the model, so {value:g} stands in."
    if design.get("reward_scale") == "as_given":
        note += " It holds at a fixed total, so reward_scale was changed."
    ends = round(min(low, value), 3), round(max(high, value), 3)
    design |= {"alignment_gap": round(value, 3), "alignment_gap_range": ends}
    design |= {"reward_scale": "fixed_total", "notes": [*design["notes"], note]}


def _add_share(design: Fields, tools: ToolSet) -> None:
    measured = {"interaction_share": round(tools.interaction_share, 6), "tools": tools.tool_count}
    among = f"{tools.tool_count} tools" if tools.tool_count_is_known else f"{tools.tool_count} tools that were called"
    design["notes"] += [f"The interaction share was measured: {tools.runs} runs of {tools.task}, among the {among}."]
    if not design.get("projection"):
        design["notes"] += ["ASSUMED: the projection adds one check for each tool."]
    design["projection"] = (design.get("projection") or {}) | measured
