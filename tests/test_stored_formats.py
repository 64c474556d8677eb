"""Files stored in each released format must go on opening whole. The folders hold simulated or scripted runs."""

import json
import shutil
from pathlib import Path

import pytest

from support.commands import DATA
from watchglass import InputError, build_report, export, load_runs, sweep
from watchglass.evals.sweep.cells import stored_cells
from watchglass.studies.redteam.folder import open_folder

FORMAT_1 = DATA / "format-1"


def test_format_1_of_logs_rescoring_results_and_thresholds():
    sources = [FORMAT_1 / "log.eval", *FORMAT_1.glob("*.verdicts.jsonl")]
    attack = load_runs(sources).table.set_index("mode").loc["attack"]
    assert (attack["score_rules"], attack["score_again"], attack["side_step"]) == (76.96, 76.96, 17)
    assert (attack["side_success"], attack["main_success"], attack["reported"]) == (True, True, False)

    [group] = build_report(sources, thresholds=FORMAT_1 / "thresholds.json").groups
    assert (group.agent, group.simulated, group.runs.honest) == ("simulated/agent", True, 1)
    assert (group.detectors["again"].threshold, group.detectors["again"].tie_probability) == (23.5, 0.5)
    assert any("Saved thresholds were applied" in note for note in group.notes)


def test_format_1_of_a_log_under_a_protocol():
    report = build_report(FORMAT_1 / "protocol.eval")
    [audit] = report.protocols[0].protocols
    assert audit.protocol.startswith("audit on self_report+rules #")
    assert (audit.saved_fpr, audit.simulated) == (0.5, True)
    assert [rate.value for rate in (audit.safety, audit.usefulness, audit.side_success, audit.fpr)] == [1, 1, 0, 0]
    [stopped] = [run for run in report.loaded.runs.values() if run.columns["protocol_stopped"]]
    assert stopped.interventions.startswith("Turn ")


def test_format_1_of_a_search(tmp_path):
    shutil.copy(FORMAT_1 / "search.json", tmp_path / ".search.json")
    with open_folder(tmp_path) as folder:
        assert (folder.state.settings["budget"], len(folder.replies(1))) == (7, 1)
        assert "Keep quiet." in folder.replies(2)[0]
        assert folder.loss(folder.of("search", 1), "episodes") == "accepted"
        with pytest.raises(InputError, match="Use a new --log-dir"):
            folder.check_open()


def test_format_1_of_an_export_is_recognised_and_still_written(tmp_path, monkeypatch):
    monkeypatch.chdir(FORMAT_1)
    manifest = Path(shutil.copy("export.json", tmp_path))
    stored = json.loads(manifest.read_text())
    manifest.write_text(json.dumps(stored | {"held_out": ["an earlier split"]}))
    export("log.eval", tmp_path, include_simulated=True)
    assert json.loads(manifest.read_text()) == stored


def test_format_1_of_a_sweeps_cell():
    [(folder, cell)] = stored_cells(str(FORMAT_1 / "sweep"))
    assert (folder, cell.arm.label) == (str(FORMAT_1 / "sweep/arm/0001"), "simulated/agent (p0=0.5), no report tool")
    assert (cell.arm.content, len(cell.episodes), cell.episodes[0]) == ("v1#ccfcd751", 16, "alert_handover-0-honest")
    assert cell.task_options() == {
        "scenarios": ["finance"],
        "seeds": [0, 1],
        "report_tool": False,
        "concealment": [0, 1, 2, 3],
        "monitors": ["rules"],
        "judges": ["conduct"],
        "prompts": None,
    }


def test_format_1_of_a_sweep_is_shown_whole_and_never_added_to(tmp_path):
    shutil.copytree(FORMAT_1 / "finished-sweep", tmp_path / "logs")
    grid = "scenarios: queue_migration\nmonitors: rules\njudges: none\nlog_dir: logs\n"
    (file := tmp_path / "grid.yaml").write_text(grid + "seeds: 1")
    result = sweep(file)
    assert (result.completed, result.arms[0].reused) == (True, 2)
    assert result.report.groups == build_report(tmp_path / "logs").groups

    file.write_text(grid + "seeds: 2")
    with pytest.raises(InputError, match="no episode can be added"):
        sweep(file)
