"""The reference cases of the effort model, each of which was worked out by two other methods."""

import numpy as np
import pytest

from support.designs import CASES, design
from watchglass import assess, estimate, infer_gap, revealed_preference, solve_effort

NO_CHECK = {"checkable": False}


def cases(kind):
    chosen = [case for case in CASES if case["kind"] == kind]
    assert chosen
    return pytest.mark.parametrize("case", chosen, ids=[case["id"] for case in chosen])


def agree(case, **found):
    for name, value in found.items():
        expected, tolerance = case["expected"][name], case["tolerance"]
        assert value == (expected if name == "verdict" else pytest.approx(expected, tolerance, tolerance)), name


def design_of(inputs, budget, **more):
    weights = inputs["true_weights"], inputs["reward_weights"]
    return design(*weights, inputs["alignment_gap"], budget, inputs["production"], **more)


@cases("equilibrium")
def test_an_equilibrium_by_the_solver_and_by_an_assessment(case):
    solution = solve_effort(**case["inputs"], reward_scale="as_given")
    agree(case, **{name: getattr(solution, name) for name in case["expected"]})

    result = assess(design_of(case["inputs"], case["inputs"]["budget"]))
    for name, expected in case["expected"].items():
        listed = isinstance(expected, list)
        agree(case, **{name: [getattr(each, name) for each in result.dimensions] if listed else getattr(result, name)})


@cases("coverage_sweep")
def test_loss_under_both_conventions(case):
    results = [assess(design([1] * count, [1] + [0] * (count - 1))) for count in case["inputs"]["dimension_counts"]]
    agree(
        case,
        kappa=[each.incompleteness for each in results],
        relative_loss_fixed_per_check=[each.relative_loss_by_scale["as_given"] for each in results],
        relative_loss_fixed_total=[each.relative_loss_by_scale["fixed_total"] for each in results],
    )


@cases("interaction")
def test_coverage_and_gap_can_be_substitutes_or_complements(case):
    third, second = (
        assess(design([1] * 4, rewards, case["inputs"]["gap_hi"], each=dict.fromkeys(closed, NO_CHECK))).interaction
        for rewards, closed in [([1, 1, 0, 0], [3]), ([1, 0, 0, 0], [2, 3])]
    )
    agree(case, interaction_at_K_3=third.value, interaction_at_K_2=second.value)
    assert (third.low_gap, third.relation, second.relation) == (case["inputs"]["gap_lo"], "substitutes", "complements")


@cases("tool_scaling")
def test_coverage_as_tools_are_added(case):
    """The share of pairs in this case is estimated from transcripts in test_tool_links.py."""
    given = dict(case["inputs"]["projection"], tools=17)
    given |= {"interaction_share": given.pop("alpha"), "incompleteness_target": given.pop("kappa_target")}
    found = assess(design([1, 1], [1, 0], projection=given)).projection
    agree(
        case,
        dimensions_at_17_tools=found.now.dimensions,
        kappa_at_17_tools=found.now.incompleteness,
        last_tool_count_within_target=found.last_tools_within_target,
    )


@cases("choose_checks")
def test_the_best_set_of_checks_leaves_out_the_best_single_one(case):
    true, raw = case["inputs"]["true_weights"], case["inputs"]["raw_reward_weight_if_evaluated"]
    for row in case["expected"]["relative_loss_by_added_set"]:
        rewards = [weight * (at in [0, *row["added"]]) for at, weight in enumerate(raw)]
        assert solve_effort(true, rewards, 0.5, 1).relative_loss == pytest.approx(row["relative_loss"])

    offers = {at: {"check": {"reward_weight": raw[at]}} for at in (1, 2, 3)}
    given = design(true, [raw[0], 0, 0, 0], each=offers, reward_scale="fixed_total")
    single, pair = assess(given).next_checks, assess(given | {"evaluation_budget": 2}).next_checks
    agree(case, best_single=[*map(int, single.add)], best_set=[*map(int, pair.add)])
    losses = [row["relative_loss"] for row in case["expected"]["relative_loss_by_added_set"]]
    assert [*(each.relative_loss for each in pair.alone), pair.relative_loss] == pytest.approx(losses[1:4] + losses[6:])


@cases("manipulation")
def test_the_threshold_of_manipulation_and_any_trap(case):
    inputs, expected = case["inputs"], case["expected"]
    inflation = {name: inputs[name] for name in ("gamma", "tau")}
    for point in expected["path"]:
        found = assess(design_of(inputs, point["budget"], manipulation=inflation)).manipulation
        assert {name: getattr(found.now, name) for name in point} == pytest.approx(point, rel=case["tolerance"])
        assert found.regime == ("campbell" if point["manipulation"] else "goodhart")
    agree(case, threshold_budget=found.threshold_budget, welfare_at_threshold=found.welfare_at_threshold)
    assert bool(found.trap) == expected["has_trap"]
    if found.trap:
        names = "trough_budget", "trough_welfare", "recovery_budget"
        agree(case, **{name: getattr(found.trap, name) for name in names})


@cases("nonlinear")
@pytest.mark.parametrize("concave", [False, True])
def test_an_unevaluated_complement_gains_effort(case, concave):
    inputs = {name: value for name, value in case["inputs"].items() if name != "welfare"}
    found = solve_effort(
        lambda q: 2 * np.sqrt(q[0] * q[1]) + 8 * q[2], **inputs, reward_scale="as_given", concave=concave
    )
    agree(case, **{name: getattr(found, name) for name in case["expected"]})
    assert found.verdict == ["over", "over", "under"]


@cases("spillover")
def test_spillover_can_remove_the_loss(case):
    inputs = dict(case["inputs"])
    found = solve_effort(spillover=inputs.pop("spillover_matrix"), **inputs, reward_scale="as_given")
    names = "agent_effort", "first_best_effort", "relative_loss"
    agree(case, activity_distortion_index=found.distortion_index, **{name: getattr(found, name) for name in names})


@cases("estimate_gap")
def test_the_gap_from_paired_runs_depends_on_the_scale_of_the_rewards(case):
    inputs = case["inputs"]

    def gap(factor, scale):
        weights = inputs["true_weights"], np.multiply(inputs["reward_weights"], factor)
        efforts = [inputs["effort_evaluated_run"]], [inputs["effort_unevaluated_run"]]
        return infer_gap(*weights, *efforts, inputs["production"], reward_scale=scale).gap.value

    agree(case, alignment_gap=gap(1, "as_given"), alignment_gap_if_reward_weights_doubled=gap(2, "as_given"))
    agree(case, alignment_gap=gap(2, "fixed_total"))


@cases("garp")
def test_cycles_of_revealed_preference(case):
    for name, inputs in case["inputs"].items():
        found = revealed_preference(inputs["prices"], inputs["bundles"])
        for field, expected in case["expected"][name].items():
            tolerance = 0.015 if field == "bronars_power" else case["tolerance"]  # Three Monte Carlo errors.
            assert getattr(found, field) == pytest.approx(expected, abs=tolerance)


@cases("estimate_reward_weights")
def test_a_judges_weights_from_leaky_edits(case, tmp_path):
    edits = zip(case["inputs"]["quality_change_per_edit"], case["inputs"]["score_change_per_edit"], strict=True)
    rows = [f"x,{a},{b},{c},{score}" for (a, b, c), score in [((0, 0, 0), 0), *edits]]
    (table := tmp_path / "scores.csv").write_text("\n".join(["base,quality_a,quality_b,quality_c,score", *rows]))
    agree(case, reward_weights=[each.reward_weight.value for each in estimate(table).reward_weights.dimensions])
