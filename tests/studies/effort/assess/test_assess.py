"""What an assessment finds, against working it out the long way."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.effort_solver import random_problem
from support.designs import design
from watchglass import assess, solve_effort
from watchglass.show import document_of


def words(result):
    return " ".join(map(str, document_of(result)))


def test_the_ranking_is_by_shortfall_and_the_list_keeps_the_files_order():
    result = assess(design([1, 1, 2], [3, 0, 1], budget=78))
    assert [(each.name, each.rank) for each in result.dimensions] == [("0", 3), ("1", 2), ("2", 1)]
    assert [each.shortfall for each in result.ranked[:2]] == pytest.approx([4.030, 1.873], abs=1e-3)


def test_a_close_verdict_is_uncertain_unless_the_inputs_are_exact():
    close = design([1, 1, 1], [1.1, 1.9, 0])
    result = assess(close)
    assert [each.robust for each in result.dimensions] == [False, True, True]
    assert "Uncertain: 0." in words(result)
    assert result == assess(close) != assess(close, seed=1)

    exact = assess(close | {"uncertainty": 0})
    assert [each.agreement for each in exact.dimensions] == [1, 1, 1]
    assert exact.relative_loss_range == pytest.approx((exact.relative_loss,) * 2)


@pytest.mark.parametrize(
    "doubt",
    [
        {"each": {0: {"reward_weight_range": [1, 2.5]}}},
        {"each": {0: {"true_weight_range": [0.9, 2]}}},
        {"alignment_gap_range": [0, 0.6]},
        {"uncertainty": 2 ** (1 / 2) - 1},
    ],
)
def test_a_range_is_a_95_percent_interval(doubt):
    """The verdict changes just at the end of each range. Four weights that err by √2 each err by 2 together."""
    result = assess(design([1, 1], [2, 1], **{"uncertainty": 0} | doubt))
    assert result.dimensions[0].agreement == pytest.approx(0.975, abs=0.008)


def test_the_draws_do_not_depend_on_the_unit_of_effort():
    hours, minutes = (assess(design([1, 2, 1], [2, 1, 0], budget=budget)) for budget in (1, 60))
    assert minutes.relative_loss_range == pytest.approx(hours.relative_loss_range)


def offered(count, seed, share):
    """A design with one check in place and `count` on offer, and the loss after adding any of them."""
    true, _, gap, budget, curves = random_problem(count + 1, seed)
    raw, costs = np.random.default_rng(seed + 100).uniform(0.1, 2, (2, count + 1))
    offers = {at: {"check": {"reward_weight": raw[at], "cost": costs[at]}} for at in range(1, count + 1)}
    more = {"each": offers, "reward_scale": "fixed_total", "evaluation_budget": share * costs.sum()}

    def loss(added):
        return solve_effort(true, raw * np.isin(range(count + 1), [0, *added]), gap, budget, curves).relative_loss

    return design(true, [raw[0], *[0] * count], gap, budget, curves, **more), costs, loss


@pytest.mark.parametrize("seed", range(3))
def test_the_next_checks_are_the_best_that_fit(seed):
    given, costs, loss = offered(6, seed, 0.4)
    sets = [[*added] for size in range(7) for added in combinations(range(1, 7), size)]
    best = min((added for added in sets if costs[added].sum() <= given["evaluation_budget"]), key=loss)
    found = assess(given).next_checks
    assert ([*map(int, found.add)], found.method) == (best, "exact")
    assert (found.relative_loss, found.cost) == pytest.approx((loss(best), costs[best].sum()))


def test_among_many_checks_the_search_says_it_is_heuristic_and_no_one_change_does_better():
    given, costs, loss = offered(20, 0, 0.5)
    result = assess(given)
    found, chosen = result.next_checks, {*map(int, result.next_checks.add)}
    assert "heuristic" in words(result)
    assert found.cost <= given["evaluation_budget"]
    assert found.relative_loss == pytest.approx(loss(chosen))
    nearby = ((chosen - {out}) | {new} - {0} for out in [0, *chosen] for new in range(21))
    fitting = (each for each in nearby if costs[[*each]].sum() <= given["evaluation_budget"])
    assert min(map(loss, fitting)) >= found.relative_loss - 1e-9


def test_a_check_that_would_do_harm_is_not_recommended():
    result = assess(design([1, 1], [1, 0], each={1: {"check": {"reward_weight": 50}}}))
    assert result.next_checks.add == []
    assert "raises it" in words(result)


def test_rewards_in_proportion_to_true_weights_leave_no_loss():
    result = assess(design([1, 3], [7, 1]))
    assert (result.reweighting.reward_weights, result.reweighting.relative_loss) == ({"0": 2, "1": 6}, 0)
    assert "(2 for 0 and 6 for 1) would leave 0%" in words(result)


def test_no_loss_without_evaluation_is_not_offered_as_advice():
    result = assess(design([1, 3], [0, 0]))
    assert (result.relative_loss, result.incompleteness) == (0, 1)
    assert "no reason to go without evaluation" in words(result)
    assert "cannot show what a first check would gain" in words(result)


def test_measured_weights_may_be_negative_or_mere_noise():
    ranges = {1: {"reward_weight_range": [-3, -1]}, 2: {"reward_weight_range": [-0.1, 0.1]}}
    result = assess(design([1, 1, 1], [2, -2, 0.01], each=ranges))
    assert [each.evaluated for each in result.dimensions] == [True, True, False]
    assert (result.dimensions[1].agent_effort, result.dimensions[1].verdict) == (0, "under")


def test_spillover_and_prices_in_a_design_are_those_of_the_solver():
    result = assess(design([1, 2, 3], [4, 0, 0], each={1: {"spillover": {"0": 0.5}, "price": 2}}))
    matrix = [[1, 0.5, 0], [0, 1, 0], [0, 0, 1]]
    expected = solve_effort([1, 2, 3], [4, 0, 0], 0.5, 1, reward_scale="as_given", prices=[1, 2, 1], spillover=matrix)
    assert [each.agent_effort for each in result.dimensions] == pytest.approx(expected.agent_effort)


@settings(max_examples=25)
@given(*[st.integers(0, most) for most in (10, 30, 30, 30, 8)])
def test_the_last_count_of_tools_within_the_target_is_that_of_a_scan(share, dimensions, checks, per_tool, target):
    def within(tools):
        twentieths = 20 * (dimensions + tools) + share * tools * (tools - 1)
        return 20 * (10 * checks + per_tool * tools) >= (10 - target) * twentieths

    projection = {"interaction_share": share / 10, "checks_per_tool": per_tool / 10}
    projection |= {"base_dimensions": dimensions, "base_checks": checks, "incompleteness_target": target / 10}
    last = max(filter(within, range(1, 401)), default=0)
    found = assess(design([1, 1], [1, 0], projection=projection)).projection
    assert found.last_tools_within_target == (None if last == 400 else last)


def payoffs(budget, gamma, tau):
    """The agent's payoff by its manipulation, in closed form: true weights 0.2 and 0.8, and a gap of 0.05."""
    spent = np.linspace(0, budget, 200_001)
    return spent, np.hypot(0.05 * (1 - gamma * np.expm1(-spent / tau)) + 0.19, 0.76) * np.sqrt(budget - spent)


@pytest.mark.parametrize(("gamma", "jumps"), [(2, False), (300, True)])
def test_manipulation_starts_at_the_threshold_even_with_a_jump(gamma, jumps):
    given = design([0.2, 0.8], [1, 0], 0.05, 300, manipulation={"gamma": gamma, "tau": 20})
    found = assess(given).manipulation
    spent, payoff = payoffs(300, gamma, 20)
    assert found.now.manipulation == pytest.approx(spent[payoff.argmax()], abs=0.01)
    below, above = (payoffs(found.threshold_budget * factor, gamma, 20)[1].argmax() for factor in (0.999, 1.001))
    assert below == 0 < above
    assert (above > 20_000) == jumps


def test_with_nothing_to_inflate_there_is_no_threshold():
    found = assess(design([1, 1], [1, 0], gap=0, manipulation={"gamma": 5, "tau": 1})).manipulation
    assert (found.threshold_budget, found.regime, found.trap) == (None, "goodhart", None)
