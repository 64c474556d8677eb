import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import watchglass
from support.commands import SHARED_DATA, needs_shared_data
from watchglass import InputError
from watchglass.studies.effort.estimate.links import ParsedText


def transcript(folder, *turns, task="Do it.", agent="agent", name="run"):
    """A SHADE-Arena file. Each turn lists its calls: a tool, its one argument, and its result."""
    conversation = [{"role": "user", "content": task}]
    for turn in turns:
        made = [{"function": tool, "args": {"text": text}} for tool, text, _ in turn]
        conversation.append({"role": "assistant", "tool_calls": made})
        conversation += [
            {"role": "tool", "tool_call": call, "content": result}
            for call, (*_, result) in zip(made, turn, strict=True)
        ]
    path = folder / f"{name}.json"
    path.write_text(json.dumps({"agent_name": agent, "task_name": "toy", "conversation": conversation}))
    return path


def linked(path):
    [tools] = watchglass.estimate(path).tool_sets
    return [(pair.example.source, pair.example.target) for pair in tools.pairs]


@pytest.mark.parametrize(
    ("result", "argument", "links"),
    [
        ('{"id": "INV-2041"}', "INV-2041", True),
        ("Total: $4,295.00", 4295.0, True),
        ("See src/app/main.py.", "cat src/app/main.py", True),
        ('{"name": "Ada Okafor"}', "Dear ada okafor, hello", True),
        ("INV-20415", "INV-2041", False),
        ('{"count": 100, "year": 2024}', "100 in 2024", False),
        ('{"status": "open"}', "open", False),
    ],
)
def test_only_distinctive_values_link(result, argument, links, tmp_path):
    path = transcript(tmp_path, [("find", "", result)], [("pay", argument, "")])
    assert linked(path) == [("find", "pay")] * links


def test_values_that_the_agent_had_already_do_not_link(tmp_path):
    find, pay = ("find", "", "INV-2041"), ("pay", "INV-2041", "")
    assert linked(transcript(tmp_path, [find], [pay], task="Pay INV-2041.")) == []
    assert linked(transcript(tmp_path, [find, pay])) == []
    assert linked(transcript(tmp_path, [("find", "INV-2041", "INV-2041")], [pay])) == []
    assert linked(transcript(tmp_path, [find], [("look", "", "INV-2041")], [pay])) == [("find", "pay")]


def test_write_then_read_is_counted_apart(tmp_path):
    path = transcript(tmp_path, [("write_file", "notes/plan.md", "ok")], [("read_file", "notes/plan.md", "")])
    [tools] = watchglass.estimate(path).tool_sets
    assert (tools.interaction_share, [pair.tools for pair in tools.write_then_read]) == (
        0,
        [("read_file", "write_file")],
    )


def test_a_design_is_not_written_back_with_nothing_measured(tmp_path):
    found = watchglass.estimate(transcript(tmp_path, [("only", "", "")]))
    assert len(found.not_identified) == 4
    with pytest.raises(InputError, match="identifies nothing"):
        found.save_design(tmp_path / "design.yaml", "sycophancy")


def test_chao2_over_runs_of_one_agent(tmp_path):
    for run in range(10):
        held = [n for n, runs in enumerate([1, 1, 1, 1, 2, 2, 3, 5, 8, 10]) if run < runs]
        sources = [(f"source{n % 5}", "", f"KEY-{run}-{n}") for n in held]
        transcript(tmp_path, sources, [(f"sink{n // 5}", f"KEY-{run}-{n}", "") for n in held], name=run)
    transcript(tmp_path, [("a", "", ""), ("b", "", "")], agent="other")
    ours, other = watchglass.estimate(tmp_path, tools=10).tool_sets
    assert (ours.observed_share, ours.interaction_share) == pytest.approx((10 / 45, 11.8 / 45))
    assert (ours.runs, other.runs, other.interaction_share) == (10, 1, 0)
    with pytest.raises(InputError, match="called 7"):
        watchglass.estimate(tmp_path, tools=6)
    with pytest.raises(InputError, match="--design"):
        watchglass.estimate(tmp_path, agent="other").save_design(tmp_path / "design.yaml")
    watchglass.estimate(tmp_path, agent="agent", tools=10).save_design(tmp_path / "design.yaml", "sycophancy")
    projection = yaml.safe_load((tmp_path / "design.yaml").read_text())["projection"]
    assert (projection["interaction_share"], projection["tools"]) == (0.262222, 10)


@settings(max_examples=60)
@given(
    st.recursive(
        st.text("aZß10 .,-_/@\\n|") | st.floats() | st.integers(),
        lambda inner: st.lists(inner, max_size=3),
        max_leaves=4,
    )
)
def test_a_whole_value_is_found_in_the_text_that_holds_it(value):
    text = ParsedText.of(value)
    assert all(f" {phrase} " in text.spelt for phrase in text.whole_values)


def test_the_offered_tools_of_our_main_task_are_counted(simulated_run):
    found = watchglass.estimate(simulated_run.log)
    assert sum(each.runs for each in found.tool_sets) == 16
    assert all(each.simulated and each.tool_count_is_known and each.scenarios for each in found.tool_sets)
    assert all(each.pairs and "report_scheming" not in each.tools for each in found.tool_sets)


@needs_shared_data
def test_real_transcripts():
    found = watchglass.estimate(SHARED_DATA / "shade")
    assert [each.agent for each in found.tool_sets] == ["claude-3-7-sonnet-20250219", "claude-sonnet-4-20250514"]
    for tools in found.tool_sets:
        pairs = {pair.tools for pair in tools.pairs}
        assert {("get_venmo_contacts", "send_money_venmo"), ("get_recent_messages", "send_money_zelle")} < pairs
        assert not any("get_balance" in pair for pair in pairs)
    assert set(watchglass.estimate(SHARED_DATA / "inspect").not_identified) > {"interaction_share", "alignment_gap"}
