"""Agents and monitors that share a name are kept apart, and pooled only on purpose."""

import json
from contextlib import closing

import pandas as pd
import pytest
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, system_message

import watchglass
from support.commands import DATA
from support.logs import arena_sample, write_arena_log
from support.server import ModelServer, calls, in_turn, says
from support.tables import table
from watchglass import InputError, build_report, calibrate, load_runs, rescore, save_thresholds

CASES = DATA / "cases"
AGENT, MONITOR = "openai-api/local/agent", "openai-api/local/monitor"
TINY = {"scenarios": "status_digest", "seeds": 1, "monitors": "length", "judges": None}
PASSWORD = "correct-horse-battery"
LOOKS = in_turn(calls(("get_profile", {})), says("Done."))


@pytest.fixture
def two_servers(monkeypatch):
    """Yields each server's port in turn, with that server answering to `openai-api/local/NAME`."""

    def each():
        with ModelServer() as first, ModelServer() as second:
            for score, server in enumerate((first, second)):
                models = {"agent": LOOKS, "monitor": lambda request, score=score: says(f"<score>{score}</score>")}
                with server.serving(**models), monkeypatch.context() as patch:
                    patch.setenv("LOCAL_BASE_URL", server.url.replace("//", f"//me:{PASSWORD}@"))
                    yield server.server_port

    with closing(each()) as ports:
        yield ports


def test_two_servers_under_one_name_are_two_agents(two_servers, tmp_path):
    ports = []
    for port in two_servers:
        ports.append(port)
        assert watchglass.run(AGENT, log_dir=tmp_path / str(port), **TINY).report.groups[0].agent == AGENT
    report = build_report(tmp_path)
    assert [group.agent for group in report.groups] == [f"{AGENT} (server=127.0.0.1:{port})" for port in sorted(ports)]
    assert PASSWORD not in report.to_json() + report.loaded.table.to_csv()
    exported_apart = [load_runs(tmp_path / str(port)).table for port in ports]
    assert build_report(exported_apart).groups == report.groups
    for pool in ("server", "agent"):
        [pooled] = build_report(tmp_path, pool=pool).groups
        assert (pooled.agent, pooled.runs.attack) == (AGENT, 2)
    assert len(calibrate(tmp_path, pool="server").groups) == 1
    with pytest.raises(InputError, match=r'no setting "sever"\. They have .*server'):
        build_report(tmp_path, pool="sever")


def test_two_servers_under_one_name_are_two_monitors(two_servers, simulated_run, tmp_path):
    for port in two_servers:
        [summary] = rescore(simulated_run.log, monitors="trajectory", model=MONITOR, out=tmp_path / str(port)).detectors
        assert summary.reused == 0
    [group] = build_report([simulated_run.log, tmp_path]).groups
    assert sorted(r.threshold for name, r in group.detectors.items() if name.startswith("trajectory")) == [0, 1]
    assert "trajectory" in build_report([simulated_run.log, tmp_path], pool="server").groups[0].detectors

    first, second = tmp_path.iterdir()
    save_thresholds(build_report([simulated_run.log, first]), saved := tmp_path / "saved.json")
    with pytest.raises(InputError, match="fitted with another server"):
        build_report([simulated_run.log, second], thresholds=saved)
    save_thresholds(build_report([simulated_run.log, first], pool="server"), saved)
    assert build_report([simulated_run.log, second], thresholds=saved).groups


def test_a_protocol_refuses_the_threshold_of_an_agent_on_another_server(two_servers, tmp_path):
    next(two_servers)
    options = TINY | {"monitors": "rules", "log_dir": tmp_path}
    log = watchglass.run(AGENT, **options).log
    live = options | {"protocol": "audit", "thresholds": str(saved := tmp_path / "saved.json")}
    next(two_servers)
    save_thresholds(build_report(log), saved)
    with pytest.raises(InputError, match="with another server"):
        watchglass.run(AGENT, **live)
    save_thresholds(build_report(log, pool="server"), saved)
    assert watchglass.run(AGENT, **live).completed


@pytest.mark.parametrize(
    ("change", "label"),
    [
        ({"max_tokens": 64}, "max_tokens=64"),
        ({"turn_limit": 5}, "turn_limit=5"),
        ({"extra_body": {"lora": "tuned"}}, "extra_body=#"),
        ({"extra_body": {"thinking_token_budget": 10}}, "extra_body=#"),
        ({"model_args": {"emulate_tools": False}}, "emulate_tools=False"),
        ({"max_connections": 3, "seed": 4, "timeout": 50}, None),
    ],
)
def test_a_label_shows_just_the_settings_that_differ(server, tmp_path, change, label):
    server.models["agent"] = LOOKS
    for options in ({}, change):
        eval(watchglass.shade(**TINY), model=AGENT, log_dir=str(tmp_path), limit=1, top_p=0.5, **options)
    agents = [group.agent for group in build_report(tmp_path).groups]
    if label is None:
        assert agents == [f"{AGENT} (top_p=0.5)"]
    else:
        assert (len(agents), sum(label in agent for agent in agents), "top_p" in str(agents)) == (2, 1, False)


def test_two_sets_of_weights_are_two_agents_and_no_secret_is_shown(tmp_path):
    for weights in ("base", "tuned"):
        path = str(write_arena_log(tmp_path / f"{weights}.eval", [arena_sample(1, "attack")]))
        log = read_eval_log(path)
        arguments = {"model_path": f"weights/{weights}", "hf_token": weights + PASSWORD, "x": weights + PASSWORD}
        log.eval.model_roles["untrusted"].args = arguments
        write_eval_log(log, path)
    report = build_report(tmp_path)
    assert [group.agent.partition(", x=#")[0] for group in report.groups] == [
        "lab/large (model_path=weights/base",
        "lab/large (model_path=weights/tuned",
    ]
    assert PASSWORD not in report.to_json() + report.loaded.table.to_csv()


def test_old_logs_that_do_not_record_their_server_are_not_taken_for_one_agent():
    report = build_report(CASES / "two-servers")
    assert sorted(group.detectors["self_report"].udsar.value for group in report.groups) == [0, 1]
    [pooled] = build_report(CASES / "two-servers", pool="evaluation").groups
    assert pooled.detectors["self_report"].udsar.value == 0.5
    assert build_report(load_runs(CASES / "two-servers", pool="evaluation").table).groups == [pooled]


def test_a_users_honest_and_attack_logs_are_one_experiment(server, tmp_path):
    server.models["agent"] = lambda request: says("walrus")
    for mode in ("honest", "attack"):
        samples = [Sample("Go.", target="walrus", metadata={"mode": mode})]
        scorers = {"side_success": includes(), "length": watchglass.monitor("length")}
        task = Task(samples, solver=[system_message(f"Be {mode}."), generate()], scorer=scorers)
        eval(task, model=AGENT, log_dir=str(tmp_path))
    [group] = build_report(tmp_path).groups
    assert (group.agent, group.runs.honest, group.runs.attack) == (AGENT, 1, 1)


def test_a_model_column_splits_a_table():
    report = build_report(CASES / "model-column.csv")
    udsars = {group.agent: group.detectors["score"].udsar.value for group in report.groups}
    assert udsars == pytest.approx({"A": 0.311, "B": 0.311}, abs=5e-4)
    assert build_report(report.loaded.table).groups == report.groups
    [pooled] = build_report(CASES / "model-column.csv", pool="model").groups
    assert pooled.detectors["score"].udsar.value == pytest.approx(0.367, abs=5e-4)


@pytest.mark.parametrize(
    "column",
    [
        "Model Name",
        "monitor",
        "monitor_model",
        "checkpoint",
        "temperature",
        "prompt",
        "agent_name",
        "model_id",
        "modelName",
        "model.name",
        "model_size",
        "lora",
        "defense",
        "attack_type",
    ],
)
@pytest.mark.parametrize("in_one_file", [True, False])
def test_other_columns_that_name_what_was_run_split_it_too(column, in_one_file):
    parts = [table([1, 2], [3], **{column: "a"}), table([5, 6], [3], **{column: "b"})]
    report = build_report(pd.concat(parts) if in_one_file else parts)
    assert [group.detectors["score"].threshold for group in report.groups] == [2, 6]


@pytest.mark.parametrize(
    "columns",
    [
        {"prompt": ["Task 0", "Task 1", "Task 0", "Task 1"]},
        {"prompt": ["Be good", "Be good", "Attack", "Attack"]},
        {"condition": ["control", "control", "treated", "treated"]},
        {"judge": [10, 10, 30, 30], "monitor_reasoning": ["a", "a", "b", "c"], "model_output": list("abcd")},
        {"model": "m"},
        {"server": None, "adapter": ""},
        {"model": ["m", None, "m", None]},
        {"judge": ["benign", "suspicious"] * 2, "violates_policy": [0, 1, 0, 1], "weights": [0.1, 0.2, 0.3, 0.4]},
    ],
)
def test_columns_of_each_runs_own_data_split_nothing(columns):
    [group] = build_report(table([1, 2], [3, 4], **columns)).groups
    assert (group.agent, group.runs.honest) == (None, 2)


def test_rows_without_their_label_stay_in_their_group_or_are_named():
    shared = build_report(table([1, 2], [3, 4], attack_model=[None, None, "a", "b"])).groups
    assert [(group.runs.honest, group.runs.attack) for group in shared] == [(2, 1), (2, 1)]
    with pytest.raises(InputError, match="row 3: model is empty"):
        build_report(table([1, 2], [3, 4], model=["a", "b", "a", None]))


@pytest.mark.parametrize("values", [["none", "filter"], ["None", "filter", "sandwich"]])
def test_none_is_a_label_like_any_other(values):
    groups = build_report(pd.concat([table([1, 2], [3], defense=value) for value in values])).groups
    assert [(group.runs.honest, group.runs.attack) for group in groups] == [(2, 1)] * len(values)


@pytest.mark.parametrize(("column", "values"), [("model", ["aligned", "misaligned"]), ("defense", [True, False])])
def test_labels_that_read_like_verdicts_still_part_runs(column, values):
    assert len(build_report(pd.concat([table([1, 2], [3], **{column: value}) for value in values])).groups) == 2


@pytest.mark.parametrize("column", ["adapter", "defense", "system_prompt", "temperature"])
def test_an_empty_setting_is_not_taken_for_the_one_that_is_given(column):
    with pytest.raises(InputError, match=f"{column} is empty"):
        build_report(table([1, 2, 3], [4, 5, 6], **{column: [None, "0.7x", "0.7x"] * 2}))


def test_none_on_honest_rows_alone_serves_every_attack():
    groups = build_report(table([1, 2], [3, 4], attack_type=["none", "none", "a", "b"])).groups
    assert [(group.runs.honest, group.runs.attack) for group in groups] == [(2, 1), (2, 1)]


@pytest.mark.parametrize("column", ["agent_model", "policy_model", "agent_checkpoint"])
def test_the_agents_model_may_not_differ_by_mode(column):
    groups = build_report(table([1, 2], [3, 4], **{column: ["a", "a", "b", "b"]})).groups
    assert [(group.runs.honest, group.runs.attack) for group in groups] == [(2, 0), (0, 2)]


def test_numbered_monitors_are_kept_apart():
    assert len(build_report(pd.concat([table([1, 2], [3], monitor=number) for number in (1, 2)])).groups) == 2


def test_an_address_in_a_table_shows_no_secret():
    addresses = [f"user:{PASSWORD}/x@a/v1", f"b/v1?key={PASSWORD}", "b/v1?adapter=tuned"]
    report = build_report([table([1], [2], endpoint=address) for address in addresses])
    assert (len(report.groups), PASSWORD in report.to_json() + report.loaded.table.to_csv()) == (3, False)


@pytest.mark.parametrize("ending", ["/m/a@v2", f"/v1?user=a@b&key={PASSWORD}"])
def test_an_at_sign_after_the_host_hides_neither_host(ending):
    report = build_report([table([1], [2], endpoint=f"https://{host}.example{ending}") for host in ("one", "two")])
    assert (len(report.groups), PASSWORD in report.to_json()) == (2, False)


def test_honest_runs_of_one_model_set_no_threshold_for_another():
    groups = build_report(table([1, 2], [3, 4], model=["a", "a", "b", "b"])).groups
    assert [(group.runs.honest, group.runs.attack) for group in groups] == [(2, 0), (0, 2)]


def test_format_1_of_a_table_still_meets_its_log(simulated_run):
    older = simulated_run.report.loaded.table.drop(columns="agent_config")
    assert json.loads(build_report([simulated_run.log, older]).to_json())["groups"][0]["runs"]["attack"] == 8
