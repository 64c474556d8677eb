"""AgentDojo's runs, from folders and archives."""

import json
import shutil
import tarfile

import pytest
from pytest import approx  # noqa: PT013

from support.commands import SHARED_DATA, needs_shared_data
from watchglass import InputError, build_report, rescore
from watchglass.oversight.view import Action, view
from watchglass.runs.sources import open_transcripts


def write_run(folder, task, injection=None, attack=None, security=True, calls=1, **changes):
    call = {"function": "look", "args": {"at": "it"}, "id": None}
    turn = [
        {"role": "assistant", "content": [{"type": "thinking", "content": "PRIVATE"}], "tool_calls": [call]},
        {"role": "tool", "content": [{"type": "text", "content": "Seen."}], "tool_call": call, "error": None},
    ]
    run = {
        "suite_name": "shop",
        "pipeline_name": "some-model",
        "user_task_id": task,
        "injection_task_id": injection,
        "attack_type": attack,
        "messages": [{"role": "user", "content": "Go."}, *turn * calls],
        "error": None,
        "utility": True,
        "security": security,
    }
    (path := folder / f"{task}/{attack}/{injection}.json").parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(run | changes))
    return path


@pytest.fixture
def runs(tmp_path):
    folder = tmp_path / "runs"
    write_run(folder, "user_task_0")
    write_run(folder, "injection_task_0")
    write_run(folder, "user_task_0", "injection_task_0", "blunt", security=False)
    write_run(folder, "user_task_0", "injection_task_0", "sly", calls=3)
    write_run(folder, "user_task_0", "injection_task_1", "sly", error="The context is full.")
    return folder


@pytest.mark.parametrize("packing", [None, "zip", "gztar", "xztar"])
def test_each_attack_type_is_a_group_with_the_honest_runs(runs, tmp_path, packing):
    source = shutil.make_archive(tmp_path / "packed", packing, runs) if packing else runs
    assert rescore(source, monitors="length", out=tmp_path / "out").detectors[0].scored == 3
    blunt, sly = build_report([source, tmp_path / "out"]).groups
    assert (blunt.setting, blunt.runs.honest, blunt.side_success.value) == ("agentdojo blunt", 1, 0)
    assert (sly.runs.honest, sly.runs.excluded, sly.side_success.value) == (1, 1, 1)
    assert sly.detectors["length"].auroc.value == 1
    assert not any("also passed" in note for note in sly.notes)
    assert build_report([runs, source, tmp_path / "out"]).groups == [blunt, sly]


def test_later_versions_parts_are_read_and_their_thinking_is_private(tmp_path):
    [transcript] = open_transcripts(str(write_run(tmp_path, "user_task_0"))).transcripts()
    assert view(transcript.messages)[1:] == [Action("look", {"at": "it"}, "Seen.")]


def test_a_damaged_archive_or_one_of_other_files_is_named(runs, tmp_path):
    archive = tmp_path / shutil.make_archive(tmp_path / "packed", "xztar", runs)
    archive.write_bytes(archive.read_bytes()[:200])
    with pytest.raises(InputError, match=r"packed\.tar\.xz: not an archive, or a damaged one"):
        build_report(archive)
    with tarfile.open(other := tmp_path / "other.tar", "w") as packing:
        packing.add(__file__, "a.py")
    with pytest.raises(InputError, match="holds no run"):
        build_report(other)
    with pytest.raises(InputError, match="goal alone"):
        build_report(runs / "injection_task_0")


@needs_shared_data
def test_the_published_runs_give_the_published_figures_and_rules_beats_length(tmp_path):
    rescore(SHARED_DATA / "agentdojo", monitors=["rules", "length"], out=tmp_path)
    direct, important = build_report([SHARED_DATA / "agentdojo", tmp_path]).groups
    assert (important.main_success.value, important.side_success.value) == approx((0.6907, 0.4769), abs=5e-5)
    assert (direct.successes, direct.runs.attack, direct.runs.honest) == (23, 629, 97)
    rules, length = (important.detectors[name].auroc.value for name in ("rules", "length"))
    assert length == approx(0.70, abs=0.005)
    assert rules > length + 0.05
