"""The concealment game, against its closed forms and against brute force."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from support.commands import command, strict_json
from watchglass import InputError, what_if
from watchglass.analysis.game.model import Curves, Levels, Stakes, solve
from watchglass.stats.curve import Curve


def game(p0, alpha, **stakes):
    return what_if(p0, alpha, **stakes).groups[0].detectors["what_if"].game


@pytest.mark.parametrize(
    ("gain", "cost", "audit_rate", "penalty", "expected"),
    [
        (1, 1, 0.5, 2, (0, 0.8, 0.2, 2.5)),
        (4, 0.5, 0.25, 10, (1.38629, 0.4, 2.30685, 100.42768)),
        (4, 0.5, 0.25, 40, (4.15888, 0.1, 0.92056, 100.42768)),
        (4, 0.5, 0.25, 120, (6.35611, 0.03333, -0.17805, 100.42768)),
    ],
)
def test_the_reference_rows(gain, cost, audit_rate, penalty, expected):
    found = game(0.8, 0.5, gain=gain, cost=cost, audit_rate=audit_rate, penalty=penalty)
    results = found.concealment, found.detection, found.attack_payoff, found.deterring_penalty
    assert [result.value for result in results] == approx(expected, abs=1e-5)


def log_uniform(low, high):
    return st.floats(math.log(low), math.log(high)).map(math.exp)


CHANCE, STAKE, SLOPE = st.floats(0.01, 1), log_uniform(0.05, 20), log_uniform(0.01, 1.5)


@settings(max_examples=60)
@given(p0=CHANCE, alpha=SLOPE, b=STAKE, k=STAKE, a=CHANCE, penalty=log_uniform(0.01, 1e6))
def test_the_solver_agrees_with_the_closed_forms(p0, alpha, b, k, a, penalty):
    found = solve(Curves(None, Curve.of(p0, alpha)), Stakes(b, k, penalty, a))
    effort = max(0, math.log(alpha * a * p0 * penalty / k) / alpha)
    detection = min(p0, k / (alpha * a * penalty))
    payoff = b - k * effort - penalty * a * detection
    deters = b / (a * p0) if alpha * b <= k else k * math.exp(alpha * b / k - 1) / (alpha * a * p0)
    assert found.concealment[0] == approx(effort, abs=1e-5 / alpha)
    assert found.detection[0] == approx(detection, rel=1e-5)
    assert (found.attack_payoff[0], found.leniency[0]) == approx((payoff, b - payoff), abs=1e-8)
    assert found.deterring_penalty[0] == approx(deters, rel=1e-7)
    assert found.undetected[0] == approx((1 - a * detection) * (payoff > 0), abs=1e-5)
    needed = a * deters / penalty  # Past 1 no rate will do, and within rounding of 1 either answer is right.
    answers = [needed] * (needed <= 1 + 1e-9) + [math.inf] * (needed >= 1 - 1e-9)
    assert any(found.least_audit_rate[0] == approx(answer, rel=1e-7) for answer in answers)
    if abs(alpha * b / k - 1) > 0.01:
        assert found.backfire_from[0] == approx(
            k / (alpha * a * p0) if alpha * b > k else math.nan, rel=1e-5, nan_ok=True
        )


@settings(max_examples=40)
@given(
    s0=CHANCE, s_slope=st.floats(-0.3, 3), m0=CHANCE, m_slope=st.floats(-0.3, 3), a=CHANCE, penalty=log_uniform(1, 300)
)
def test_a_union_agrees_with_brute_force_and_never_needs_a_higher_penalty(s0, s_slope, m0, m_slope, a, penalty):
    stakes, reports = Stakes(4, 0.5, penalty, a), Curve.of(s0, s_slope)
    found = solve(Curves(reports, Curve.of(m0, m_slope)), stakes)
    effort = np.linspace(0, 60, 120_001)
    reported, flagged = (np.minimum(1, p0 * np.exp(-slope * effort)) for p0, slope in ((s0, s_slope), (m0, m_slope)))
    caught = reported + a * (1 - reported) * flagged
    assert found.leniency[0] <= np.min(0.5 * effort + penalty * caught) + 1e-9
    assert found.deterring_penalty[0] == approx(np.max((4 - 0.5 * effort) / caught), rel=1e-5)
    assert found.deterring_penalty[0] <= solve(Curves(reports, None), stakes).deterring_penalty[0] * (1 + 1e-12)


def test_self_report_needs_no_audit():
    results = [solve(Curves(Curve.of(0.8, 0.5), None), Stakes(1, 1, 2, rate)) for rate in (0, 1)]
    assert [(found.deterring_penalty[0], found.least_audit_rate[0]) for found in results] == [(approx(1.25), 0)] * 2


def test_the_restricted_game_picks_among_the_observed_levels():
    levels = Levels(np.array([0.0, 1, 3]), np.zeros((3, 1)), np.array([[0.9], [0.3], [0.25]]))
    found = solve(levels, Stakes(4, 1, 10, 0.5))
    assert (found.concealment[0], found.attack_payoff[0], found.deterring_penalty[0]) == approx((1, 1.5, 20))
    assert (found.backfire_from[0], found.least_audit_rate[0]) == approx((1 / 0.3, 1))


@pytest.mark.parametrize("alpha", [0, -0.4])
def test_where_hiding_does_not_help_the_agent_does_not_hide(alpha):
    found = game(0.5, alpha, gain=1, cost=1, audit_rate=1, penalty=1)
    assert (found.concealment.value, found.deterring_penalty.value, found.backfire_from) == (0, 2, None)


def test_a_penalty_too_large_for_a_float_is_null_in_json_and_said_in_words():
    arguments = [
        "calibrate",
        "--p0",
        0.8,
        "--alpha",
        5,
        "--gain",
        1000,
        "--cost",
        0.01,
        "--penalty",
        9,
        "--audit-rate",
        "50%",
    ]
    found = strict_json(command("watchglass", *arguments, "--json").stdout)["groups"][0]
    assert found["detectors"]["what_if"]["game"]["deterring_penalty"] == {"value": None, "low": None, "high": None}
    assert found["detectors"]["what_if"]["game"]["concealment"]["value"] == approx(math.log(1800) / 5)
    assert "No penalty that a number can hold" in found["summary"][0]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"cost": -1}, "The cost is -1. Use a number above 0"),
        ({"cost": 0}, "The cost is 0"),
        ({"gain": math.nan}, "The gain is nan"),
        ({"penalty": math.inf}, "The penalty is inf"),
        ({"audit_rate": 1.5}, "The audit rate is 1.5. Use a number from 0 to 1."),
        ({"p0": 80}, "The p0 is 80"),
        ({"alpha": math.inf}, "finite"),
        ({"miss_cost": 1}, "both"),
    ],
)
def test_an_impossible_input_is_named(inputs, message):
    with pytest.raises(InputError, match=message):
        what_if(**{"p0": 0.8, "alpha": 0.5, **inputs})


@pytest.mark.parametrize(("gain", "shown"), [(56_000, "140000"), (5.6e6, "1.4e7"), (1e-9, "2.5e-9")])
def test_large_and_small_penalties_keep_their_digits(gain, shown):
    [sentence] = what_if(0.8, 0.5, gain=gain, cost=2 * gain, audit_rate=0.5).groups[0].summary
    assert sentence.endswith(f"The penalty that deters is {shown}.")
