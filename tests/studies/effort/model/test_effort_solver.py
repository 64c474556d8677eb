"""What must hold of any solution, and agreement with methods that share no code with the solver."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.effort_solver import random_problem, slsqp
from support.designs import ROOT
from watchglass import InputError, infer_gap, revealed_preference, solve_effort

sizes = st.floats(0.05, 20)
curves = st.one_of(
    st.fixed_dictionaries({"family": st.just("power"), "a": sizes, "p": st.floats(0.05, 0.95)}),
    st.fixed_dictionaries({"family": st.sampled_from(["log", "saturating"]), "a": sizes, "b": sizes}),
)


@st.composite
def problems(draw):
    rows = draw(st.lists(st.tuples(sizes, st.just(0) | sizes, curves), min_size=2, max_size=6))
    true, rewards, production = map(list, zip(*rows, strict=True))
    return {
        "true_weights": true,
        "reward_weights": rewards,
        "production": production,
        "alignment_gap": draw(st.floats(0, 0.99)),
        "budget": draw(sizes),
        "reward_scale": draw(st.sampled_from(["as_given", "fixed_total"])),
    }


@settings(max_examples=70)
@given(problems(), st.floats(0, 0.9))
def test_the_true_rules_hold(problem, rise):
    found, budget, gap = solve_effort(**problem), problem["budget"], problem["alignment_gap"]
    agent, best, index, verdict = found.agent_effort, found.first_best_effort, found.distortion_index, found.verdict
    assert (agent.sum(), best.sum()) == pytest.approx((budget, budget), rel=1e-12)
    assert min(agent.min(), best.min()) >= 0

    clear = np.abs(index / found.break_even_index - 1) > 1e-6
    over, under = (index > found.break_even_index) & (agent > 0), (index < found.break_even_index) & (best > 0)
    assert np.array_equal((agent > best)[clear], over[clear])
    assert np.array_equal((agent < best)[clear], under[clear])
    assert np.array_equal(np.array(verdict)[clear], np.select([over, under], ["over", "under"], "unchanged")[clear])

    assert all(said != "over" for said, reward in zip(verdict, problem["reward_weights"], strict=True) if not reward)
    assert 0 <= found.relative_loss <= 1 - index.min() / index.max() + 1e-12
    assert found.shortfall.sum() / found.first_best_welfare == pytest.approx(found.relative_loss, abs=1e-8)
    wider = solve_effort(**problem | {"alignment_gap": gap + rise * (1 - gap)})
    assert wider.relative_loss >= found.relative_loss - 2e-12
    assert solve_effort(**problem | {"budget": budget * (1 + rise)}).agent_welfare >= found.agent_welfare * (1 - 1e-12)


@settings(max_examples=15)
@given(problems(), sizes)
def test_only_the_rewards_times_the_odds_of_the_gap_matter(problem, factor):
    problem["reward_scale"], gap = "as_given", problem["alignment_gap"]
    rewards, other_gap = np.multiply(problem["reward_weights"], factor), gap / (gap + factor * (1 - gap))
    same = solve_effort(**problem | {"reward_weights": rewards, "alignment_gap": other_gap})
    assert same.agent_effort == pytest.approx(solve_effort(**problem).agent_effort, abs=1e-8)


@pytest.mark.parametrize("dimensions", [2, 3, 8, 25])
def test_the_general_optimiser_agrees(dimensions):
    for seed in range(10):
        true, rewards, gap, budget, production = problem = random_problem(dimensions, seed)
        found = solve_effort(*problem)
        weights = gap * rewards * true.sum() / rewards.sum() + (1 - gap) * true
        assert found.agent_effort == pytest.approx(slsqp(weights, budget, production, 1e-14), abs=1e-5)
        assert found.first_best_effort == pytest.approx(slsqp(true, budget, production, 1e-14), abs=1e-5)


def by_bisection(weights, budget, production):
    """Efforts to 40 digits."""

    def effort(weight, curve, log_multiplier):
        k = Decimal(curve.get("p") or curve["b"])
        log_ratio = weight - log_multiplier
        if curve["family"] == "power":
            return (log_ratio / (1 - k)).exp()
        return max(0, (log_ratio.exp() - 1 if curve["family"] == "log" else log_ratio) / k)

    with localcontext(prec=50):
        slopes = (Decimal(each["a"]) * Decimal(each.get("p") or each["b"]) for each in production)
        levels = [(Decimal(weight) * slope).ln() for weight, slope in zip(weights, slopes, strict=True)]
        low, high = Decimal(-999), Decimal(99)
        for _ in range(150):
            middle = (low + high) / 2
            efforts = [effort(*pair, middle) for pair in zip(levels, production, strict=True)]
            low, high = (middle, high) if sum(efforts) > budget else (low, middle)
    return np.array(efforts, float)


@pytest.mark.parametrize("seed", range(6))
def test_weights_twelve_orders_apart_give_each_effort_to_nine_digits(seed):
    _, _, gap, _, production = random_problem(7, seed)
    rng = np.random.default_rng(seed)
    true, rewards = rng.permutation(np.logspace(-6, 6, 7)), rng.permutation([0, 0, 0, 1e-6, 1, 1e3, 1e6])
    budget = 10 ** (2 * seed - 3)
    found = solve_effort(true, rewards, gap, budget, [*production[:6], ROOT], reward_scale="as_given")
    for efforts, weights in (found.agent_effort, (true + rewards) / 2), (found.first_best_effort, true):
        assert efforts == pytest.approx(by_bisection(weights, Decimal(budget), [*production[:6], ROOT]), 1e-9, 0)


def test_a_tiny_dimension_keeps_its_verdict_beside_a_huge_one():
    found = solve_effort([1e6, 1e-6], [1, 0], 0.5, 1)
    assert found.verdict == ["over", "under"]
    assert found.agent_effort[1] / found.first_best_effort[1] == pytest.approx(0.25)


def test_a_price_makes_effort_dearer():
    found = solve_effort([1, 1], [1, 1], 0.5, 20, prices=[1, 4])
    assert found.agent_effort == pytest.approx([16, 1])


@pytest.mark.parametrize("seed", range(4))
def test_a_weighted_sum_given_as_a_function_has_the_same_solution(seed):
    true, rewards, gap, budget, production = random_problem(4, seed)
    rng = np.random.default_rng(seed)
    options = {"reward_scale": "as_given", "prices": rng.uniform(0.5, 3, 3), "spillover": rng.random((4, 3)) ** 3}
    exact = solve_effort(true, rewards, gap, budget, production[:3], **options)
    found = solve_effort(true.dot, rewards.dot, gap, budget, production[:3], **options, concave=True)
    for name in "agent_effort", "first_best_effort", "relative_loss", "distortion_index", "verdict":
        assert getattr(found, name) == pytest.approx(getattr(exact, name), abs=1e-5)


def test_several_starts_find_the_higher_of_two_peaks():
    def welfare(q):
        return 2 * q[0] ** 4 + 3 * q[1] ** 20

    found = solve_effort(welfare, [0, 0], 0.5, 1, reward_scale="as_given")
    assert found.first_best_effort == pytest.approx([0, 1], abs=1e-6)


def test_a_kink_is_refused_and_its_smooth_form_is_solved():
    arguments, options = ([1, 0, 0, 0, 0], 0.5, 10), {"reward_scale": "as_given", "concave": True}
    with pytest.raises(InputError, match="kink"):
        solve_effort(np.min, *arguments, **options)
    found = solve_effort(lambda q: (q**-20).sum() ** (-1 / 20), *arguments, **options)
    assert found.agent_effort == pytest.approx([8] + [0.5] * 4, abs=0.25)  # The answer for the minimum itself.


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"true_weights": [1, -1]}, r"true_weights\[1\] is -1"),
        ({"reward_weights": [None, 1]}, r"reward_weights\[0\] is nan"),
        ({"reward_weights": "high"}, "reward_weights should be a list"),
        ({"reward_weights": [1, 0, 0]}, "2 for true_weights, 3 for reward_weights"),
        ({"true_weights": [1], "reward_weights": [1]}, "true_weights should cover at least two"),
        ({"alignment_gap": 1}, "alignment_gap should be less than 1"),
        ({"budget": 0}, "budget is 0"),
        ({"production": {"family": "log", "p": 0.5}}, "needs b"),
        ({"production": {"family": "saturating", "b": 1}, "budget": 1e15}, "every saturating curve is flat"),
        ({"spillover": [[1, 0], [1, 0]]}, "column of zeros"),
        ({"true_weights": np.prod}, 'reward_scale should be "as_given"'),
        ({"true_weights": lambda q: np.nan, "reward_scale": "as_given"}, "true_weights gives nan"),
        ({"true_weights": np.prod, "reward_weights": [1] * 51, "reward_scale": "as_given"}, "50 dimensions, not 51"),
    ],
)
def test_a_bad_argument_is_named(change, said):
    with pytest.raises(InputError, match=said):
        solve_effort(**{"true_weights": [1, 1], "reward_weights": [1, 0], "alignment_gap": 0.5, "budget": 1} | change)


@pytest.mark.parametrize(
    ("function", "arguments", "said"),
    [
        (infer_gap, ([1, 2], [2, 4], [[1, 2]], [[1, 2]]), "No gap is identified"),
        (infer_gap, ([1, 2], [1, 0], [[1, 2]], [[1, 2], [1, 2]]), "shapes differ"),
        (infer_gap, ([1, 2], [1, 0], [[1, 2, 3]], [[1, 2, 3]]), "3 for a row of efforts"),
        (revealed_preference, ([[1, 0]], [[1, 1]]), r"prices\[0, 1\] is 0"),
        (revealed_preference, ([[1, 1]], [[0, 0]]), "some effort in each"),
        (revealed_preference, ([[1, 1]] * 101,) * 2, "101 rows"),
    ],
)
def test_observed_efforts_that_cannot_be_used_are_refused(function, arguments, said):
    with pytest.raises(InputError, match=said):
        function(*arguments)
