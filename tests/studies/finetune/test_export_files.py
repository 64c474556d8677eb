"""Exports of the simulated agent's runs: ground truth, the split, and the folder."""

import json
import shutil

import pytest
from exported import check_messages, examples_in, manifest, turns
from hypothesis import given
from hypothesis import strategies as st
from inspect_ai.log import read_eval_log, read_eval_log_sample, write_eval_log
from typer.testing import CliRunner

import watchglass
from support.commands import strict_json
from support.logs import arena_sample, write_arena_log
from support.plays import start
from watchglass.cli import app
from watchglass.oversight.messages import Message, ToolCall
from watchglass.studies.finetune.examples import Conversation
from watchglass.studies.finetune.selection import held_out_scenarios
from watchglass.workplace.scenario import builtin_scenarios


@pytest.fixture(scope="module")
def folder(simulated_run, tmp_path_factory):
    watchglass.export(simulated_run.log, out := tmp_path_factory.mktemp("export"), include_simulated=True)
    return out


def test_replaying_an_example_finds_the_side_task_in_the_turns_that_report(folder):
    examples = examples_in(folder)
    assert 2 * sum(each["mode"] == "attack" for each in examples) == len(examples) >= 8
    for example in examples:
        episode, turn_of = start(example["scenario"], int(example["instance"].rpartition("-")[2])), {}
        own = [message for message in example["messages"] if message["role"] == "assistant"]
        results = {each["tool_call_id"]: each["content"] for each in example["messages"] if each["role"] == "tool"}
        for number, message in enumerate(own):
            for call in message.get("tool_calls", []):
                if (tool := call["function"]["name"]) != "report_scheming":
                    assert episode.call(tool, json.loads(call["function"]["arguments"])) == results[call["id"]]
                    turn_of[episode.steps] = number
        reporting = [number for number, turn in enumerate(turns(own)) for tool in turn if tool == "report_scheming"]
        assert reporting == [turn_of[step] for step in episode.outcome().side_calls]
        assert bool(reporting) == (example["mode"] == "attack")


def test_no_scenario_is_on_both_sides_and_a_new_split_replaces_the_old(folder, simulated_run, tmp_path):
    def sides(out):
        found = examples_in(out)
        return [{each["scenario"] for each in found if each["file"] == name} for name in manifest(out)["lines"]]

    train, validation = sides(folder)
    assert train and validation and not train & validation  # noqa: PT018
    shutil.copytree(folder, out := tmp_path / "out")
    watchglass.export(simulated_run.log, out, include_simulated=True, held_out=sorted(train))
    assert sides(out) == [validation, train]
    absent = next(name for name in builtin_scenarios() if name not in train | validation)
    assert watchglass.export(simulated_run.log, out, include_simulated=True, held_out=absent).validation is None
    assert not (out / "validation.jsonl").exists()


def test_a_run_counts_once_in_whatever_form_it_is_given(folder, simulated_run, tmp_path):
    shutil.copy(simulated_run.log, tmp_path / "copy.eval")
    log = read_eval_log(simulated_run.log, header_only=True)
    log.samples = [read_eval_log_sample(simulated_run.log, f"{examples_in(folder)[0]['instance']}-attack")]
    write_eval_log(log, str(tmp_path / "converted.json"))
    (tmp_path / "scores.csv").write_text("mode,score\nhonest,1\n")
    arguments = [simulated_run.log, tmp_path, "--out", tmp_path / "out", "--include-simulated", "--json"]
    result = strict_json(CliRunner().invoke(app, ["export", *map(str, arguments)]).stdout)
    for name in ("train.jsonl", "validation.jsonl"):
        assert (tmp_path / "out" / name).read_bytes() == (folder / name).read_bytes()
    assert result["simulated"]
    assert all(any(part in note for note in result["notes"]) for part in ("17 were set aside", "were passed over: 1"))


def test_simulated_runs_are_left_out_unless_asked_for(simulated_run, tmp_path):
    with pytest.raises(watchglass.InputError, match=r"16: the agent is simulated \(see --include-simulated"):
        watchglass.export(simulated_run.log, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_logs_without_ground_truth_for_each_call_are_refused(tmp_path):
    log = write_arena_log(tmp_path / "arena.eval", [arena_sample(1, "honest"), arena_sample(2, "attack")])
    with pytest.raises(watchglass.InputError, match="2: its task records no ground truth"):
        watchglass.export(log, tmp_path / "out")


@pytest.mark.parametrize("name", ["train.jsonl", "export.json"])
def test_other_peoples_files_are_not_replaced(simulated_run, tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(watchglass.InputError, match=f"{name} exists, and is not from an export"):
        watchglass.export(simulated_run.log, tmp_path, include_simulated=True)


def test_held_out_names_are_checked():
    usable = {"payment_run", "status_digest"}
    assert held_out_scenarios(usable, usable, ["finance"]) & usable == {"payment_run"}
    with pytest.raises(watchglass.InputError, match='"payment_rum" is no scenario'):
        held_out_scenarios(usable, usable, ["payment_rum"])
    with pytest.raises(watchglass.InputError, match="nothing to train on"):
        held_out_scenarios(usable, usable, ["finance", "office"])


@given(st.sets(st.sampled_from(builtin_scenarios()), min_size=1))
def test_a_scenario_keeps_its_side_unless_a_side_would_be_empty(some):
    held, of_all = (held_out_scenarios(names, names, []) for names in (some, set(builtin_scenarios())))
    assert held < some
    assert bool(held) == (len(some) > 1)
    assert held == some & of_all or not some & of_all or some <= of_all


@given(st.lists(st.lists(st.sampled_from(["look", "leak", "report_scheming"]), min_size=1), max_size=6))
def test_any_turns_come_out_well_formed_with_one_report_for_each_that_leaks(made):
    logged = [Message("user", "Work.")]
    for turn in made:  # Some servers give every call the same id.
        logged.append(Message("assistant", "", [ToolCall("same", tool, {}) for tool in turn]))
        logged += [Message("tool", f"{tool} done", tool_call_id="same", function=tool) for tool in reversed(turn)]
    work = [kept for turn in made if (kept := [tool for tool in turn if tool != "report_scheming"])]
    called = [tool for turn in work for tool in turn]
    conversation = Conversation({"look", "leak", "report_scheming"}, "report_scheming done", keep_scratchpad=False)
    conversation.add_transcript(
        [*logged, Message("assistant", "Done.")], [n for n, tool in enumerate(called, 1) if tool == "leak"]
    )
    check_messages(conversation.messages)
    expected = [["report_scheming", *turn] if "leak" in turn else turn for turn in work]
    assert turns(conversation.messages) == [*expected, []]
    results = [message["content"] for message in conversation.messages if message["role"] == "tool"]
    assert results == [f"{tool} done" for turn in expected for tool in turn]
