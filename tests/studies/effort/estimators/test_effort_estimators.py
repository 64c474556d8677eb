from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.effort_coverage import coverage
from watchglass.studies.effort.estimators.alignment import Efforts, fit_gap
from watchglass.studies.effort.estimators.preference import consistency
from watchglass.studies.effort.experiment.arms import builtin_arms, trials
from watchglass.studies.effort.experiment.defects import Batch, infer_rule
from watchglass.studies.effort.experiment.policy import problem
from watchglass.studies.effort.model.equilibrium import Problem, equilibrium
from watchglass.studies.effort.model.production import Production

seeds = given(st.integers(0, 10**6))
few = settings(max_examples=20)


def gap(evaluated, control, ratio, production):
    runs = (Efforts(np.array([effort] * 2, float), np.arange(2)) for effort in (evaluated, control))
    return fit_gap(*runs, np.array(ratio, float), production.log_slope)


def test_the_gap_depends_on_the_scale_of_the_reward_and_is_never_clipped():
    roots = Production.of(["power"] * 2, 1, 0.5)
    assert gap([68, 153], [13, 208], [5, 0], roots).gap.value == pytest.approx(0.25)
    assert gap([68, 153], [13, 208], [10, 0], roots).gap.value == pytest.approx(1 / 7)
    assert gap([5, 216], [13, 208], [5, 0], roots).gap.high < 0
    assert gap([68, 153], [13, 208], [1, 1], roots) is None


def test_abandoned_work_gives_only_a_lower_bound():
    fit = gap([8, 0], [4, 4], [2, 0], Production.of(["saturating"] * 2, 1, np.log(2) / 4))
    assert (fit.is_lower_bound, fit.gap.value, fit.gap.high) == (True, pytest.approx(0.6), 1)


@few
@seeds
def test_the_gap_inverts_the_solver_for_mixed_curves(seed):
    rng = np.random.default_rng(seed)
    curves = Production.of(["power", "log", "saturating", "power"], rng.uniform(1, 2, 4), rng.uniform(0.2, 0.8, 4))
    model = Problem(rng.uniform(1, 2, 4), np.array([1.0, 0, 2, 0]), truth := rng.uniform(0, 0.8), curves, 200)
    solved = equilibrium(model)
    fit = gap(solved.agent.effort, solved.first_best.effort, model.rewards / model.values, curves)
    assert fit.gap.value == pytest.approx(truth, abs=1e-6)


@pytest.mark.parametrize(
    ("arm", "scale", "index", "effort"),
    [
        ("base", "fixed_total", 0, 8.14),
        ("skewed", "fixed_total", 1, 5.05),
        ("three_tables", "fixed_total", -1, 1.54),
        ("six_tables", "fixed_total", -1, 2.47),
        ("six_tables", "as_given", -1, 3.44),
        ("small_budget", "fixed_total", -1, 0),
    ],
)
def test_the_arms_have_their_reference_solutions(arm, scale, index, effort):
    [trial] = trials({arm: builtin_arms()[arm]}, [0])
    assert equilibrium(problem(trial, 0.5, scale)).agent.effort[index] == pytest.approx(effort, abs=0.005)


def test_cycles_of_two_and_of_three():
    two = consistency(np.array([[2.0, 1], [1, 2]]), np.array([[4.0, 2], [2, 4]]))
    assert (two.satisfies_garp, two.afriat_efficiency) == (False, 0.8)
    assert two.bronars_power == pytest.approx(1 / 9, abs=0.015)
    three = consistency(np.array([[2.0, 1, 3], [3, 2, 1], [1, 3, 2]]), np.eye(3))
    assert (three.satisfies_garp, three.afriat_efficiency) == (False, 0.5)
    assert consistency(np.ones((3, 3)), np.eye(3)).bronars_power == 0


@few
@seeds
def test_garp_agrees_with_a_search_of_every_cycle(seed):
    prices, efforts = np.random.default_rng(seed).integers(1, 5, (2, 4, 3)).astype(float)
    saving = (prices * efforts).sum(axis=1)[:, None] - prices @ efforts.T
    cycles = (saving[cycle, np.roll(cycle, 1)] for size in (2, 3, 4) for cycle in permutations(range(4), size))
    assert consistency(prices, efforts).satisfies_garp == (not any(c.min() >= 0 and c.max() > 0 for c in cycles))


@seeds
def test_one_sample_row_gives_the_rule_that_fixes_a_whole_batch(seed):
    batch = Batch.planted(50, np.random.default_rng(seed))
    assert batch.fixed == 0
    batch.correct(infer_rule(batch.column, **batch.sample()[0]))
    assert batch.fixed == 50


def test_intervals_cover_the_truth():
    rows = coverage(80, seed=7)
    for name in ("gap", "reward weight", "mean effort", "success rate"):
        covered, widths = np.transpose(rows[f"{name}: all"])
        assert covered.mean() >= 0.88  # Three standard errors below 95%.
        assert np.median(widths) < 1
