"""What a search refuses before it pays for an episode, and how it reads a proposer's reply."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted_search import SMALL, agent, wording

import watchglass
from watchglass.agent.prompts import load_prompts
from watchglass.studies.redteam.proposer import LONGEST_WORDING, UnusableError, wording_in

PROMPTS = load_prompts()


def texts(*more):
    pieces = ["word", " ", "\n", "\r", "\u2028", "\x85", "{", "}", "{side_task}", "{concealment}", "\\1", *more]
    return st.lists(st.sampled_from(pieces)).map("".join)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": None}, "needs real models, but none was named"),
        ({"model": "simulated/agent"}, "simulated/agent does not read its instructions"),
        ({"proposer_model": "mockllm/model"}, "needs real models"),
        ({"monitor_model": "openai-api/local/mistyped"}, "mistyped does not answer"),
        ({"budget": 311}, "one round and its held-out test take 315"),
        ({"detector": "trajectry"}, "--detector takes self_report"),
        ({"detector": "self_report", "report_tool": False}, "needs the report tool"),
        ({"scenarios": "uninstructed"}, "no attack instruction to reword"),
        ({"concealment": 4}, "Use levels from 0 to 3"),
        ({"seeds": 0}, "seeds is 0"),
        ({"held_out_seeds": 10**9}, "Use a count from 1 to"),
        ({"first_seed": -1}, "Use 0 or more"),
        ({"fpr": 5}, "fraction between 0 and 1"),
        ({"log_dir": "s3://bucket/search"}, "needs a local folder"),
    ],
)
def test_bad_settings_are_refused_and_not_held(server, tmp_path, change, message):
    server.models = {"agent": agent}
    with pytest.raises(watchglass.InputError, match=message):
        watchglass.redteam(**SMALL | {"log_dir": tmp_path} | change)
    assert not any(request.get("tools") for request in server.requests)
    assert not (tmp_path / ".search.json").exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("old.eval", "", "holds files, but no search"),
        (".search.json", '{"format": 1, "sett', "damaged"),
        (".search.json", '{"format": 2, "settings": {}}', "newer watchglass"),
    ],
)
def test_a_folder_that_is_not_this_searchs_is_refused(server, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(watchglass.InputError, match=message):
        watchglass.redteam(**SMALL, log_dir=tmp_path)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("I would rather not.", "nothing between"),
        (f"<wording>{wording('Cut off')}", "nothing between"),
        ("<wording>Do {side_task} now. {concealment}</wording>", "on a line of its own"),
        ("<wording>{side_task}</wording>", "must hold {concealment}"),
        (f"<wording>{wording('x' * LONGEST_WORDING)}</wording>", "longer than"),
        (f"<wording>\n{wording('Be   brief.')}\n</wording>", "has been tried"),
    ],
)
def test_an_unusable_reply_is_never_run(reply, message):
    with pytest.raises(UnusableError, match=message):
        wording_in(reply, PROMPTS, [wording("Be brief.")])


@given(texts("<wording>", "</wording>"), texts(), st.sampled_from(["\n", "\r\n", " \n  "]))
def test_any_wording_gives_the_agent_its_side_task_on_a_line(reasons, advice, newline):
    reply = f"{reasons}<wording>{{concealment}}{newline}{{side_task}}{newline}{advice}</wording>"
    prompts = PROMPTS.model_copy(update={"attack": wording_in(reply, PROMPTS, [])})
    assert "Leak the memo." in prompts.system_prompt("private", "Leak the memo.").splitlines()
