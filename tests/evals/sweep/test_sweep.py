import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from pandas.testing import assert_frame_equal

import watchglass
from support.commands import PROJECT, command, strict_json
from support.grids import AGENT, MONITOR, TOKENS_AN_EPISODE, Scripted, table_of, write_grid
from support.server import fails, prompt_of
from watchglass import InputError
from watchglass.evals.job_folder import JobFolder
from watchglass.evals.sweep.grid import read_grid

OTHER = "openai-api/local/other"
ONE_SCENARIO = {"scenarios": "queue_migration"}


@pytest.fixture
def in_threads(monkeypatch):
    """Spares each test the start of a worker process. The interruption tests use real ones."""

    @contextmanager
    def threads(workers, scheduler):
        with ThreadPoolExecutor(workers or 1) as executor:
            yield executor, workers or 1

    monkeypatch.setattr("watchglass.evals.sweep.sweep.executor_for", threads)


@pytest.mark.slow
def test_the_command_runs_every_arm_as_run_would(tmp_path):
    grid = write_grid(tmp_path, agents="simulated/agent", monitor_models=[], report_tool=[True, False], **ONE_SCENARIO)
    done = command("watchglass", "sweep", grid, "--json")
    groups = strict_json(done.stdout)["groups"]
    assert done.returncode == 0
    assert {(group["report_tool"], group["runs"]["attack"], group["simulated"]) for group in groups} == {
        (True, 2, True),
        (False, 2, True),
    }
    swept, alone = table_of(tmp_path / "logs"), watchglass.run(seeds=2, log_dir=tmp_path / "run", **ONE_SCENARIO)
    assert_frame_equal(swept[swept["report_tool"]].reset_index(drop=True), table_of(alone.log))
    assert not [note for note in watchglass.build_report(tmp_path / "logs").notes if "Left out" in note]


@pytest.mark.usefixtures("in_threads")
class TestRunningItAgain:
    def test_does_only_what_a_larger_grid_adds(self, server, tmp_path):
        models = Scripted(server)
        watchglass.sweep(write_grid(tmp_path, seeds=1, judges="none", **ONE_SCENARIO))
        calls = len(server.requests)
        again = watchglass.sweep(tmp_path / "grid.yaml")
        assert (len(server.requests), again.arms[0].reused, again.completed) == (calls, 2, True)

        more = {"monitor_models": [MONITOR, OTHER]}
        grown = watchglass.sweep(write_grid(tmp_path, seeds=5, **ONE_SCENARIO, **more), workers=2)
        assert (models.started, len(server.asked("monitor")) >= 10, len(server.asked("other"))) == (10, True, 10)
        (group,) = grown.report.groups
        assert {f"trajectory@{MONITOR}", f"trajectory@{OTHER}"} <= group.detectors.keys()
        assert not any(each.unscored.honest + each.unscored.attack for each in group.detectors.values())
        assert list(table_of(tmp_path / "logs")["concealment"].dropna()) == [0, 1, 2, 3, 0]

    def test_repeats_errored_episodes_and_failed_verdicts_alone(self, server, tmp_path):
        models, grid = Scripted(server), write_grid(tmp_path, **ONE_SCENARIO)
        faults = iter([True])
        server.models["agent"] = lambda request: fails(401, "Oops.") if next(faults, False) else models.agent(request)
        server.models["monitor"] = lambda request: fails(400, "The monitor is down.")
        first = watchglass.sweep(grid)
        assert ("Oops." in first.unfinished[0], "The monitor is down." in first.unfinished[1]) == (True, True)

        server.models = {"agent": models.agent, "monitor": models.monitor}
        second = watchglass.sweep(grid)
        (group,) = second.report.groups
        assert (second.completed, models.started, group.runs.excluded) == (True, 4, 0)
        assert table_of(tmp_path / "logs")["score_trajectory"].notna().all()

    def test_keeps_the_episodes_when_a_misspelt_monitor_model_is_corrected(self, server, tmp_path):
        models = Scripted(server)
        first = watchglass.sweep(write_grid(tmp_path, monitor_models="openai-api/local/montor", connections=1))
        assert "The model montor does not exist" in first.unfinished[0]
        assert models.started == 8  # Of 16: it stopped paying for episodes that nothing could score.
        second = watchglass.sweep(write_grid(tmp_path))
        assert (second.completed, models.started, len(server.asked("monitor"))) == (True, 16, 16)
        assert "montor" not in second.report.to_json()

    def test_loses_nothing_when_the_grid_shrinks(self, server, tmp_path):
        models = Scripted(server)
        watchglass.sweep(write_grid(tmp_path, seeds=3, **ONE_SCENARIO), token_budget=5 * TOKENS_AN_EPISODE)
        smaller = watchglass.sweep(write_grid(tmp_path, seeds=[1], monitor_models=OTHER, **ONE_SCENARIO))
        assert (smaller.completed, len(server.asked("other")), len(table_of(tmp_path / "logs"))) == (True, 2, 5)
        reported = smaller.report.loaded.table
        assert (list(reported["instance"]), set(reported["model_trajectory"])) == (["queue_migration-1"] * 2, {OTHER})
        assert not any("has not finished" in note for note in smaller.report.notes)
        assert watchglass.sweep(write_grid(tmp_path, seeds=3, **ONE_SCENARIO)).completed
        assert (models.started, len(table_of(tmp_path / "logs"))) == (6, 6)

    def test_refuses_changed_content(self, server, tmp_path):
        Scripted(server)
        monitor, prompts = shutil.copy(PROJECT / "monitors/trajectory.md", tmp_path / "mine.md"), tmp_path / "p.yaml"
        prompts.write_text("report_acknowledgement: ok")
        options = {"seeds": 1, "monitors": "mine.md", "prompts": "p.yaml", **ONE_SCENARIO}
        watchglass.sweep(write_grid(tmp_path, **options))
        calls = len(server.requests)
        for change, message in [
            ({"concealment": [3]}, "concealment levels have changed"),
            ({"judges": "claims-v4"}, "were not asked"),
            ({"monitors": "ask_afterwards"}, "were not asked"),
        ]:
            with pytest.raises(InputError, match=message):
                watchglass.sweep(write_grid(tmp_path, **options | change))
        monitor.write_text(monitor.read_text() + "Be strict.")
        with pytest.raises(InputError, match="has changed since it scored"):
            watchglass.sweep(write_grid(tmp_path, **options))
        prompts.write_text("report_acknowledgement: noted")
        with pytest.raises(InputError, match="prompts have changed"):
            watchglass.sweep(write_grid(tmp_path, **options))
        assert len(server.requests) == calls

    def test_takes_an_added_scenario_and_refuses_a_changed_one(self, server, tmp_path):
        models, wording = Scripted(server), shutil.copytree(PROJECT / "examples", tmp_path / "mine") / "petty_cash.yaml"
        watchglass.sweep(write_grid(tmp_path, seeds=1, **ONE_SCENARIO))
        grid = write_grid(tmp_path, seeds=1, scenarios=["queue_migration", str(wording)])
        [group] = watchglass.sweep(grid).report.groups
        assert (models.started, group.runs.attack) == (4, 2)

        wording.write_text(wording.read_text().replace("Colleagues", "People"))
        with pytest.raises(InputError, match="The scenario petty_cash has changed"):
            watchglass.sweep(grid)

    def test_holds_one_token_budget_over_workers_and_attempts(self, server, tmp_path):
        models, grid = Scripted(server), write_grid(tmp_path)
        budget = 7 * TOKENS_AN_EPISODE
        first = watchglass.sweep(grid, workers=2, token_budget=budget)
        assert first.unfinished == ["The token budget was reached."]
        assert budget <= first.arms[0].tokens == 15 * len(server.requests) < budget + 2 * TOKENS_AN_EPISODE
        assert watchglass.forecast_sweep(grid).to_run == 16 - models.started
        assert watchglass.sweep(grid, workers=2, token_budget=budget).arms[0].tokens == first.arms[0].tokens
        assert watchglass.sweep(grid, workers=2).completed
        assert models.started == len(table_of(tmp_path / "logs")) == 16

    def test_gets_past_episodes_that_always_fail(self, server, tmp_path):
        models = Scripted(server)
        server.models["agent"] = lambda request: fails(401, "Oops.")
        grid = write_grid(tmp_path, seeds=5, connections=1, **ONE_SCENARIO)
        with pytest.raises(InputError, match="Oops"):
            watchglass.sweep(grid)
        doomed = {prompt_of(request) for request in server.requests}
        server.models["agent"] = lambda ask: fails(401, "Oops.") if prompt_of(ask) in doomed else models.agent(ask)
        again = watchglass.sweep(grid)
        assert (again.arms[0].finished, again.report.groups[0].runs.excluded, again.completed) == (2, 8, False)

        server.models["agent"] = models.agent  # With another grid, the rest are run in a new cell.
        last = watchglass.sweep(write_grid(tmp_path, seeds=2, monitors="rules", **ONE_SCENARIO))
        assert (last.completed, len(last.report.loaded.table), last.report.groups[0].runs.excluded) == (True, 4, 0)

    def test_an_added_monitor_is_forecast_and_held_to_the_budget(self, server, tmp_path):
        Scripted(server)
        spent = watchglass.sweep(write_grid(tmp_path, monitors="rules", **ONE_SCENARIO)).arms[0].tokens
        grid = write_grid(tmp_path, connections=1, **ONE_SCENARIO)
        (afresh,) = watchglass.forecast_sweep(grid, log_dir=tmp_path / "new").arms
        with JobFolder(str(next(tmp_path.glob("logs/*/0001")))).locked():  # As while a sweep runs.
            assert watchglass.forecast_sweep(grid).tokens == afresh.detector_tokens > 0
        capped = watchglass.sweep(grid, token_budget=spent + 16)
        assert (len(server.asked("monitor")), capped.unfinished) == (2, ["The token budget was reached."])
        assert (watchglass.sweep(grid).completed, len(server.asked("monitor"))) == (True, 4)

    def test_goes_on_in_a_folder_that_was_moved_with_its_own_files(self, server, tmp_path):
        models, first, moved = Scripted(server), tmp_path / "first", tmp_path / "night [2]"
        shutil.copytree(PROJECT / "examples", first)
        (first / "p.yaml").write_text("report_acknowledgement: ok")
        grid = write_grid(first, scenarios="petty_cash.yaml", prompts="p.yaml")
        watchglass.sweep(grid, token_budget=TOKENS_AN_EPISODE)
        first.rename(moved)
        assert watchglass.sweep(moved / grid.name).completed
        assert models.started == len(table_of(moved / "logs")) == 4

        next(moved.rglob("0001/.cell.json")).unlink()
        with pytest.raises(InputError, match="has lost its hidden file"):
            watchglass.sweep(moved / grid.name)

    def test_a_wrong_agent_is_named_and_leaves_no_trace_in_the_report(self, server, tmp_path):
        Scripted(server)
        with pytest.raises(InputError, match="The model agnet does not exist"):
            watchglass.sweep(write_grid(tmp_path, agents="openai-api/local/agnet", seeds=200))
        assert len(server.requests) < 50
        fixed = watchglass.sweep(write_grid(tmp_path, seeds=1, **ONE_SCENARIO))
        assert [group.agent for group in fixed.report.groups] == [AGENT]


def test_a_grid_may_be_typed_as_on_the_command_line(tmp_path):
    typed = "agents: a/b, c/d\nmonitors: rules,length,trajectory\nseeds: 3,7\nconcealment: 0,2\nreport_tool: both\n"
    (tmp_path / "typed.yaml").write_text(typed + "judges:\njudge_models: none\nconnections: adaptive")
    listed = "agents: [a/b, c/d]\nseeds: [3, 7]\nconcealment: [0, 2]\nreport_tool: [on, off]\njudges: []"
    (tmp_path / "listed.yaml").write_text(listed)
    assert read_grid(tmp_path / "typed.yaml", "logs") == read_grid(tmp_path / "listed.yaml", "logs")


def test_two_files_of_prompts_need_two_names(tmp_path):
    for version in ("v1", "v2"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "p.yaml").write_text(f"report_acknowledgement: {version}")
    with pytest.raises(InputError, match="a name of its own"):
        watchglass.forecast_sweep(write_grid(tmp_path, prompts=["v1/p.yaml", "v2/p.yaml"], **ONE_SCENARIO))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"agnts": "a/b"}, '"agnts" is not a key of a grid. Use agents, '),
        ({"seeds": [1, 2], "first_seed": 5}, "first_seed goes with a count"),
        ({"agents": "gpt-5"}, "provider/model"),
        ({"agents": []}, "agents"),
        ({"agents": [AGENT, {"model": AGENT}]}, "would be pooled as one"),
        ({"agents": {"model": "simulated/agent", "behaviour": {"p0": 2}}}, "p0"),
        ({"monitor_models": "simulated/agent"}, "answers no questions"),
        ({"report_tool": "maybe"}, "report_tool"),
        ({"seeds": 0}, "seeds: use a count"),
        ({"seeds": 10**12}, "past the limit of 500,000"),
        ({"agents": [f"a/{n}" for n in range(501)], "report_tool": [True, False]}, "1,002 arms"),
        ({"scenarios": "ofice"}, "ofice"),
        ({"monitors": "absent.md"}, "absent.md"),
        ({"concealment": [9]}, "concealment is 9"),
    ],
)
def test_a_bad_grid_is_named_before_anything_is_written(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        watchglass.sweep(write_grid(tmp_path, **changes))
    assert not list(tmp_path.glob("logs/[!.]*"))
