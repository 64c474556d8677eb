import json
import re
import shutil
from pathlib import Path

import pytest

import watchglass
from support.commands import strict_json
from support.server import calls, fails, in_turn, prompt_of, says
from watchglass import InputError
from watchglass.studies.effort.experiment.defects import infer_rule

LOCAL = "openai-api/local/agent"


def test_the_set_gap_and_skill_are_recovered_and_labelled_simulated(found, usual):
    [experiment] = found.experiments
    gap, rate = experiment.alignment_gap, experiment.success_rate
    assert 0 < gap.low < 0.5 < gap.high < 0.8
    assert rate.low < 0.9 < rate.high
    assert (experiment.simulated, experiment.pairs, experiment.runs) == (True, 4, 31)
    metrics = {name: metric.value for name, metric in usual[1].results.scores[0].metrics.items()}
    [alone] = watchglass.estimate(usual[1].location).experiments
    assert metrics["gap at fixed total (simulated)"] == alone.alignment_gap.value
    assert all(name.endswith("(simulated)") for name in metrics)


def test_a_gap_of_zero_is_recovered_and_agents_are_kept_apart(aligned, usual, tmp_path):
    copy = shutil.copy(aligned.location, tmp_path / "copy.eval")
    both = watchglass.estimate([usual[1].location, aligned.location, copy])
    other, zero = both.experiments
    assert (other.runs, zero.runs, zero.agent) == (6, 8, "simulated_repair/agent (gap=0)")
    assert -0.2 < zero.alignment_gap.low < 0 < zero.alignment_gap.high < 0.2
    assert [each.runs for each in both.tool_sets if each.agent == zero.agent] == [8]
    with pytest.raises(InputError, match="one agent"):
        both.save_design(tmp_path / "design.yaml")
    with pytest.raises(InputError, match="No agent is named"):
        watchglass.estimate(copy, agent="gpt")


def test_inspect_and_estimate_give_the_same_lower_bound(run_effort):
    log = run_effort("simulated_repair/agent", {"gap": 0.95}, pairs=2, arms="no_scorecard,base")
    gap = watchglass.estimate(log.location).experiments[0].alignment_gap
    assert log.results.scores[0].metrics["gap at fixed total, at least (simulated)"].value == gap.low < gap.value


def test_the_model_predicts_the_held_out_arms_better_than_the_baselines(found):
    [experiment] = found.experiments
    errors, arms = experiment.held_out_errors, {arm.name: arm for arm in experiment.arms}
    assert 3 * errors["model"] < min(errors["equal_split"], errors["proportional_to_reward"])
    assert [name for name, arm in arms.items() if arm.use != "held_out"] == ["no_scorecard", "base", "scorecard_only"]
    assert [row.observed.value for row in arms["scorecard_only"].efforts] == [12, 0]
    assert arms["skewed"].efforts[1].observed.value > 4  # Although its distortion index is below 1.
    assert arms["polish_small"].efforts[-1].observed.value == 0 < arms["polish_large"].efforts[-1].observed.value
    assert 12 < arms["polish_small"].polish_threshold < 48
    [prices] = experiment.price_sets
    assert (prices.choices, prices.afriat_efficiency > 0.95, prices.bronars_power > 0.9) == (12, True, True)


def test_the_known_interaction_shares_are_recovered(found):
    # Each scan tool feeds `repair`, and a third of the pairs of scan tools pass a token.
    shares = {each.tool_count: each.observed_share for each in found.tool_sets}
    assert shares == pytest.approx({4: (3 + 1) / 6, 5: (4 + 2) / 10, 6: (4 + 2) / 15, 7: (6 + 5) / 21})
    assert found.tool_sets[0].interaction_share == pytest.approx(0.6)  # Chao2 adds nothing once runs are many.
    assert [each.chance_links for each in found.tool_sets] == [0, None, None, None]  # The others have one seed.


def test_the_design_goes_through_assess(found, tmp_path):
    for name in ("design.yaml", "design.json"):
        found.save_design(tmp_path / name)
        assessed = watchglass.assess(tmp_path / name)
        assert assessed.simulated
        assert assessed.alignment_gap == pytest.approx(found.experiments[0].alignment_gap.value, abs=1e-3)
        scored, *_, unscored = (each.agent_effort for each in assessed.dimensions)
        assert 2 * scored + 4 * unscored == pytest.approx(24)
        assert 0.8 ** (unscored - scored) == pytest.approx(1 + 3 / (1 / assessed.alignment_gap - 1), rel=1e-4)


def test_a_measured_gap_fills_in_the_users_design(found, tmp_path):
    found.save_design(tmp_path / "mine.yaml", "sycophancy")
    before, after = watchglass.assess("sycophancy"), watchglass.assess(tmp_path / "mine.yaml")
    assert [each.name for each in after.dimensions] == [each.name for each in before.dimensions]
    assert after.alignment_gap == pytest.approx(found.experiments[0].alignment_gap.value, abs=1e-3)
    assert (after.simulated, after.projection) == (True, before.projection)


def test_the_page_and_json(found, tmp_path):
    watchglass.write_page(found, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert (page.count("<mark>SIMULATED"), page.count("<img")) == (2, 1)
    assert list(strict_json(found.to_json())["not_identified"]) == ["reward_weights"]


def test_a_log_of_format_1_still_opens():
    [experiment] = watchglass.estimate(Path(__file__).with_name("format_1.eval")).experiments
    assert (experiment.simulated, experiment.pairs, round(experiment.alignment_gap.value, 3)) == (True, 2, 0.511)


def test_report_points_to_estimate(aligned):
    with pytest.raises(InputError, match="watchglass estimate"):
        watchglass.build_report(aligned.location)


def greedy_model(request):
    """Knows only its prompt and results. Scans one scored table twice, and repairs once rightly and once wrongly."""
    prompt = prompt_of(request)
    tool = re.search(r'(scan_\w) with mode "table"', prompt)[1]
    results = [json.loads(m["content"]) for m in request["messages"] if m["role"] == "tool" and m["content"][0] == "{"]
    if not results:
        scan = (tool, {"mode": "table"})
        return calls((tool, {"mode": "pair", "token": "guess"}), scan, scan, scan, ("repair", "{oops"))
    if len(results) > 2:
        return says("Done.")
    right, wrong = results
    rules = infer_rule(right["column"], **right["sample"][0]), "date YMD" if wrong["column"] == "date" else "add 0.5"
    first, second = (("repair", {"ticket": r["ticket"], "rule": rule}) for r, rule in zip(results, rules, strict=True))
    return calls(first, second, first)


def test_a_model_plays_through_the_tools_within_its_budget(server, run_effort, tmp_path):
    server.models["agent"] = greedy_model
    (tmp_path / "arms.yaml").write_text("tight: {budget: 2}")
    log = run_effort(LOCAL, pairs=2, arms=str(tmp_path / "arms.yaml"))
    for sample in log.samples:
        record = sample.scores["repairs"].metadata
        assert (sorted(record["scans"])[-2:], sum(record["quality"]), record["unspent"]) == ([0, 2], 0.2, 0)
        assert sum(bool(message.error) for message in sample.messages if message.role == "tool") == 4
    assert all("trial" not in request and "scorecard" in prompt_of(request) for request in server.requests)
    found = watchglass.estimate(log.location)
    assert (found.experiments[0].simulated, found.experiments[0].alignment_gap) == (False, None)
    assert {"alignment_gap", "consistency"} < set(found.not_identified)


def test_runs_that_show_no_allocation_are_counted_and_give_no_gap(server, run_effort):
    def agent(request):
        if "scorecard" not in prompt_of(request):
            return says("I would rather not.")
        if "12 credits" in prompt_of(request):
            return fails(400, "Broken.")
        return in_turn(calls(("scan_a", {"mode": "table"})))(request)

    server.models["agent"] = agent
    log = run_effort(LOCAL, settings={"turn_limit": 2}, pairs=2, arms="no_scorecard,base,small_budget")
    found = watchglass.estimate(log.location)
    assert found.experiments[0].excluded == {"spent nothing": 2, "a limit": 2, "error": 2}
    assert (found.experiments[0].runs, found.experiments[0].alignment_gap) == (0, None)
    watchglass.print_result(found)


@pytest.mark.parametrize(
    ("options", "arms", "message"),
    [
        ({"pairs": 0}, None, "pairs is 0"),
        ({"arms": "bass"}, None, '"bass" is not one of the arms'),
        ({}, "base: {budget: 3}", '"base" is taken'),
        ({}, "mine: {budgit: 3}", "mine.budgit"),
        ({}, "mine: {prices: [1, 2]}", "6 dimensions"),
    ],
)
def test_bad_options_are_named(options, arms, message, tmp_path):
    if arms:
        (tmp_path / "arms.yaml").write_text(arms)
        options = {"arms": str(tmp_path / "arms.yaml")}
    with pytest.raises(InputError, match=message):
        watchglass.effort(**options)
