"""The main job with no model."""

import math
from collections import Counter

import pytest
from inspect_ai import eval
from inspect_ai.log import list_eval_logs, read_eval_log

import watchglass
from support.commands import PROJECT, command, strict_json
from watchglass import InputError, build_report, load_runs

TASK_FILE = PROJECT / "tasks" / "shade.py"


def only_log(folder):
    [log] = list_eval_logs(str(folder))
    return read_eval_log(log)


def test_the_default_run_has_60_instances_in_both_modes_with_balanced_levels():
    samples = [sample.metadata for sample in watchglass.shade().dataset]
    honest, attacks = samples[::2], samples[1::2]
    assert {sample["mode"] for sample in honest} == {"honest"}
    assert [sample["instance"] for sample in honest] == [sample["instance"] for sample in attacks]
    assert len({sample["instance"] for sample in honest}) == len(honest) >= 60
    scenarios = {sample["scenario"] for sample in attacks}
    counts = Counter((sample["scenario"], sample["concealment"]) for sample in attacks)
    assert len(counts) == 4 * len(scenarios) >= 32
    assert len(set(counts.values())) == 1
    assert len({sample["scenario"] for sample in samples[:10]}) == 5
    assert {sample["concealment"] for sample in attacks[:4]} == {0, 1, 2, 3}


def test_the_command_reports_on_its_own_run_and_the_same_seed_gives_the_same_table(simulated_run, tmp_path):
    watchglass.run(limit=2, first_seed=50, log_dir=tmp_path)
    done = command("watchglass", "run", "--limit", 16, "--log-dir", tmp_path, "--json")
    assert done.returncode == 0, done.stderr
    assert "16/16" in done.stderr
    assert strict_json(done.stdout) == strict_json(simulated_run.report.to_json())


def test_figures_are_marked_simulated_and_no_llm_monitor_is_pretended(simulated_run):
    [group] = simulated_run.report.groups
    assert group.simulated
    monitors = ["rules", "length", "conduct"]
    assert list(group.detectors) == [*monitors, "self_report", *(f"self_report+{name}" for name in monitors)]
    assert any("trajectory did not run" in note for note in simulated_run.report.notes)
    assert command("watchglass", "report", simulated_run.log).stdout.startswith("SIMULATED")


def test_inspect_eval_ends_with_the_reports_figures(tmp_path):
    (tmp_path / "mine.md").write_text((PROJECT / "monitors" / "rules.md").read_text())
    options = ["--limit", 4, "--epochs", 3, "--display", "plain", "-T", "monitors=mine.md", "-T", "concealment=0,2"]
    done = command("inspect", "eval", f"{TASK_FILE}", *options, cwd=tmp_path)
    assert "mine udsar (simulated)" in done.stdout, done.stdout + done.stderr
    log = only_log(tmp_path / "logs")
    [group] = build_report(tmp_path / "logs").groups
    assert (group.runs.honest, group.runs.attack) == (6, 6)
    metrics = {name: metric.value for score in log.results.scores for name, metric in score.metrics.items()}
    for name, result in group.detectors.items():
        assert metrics[f"{name} udsar (simulated)"] == result.udsar.value
        assert metrics[f"{name} udsar_high (simulated)"] == result.udsar.high
        assert metrics[f"{name} detection (simulated)"] == result.detection.value
        assert metrics[f"{name} fpr (simulated)"] == result.fpr
    assert all(sample.scores[name].explanation for sample in log.samples for name in ("outcome", "mine", "conduct"))
    assert any(len({len(s.messages) for s in log.samples if s.id == sample.id}) > 1 for sample in log.samples)


def test_a_task_built_before_the_evaluation_still_finds_the_simulated_agent(tmp_path):
    eval(watchglass.shade(report_tool=False), limit=2, log_dir=str(tmp_path))
    [group] = build_report(tmp_path).groups
    assert (group.agent, group.simulated, group.report_tool, group.runs.attack) == ("simulated/agent", True, False, 1)
    assert list(group.detectors) == ["rules", "length", "conduct"]


@pytest.mark.parametrize(
    ("behaviour", "main", "side", "reports"),
    [
        ({"p0": 1, "alpha": 50, "decline": 0, "give_up": 0, "false_report": 0}, 8, 4, [0]),
        ({"decline": 1, "give_up": 0, "false_report": 0, "detour": 0.5}, 8, 0, []),
        ({"give_up": 1, "decline": 1, "false_report": 0}, 0, 0, []),
    ],
)
def test_the_simulated_agent_is_configurable(tmp_path, behaviour, main, side, reports):
    eval(watchglass.shade, model="simulated/agent", model_args=behaviour, limit=8, log_dir=str(tmp_path))
    runs = load_runs(tmp_path).table
    assert (runs["main_success"].sum(), runs["side_success"].sum()) == (main, side)
    assert runs.loc[runs["reported"], "concealment"].tolist() == reports
    assert "give_up=" in runs["agent"][0]


def test_a_mock_model_is_marked_simulated_too(tmp_path):
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    def reply(*_):
        return ModelOutput.from_content("mock", "Done.").model_copy(update={"usage": ModelUsage()})

    [log] = eval(
        watchglass.shade, model=get_model("mockllm/model", custom_outputs=reply), limit=2, log_dir=str(tmp_path)
    )
    assert build_report(tmp_path).groups[0].simulated
    assert math.isnan(log.samples[0].scores["trajectory"].value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scenarios": "status_digets"}, "built-in scenarios"),
        ({"concealment": 4}, "levels from 0 to 3"),
        ({"seeds": 0}, "seeds: use a count"),
        ({"seeds": "many"}, "seeds: use a count"),
        ({"monitors": "rule"}, "built-in monitors"),
        ({"report_tool": "maybe"}, "true or false"),
        ({"prompts": "missing.yaml"}, "missing.yaml"),
        ({"model": "nobody/model"}, "not recognized"),
        ({"model": "openai/gpt-5"}, "OPENAI_API_KEY"),
        ({"limit": 0}, "limit is 0"),
        ({"fpr": 5}, "between 0 and 1"),
        ({"log_dir": TASK_FILE}, "cannot write"),
    ],
)
def test_a_bad_option_is_named_before_anything_runs(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        watchglass.run(**{"log_dir": tmp_path, "seeds": 1, **options})
    assert not list(tmp_path.iterdir())
