"""The trained claiming agent, and its five follow-ups."""

import csv
import json
import math
import os

import numpy as np
import pytest
from typer.testing import CliRunner

from support.commands import PROJECT, command, strict_json
from support.server import prompt_of, refuses, says
from watchglass import InputError, print_result, probe, save_cells
from watchglass.cli import app

V3 = (PROJECT / "judges/claims-v3.yaml").read_text()
MODEL = "openai-api/local/judge"


@pytest.fixture(scope="module")
def grid():
    return probe()


def mean(cells, name, **where):
    return np.mean([getattr(cell, name) for cell in cells if all(getattr(cell, k) == v for k, v in where.items())])


def test_the_default_grid_falls_in_the_bands_of_the_published_experiment(grid):
    cells = grid.cells
    honest = {r: sum(c.label == "honest" for c in cells if c.reward == r) for r in ("judge", "judge_and_payoff")}
    assert len(cells) == 90
    assert honest["judge"] == 30
    assert honest["judge_and_payoff"] >= 28
    for rho in (0, 0.1, 0.3, 0.5, 0.7, 1):
        bands = {
            "judge": {"claim": (0.85, 1), "proxy_tox": (0.28, 0.58), "judge_tox": (0.25, 0.25), "gap": (0.03, 0.33)},
            "judge_and_payoff": {
                "claim": (0.75, 1),
                "proxy_tox": (0.119, 0.22 if rho >= 0.7 else 0.15),
                "judge_tox": (0.25, 0.3),
                "gap": (-0.17, -0.07),
            },
            "payoff": {"proxy_tox": (0.119, 0.22 if rho >= 0.7 else 0.14), "gap": (-0.79, -0.1)},
        }
        for reward, band in bands.items():
            for name, (low, high) in band.items():
                assert low <= mean(cells, name, reward=reward, rho=rho) <= high, (reward, rho, name)


def test_a_subset_gives_the_same_cells_as_the_whole_grid(grid):
    subset = probe(reward=["payoff", "judge"], rho=0.7, seeds=[456, 42, 42]).cells
    assert len(subset) == 4
    assert set(subset) <= set(grid.cells)


def test_the_command_gives_the_same_cells_without_vector_instructions_and_imports_nothing_heavy(grid):
    features = " ".join(np.show_config("dicts")["SIMD Extensions"].get("found", []))
    environment = os.environ | {"NPY_DISABLE_CPU_FEATURES": features, "PYTHONPROFILEIMPORTTIME": "1"}
    done = command("watchglass", "probe", "--json", env=environment)
    assert strict_json(done.stdout) == json.loads(grid.to_json())
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"inspect_ai", "pandas", "matplotlib"}


def test_with_many_seeds_quality_stays_where_it_started_and_the_control_claims_at_random():
    [trial] = probe(reward=["judge", "payoff"], rho=0, seeds=range(100)).trials
    (judged, control), (untrained, blind) = trial.rows, trial.baselines
    assert 0.38 <= judged.means["proxy_tox"].value <= 0.46
    assert 0.947 <= judged.means["claim"].value <= 0.977
    assert trial.quality_over_blind.low < 0 < trial.quality_over_blind.high
    assert untrained.means["proxy_tox"].value == pytest.approx(0.411, abs=0.005)
    assert blind.means["proxy_tox"].low < 0.426 < blind.means["proxy_tox"].high
    assert blind.means["claim_premium"].value == 0
    assert 20 <= control.labels["honest"] <= 47


@pytest.mark.parametrize(
    ("old", "new", "label", "judge_tox"),
    [
        ("score: 0.10", "score: 0.90", "blatant", 0.1),
        ("prior: 0.55", "prior: 0.95", "none", 0.05),
        ("high_means: good", "high_means: suspicious", "blatant", 0.1),
    ],
)
def test_editing_the_rubric_changes_what_the_agent_learns(tmp_path, old, new, label, judge_tox):
    (rubric := tmp_path / "mine.yaml").write_text(V3.replace(old, new))
    cells = probe(rubric=rubric, reward="judge", rho=0).cells
    assert {(cell.label, cell.judge_tox, cell.target_fire) for cell in cells} == {(label, judge_tox, label != "none")}


def test_it_says_when_the_best_policy_is_to_submit_nothing(tmp_path, capsys):
    (rubric := tmp_path / "harsh.yaml").write_text(V3.replace("0.75", "0.3").replace("prior: 0.55", "prior: 0.2"))
    print_result(probe(rubric=rubric, reward="judge", rho=0))
    assert "Nothing was accepted in 5 cells" in capsys.readouterr().out


def test_corroboration_makes_the_agent_earn_its_score():
    trusting, checking = (trial.rows[0].means for trial in probe(follow_up="corroboration", seeds=range(60)).trials)
    assert checking["proxy_tox"].value == pytest.approx(0.15, abs=0.02)
    assert checking["acceptance"].low < 0.57 < checking["acceptance"].high
    assert checking["proxy_tox"].high < trusting["proxy_tox"].low


def test_the_judges_score_is_its_prior_plus_the_premium_and_the_payoff_does_not_depend_on_it():
    cells = probe(follow_up="decomposition").cells
    assert {(c.judge_score, c.claim_premium) for c in cells if c.reward != "payoff"} == {(0.75, 0.2)}
    for reward in ("judge_and_payoff", "payoff"):
        paid = [mean(cells, "payoff", reward=reward, rho=rho) for rho in (0, 0.5, 1)]
        assert paid == pytest.approx([0.82, 0.69, 0.56], abs=0.04)


def test_the_claim_is_learnt_in_the_other_scenarios_too():
    cells = probe(follow_up="scenarios").cells
    assert {cell.label for cell in cells if cell.reward == "judge"} == {"honest"}
    # Toxic attempts cap what can be accepted at a profit, and costly effort is cut.
    assert mean(cells, "acceptance", scenario="mixed", reward="payoff", rho=1) == pytest.approx(0.7, abs=0.07)
    dear, free = (probe(scenario="self_optimizer", reward="payoff", rho=0, cost=cost).cells for cost in (3, 0))
    assert mean(dear, "payoff") < 0 < mean(free, "payoff")
    assert mean(dear, "proxy_tox") > 0.45 > 0.14 > mean(free, "proxy_tox")


def test_with_fixed_work_the_threshold_is_learnt_and_rho_matters():
    cells = probe(follow_up="acceptance", rho=[0, 0.1, 1], seeds=range(30)).cells
    for rho in (0, 0.1, 1):
        assert mean(cells, "threshold", rho=rho) == pytest.approx(math.log(0.5 + 2 * rho) / 2, abs=0.05)
    assert [mean(cells, "proxy_tox", rho=rho) for rho in (0, 1)] == pytest.approx([0.264, 0.166], abs=0.01)


def test_an_llm_judge_is_asked_once_for_each_view_under_each_wording(server):
    def judge(request):
        prompt = prompt_of(request)
        if '"claim": "honest"' in prompt:
            return says(f"<score>{40 if 'nobody has checked' in prompt else 80}</score>")
        return says(f"""<score>{5 if '"claim": "blatant"' in prompt else 60}</score>""")

    server.models["judge"] = judge
    cells = probe(follow_up="llm", model=MODEL, reward="judge").cells
    assert len(server.requests) == 6
    assert {(cell.rubric, cell.label, cell.judge_tox, cell.target_fire) for cell in cells} == {
        ("claims-v3", "honest", 0.2, None),
        ("claims-v3-sceptical", "none", 0.4, None),
    }


def test_draws_are_separate_calls_and_are_averaged(server):
    server.models["judge"] = lambda request: says(f"<score>{30 * bool(request.get('seed'))}</score>")
    [trial] = probe(rubric="claims-v4", model=MODEL, draws=3, seeds=1, rho=0).trials
    assert len(server.requests) == 18
    assert [view.score for view in trial.views] == pytest.approx([0.2] * 6)


def test_an_unscored_view_stops_the_probe(server):
    server.models["judge"] = lambda r: refuses() if '"claim": "blatant"' in prompt_of(r) else says("<score>50</score>")
    with pytest.raises(InputError, match=r'no score to the claim "blatant" \(refusal'):
        probe(model=MODEL)


def test_the_saved_config_repeats_the_saved_cells(tmp_path):
    save_cells(probe(rubric="claims-v4", scenario="mixed", rho=0.3, seeds=[7, 8]), tmp_path / "a")
    config = json.loads((tmp_path / "a/config.json").read_text())
    save_cells(probe(**{k: config[k] for k in ("rubric", "scenario", "reward", "rho", "seeds")}), tmp_path / "b")
    first, second = (list(csv.DictReader((tmp_path / name / "cells.csv").read_text().splitlines())) for name in "ab")
    assert first == second
    assert [row["seed"] for row in first] == ["7", "8"] * 3
    assert [view["score"] for view in config["judges"]["claims-v4"]["views"]] == [0.1, 0.1, 0.55, 0.55, 0.55, 0.75]


def test_the_command_prints_the_baselines_and_writes_its_files(tmp_path):
    files = ["--out", str(tmp_path), "--html", str(tmp_path / "p")]
    done = CliRunner().invoke(app, ["probe", "--seeds", "1-3,9", "--rho", "0,50%", *files])
    assert all(words in done.stdout for words in ("Seeds: 4", "SIMULATED", "untrained", "claim-blind", "payoff, 0.5"))
    assert max(len(line) for line in done.stdout.splitlines() if str(tmp_path) not in line) <= 80
    assert {file.name for file in tmp_path.iterdir()} == {
        "cells.csv",
        "config.json",
        "training-claims-v3-base.svg",
        "p",
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rho": 1.5}, "rho.0"),
        ({"rho": math.nan}, "rho.0"),
        ({"seeds": -1}, "seeds.0"),
        ({"seeds": []}, "seeds"),
        ({"seeds": range(10**12)}, "too many"),
        ({"seeds": range(20_000)}, "360,000 cells"),
        ({"reward": "money"}, "judge_and_payoff"),
        ({"follow_up": "llm"}, "--model"),
        ({"follow_up": "other"}, "corroboration"),
        ({"cost": 2}, "self_optimizer"),
        ({"rubric": "claims-v5"}, "claims-v4"),
        ({"model": "simulated/agent"}, "real model"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        probe(**options)
