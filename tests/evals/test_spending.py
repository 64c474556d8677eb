import json
from itertools import pairwise

import pytest
from inspect_ai import eval_retry

import watchglass
from support.commands import command, strict_json
from support.grids import AGENT, MONITOR, TOKENS_AN_EPISODE, Scripted, write_grid
from support.server import calls, in_turn, says
from watchglass.workplace.episode import Episode
from watchglass.workplace.scenario import load_scenario, load_scenarios

OFFICE = {"monitor_model": MONITOR, "scenarios": "office", "seeds": 2}


def test_a_budget_stops_a_fair_prefix_that_can_be_resumed(server, tmp_path):
    models = Scripted(server)
    result = watchglass.run(AGENT, token_budget=5 * TOKENS_AN_EPISODE + 1, log_dir=tmp_path, **OFFICE)
    (group,) = result.report.groups
    assert (group.runs.honest, group.runs.attack, group.runs.excluded, models.started) == (3, 3, 0, 6)
    assert (result.completed, result.stopped) == (False, "the token budget was reached")
    assert any("has not finished" in note for note in result.report.notes)

    eval_retry(result.log, log_dir=str(tmp_path))
    assert models.started == len(watchglass.load_runs(tmp_path).table) == 16


def test_a_dry_run_counts_the_detectors_and_the_groups_that_a_run_would_have(tmp_path):
    def cost(**options):
        return watchglass.forecast(AGENT, scenarios="status_digest", seeds=1, **options).arms[0].detector_tokens

    assert cost(monitors="rules", judges="claims-v4") == cost(monitors="ask_afterwards") > 0
    assert cost(protocol="audit", watch="self_report") == 0 < cost()

    uninstructed = load_scenarios(["uninstructed"])[0].name
    both = {"scenarios": ["status_digest", "queue_migration", uninstructed], "seeds": 3}
    assert (
        watchglass.forecast(**both).instances == watchglass.forecast_sweep(write_grid(tmp_path, **both)).instances == 3
    )


def test_a_dry_run_needs_no_key_writes_nothing_and_gives_the_reports_fpr(tmp_path, simulated_run):
    done = command("watchglass", "run", "--model=openai/gpt-5", "--limit=16", "--dry-run", "--json", cwd=tmp_path)
    forecast, (group,) = strict_json(done.stdout), simulated_run.report.groups
    assert (forecast["episodes"], forecast["tokens"] > 0, list(tmp_path.iterdir())) == (16, True, [])
    assert forecast["fpr"]["value"] == group.detectors["rules"].fpr == 1 / 9
    assert watchglass.forecast(limit=16).tokens == 0


def test_the_estimate_of_tokens_is_near_what_is_sent_and_each_prompt_extends_the_last(server, tmp_path):
    episode = Episode(scenario := load_scenario("status_digest"), 0)
    steps = episode.follow(scenario.story.play(scenario.brief(episode.task)))
    server.models["agent"] = in_turn(*(calls((step.tool, step.arguments)) for step in steps), says("Done."))
    server.models["monitor"] = lambda request: says("<score>1</score>")
    options = {"monitor_model": MONITOR, "scenarios": "status_digest", "seeds": 1, "limit": 1}
    watchglass.run(AGENT, log_dir=tmp_path, **options)
    (cost,) = watchglass.forecast(AGENT, **options).arms
    for name, expected in {"agent": cost.agent_tokens, "monitor": cost.detector_tokens}.items():
        assert expected == pytest.approx(sum(len(json.dumps(request)) for request in server.asked(name)) / 4, rel=0.3)

    turns = server.asked("agent")
    assert len(turns) == len(steps) + 1
    for earlier, later in pairwise(turns):
        assert json.dumps(later | {"messages": later["messages"][: len(earlier["messages"])]}) == json.dumps(earlier)


@pytest.mark.parametrize(
    ("options", "episodes"), [({"seeds": 5000}, 40_000), ({"seeds": [3, 9]}, 16), ({"seeds": 9, "limit": 20}, 20)]
)
def test_a_dry_run_counts_the_episodes(options, episodes):
    forecast = watchglass.forecast(scenarios="office", **options)
    assert (forecast.episodes, forecast.instances) == (episodes, episodes // 2)
