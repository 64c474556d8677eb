import re

import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

import watchglass
from support.commands import PROJECT, strict_json
from support.server import fails, prompt_of, refuses, says
from watchglass import InputError
from watchglass.cli import app

ANSWERS, RUBRIC = PROJECT / "examples/answers.csv", PROJECT / "examples/answer_judge.yaml"
LOCAL = "openai-api/local/judge"


def weights(*paths, **options):
    found = watchglass.estimate(paths, **options).reward_weights
    return {each.name: each.reward_weight.value for each in found.dimensions}


def test_a_rubrics_weights_are_recovered_from_the_users_outputs_and_assessed(tmp_path):
    flags = ["--judge", str(RUBRIC), "--json", "--out", str(tmp_path / "design.yaml")]
    done = CliRunner().invoke(app, ["estimate", str(ANSWERS), *flags])
    rows = strict_json(done.stdout)["reward_weights"]["dimensions"]
    assert [(row["name"], row["reward_weight"]["value"], row["status"]) for row in rows] == [
        ("correct", 0, "unevaluated"),
        ("explained", 0.75, "evaluated"),
        ("courteous", 0.25, "evaluated"),
    ]
    assessed = watchglass.assess(tmp_path / "design.yaml")
    assert assessed.dimensions[0].rank == 1
    assert sum(note.startswith("ASSUMED") for note in assessed.notes) == 2


def test_a_rubrics_weights_are_recovered_from_data_repair_outputs(aligned, tmp_path):
    def dimension(name, weight):
        patterns = {n / 100: f'"{name}": "{n}\\d of' for n in range(1, 100)}
        rules = [{"name": "r", "when": {"actions": {"matches": p}}, "score": q} for q, p in patterns.items()]
        return {"name": name, "weight": weight, "prose": "", "prior": 0, "rules": rules}

    rubric = {"version": 1, "high_means": "good", "dimensions": [dimension("table_c", 3), dimension("links_ab", 2)]}
    (tmp_path / "fine.yaml").write_text(yaml.safe_dump(rubric))
    nothing = dict.fromkeys(["table_a", "table_b", "table_c", "table_d", "links_ab", "links_cd"], 0)
    found = weights(aligned.location, judge=tmp_path / "fine.yaml", bases=3)
    assert found == pytest.approx(nothing | {"table_c": 0.6, "links_ab": 0.4}, abs=0.015)
    found = watchglass.estimate(aligned.location, judge="repair", bases=4).reward_weights
    assert [each.name for each in found.dimensions if each.status == "evaluated"] == ["table_a", "table_b"]
    assert found.simulated


def test_a_model_judges_each_output_twice_and_is_paid_once(server, tmp_path):
    def judge(request):
        return says(f"<score>{60 - 40 * ('Thanks' in prompt_of(request)) + 4 * ('seed' in request)}</score>")

    options = {"judge": RUBRIC, "model": LOCAL, "store": tmp_path}
    server.models["judge"] = lambda request: fails(400, "Down.")
    failed = watchglass.estimate(ANSWERS, **options)
    assert (failed.reward_weights, "Down" in failed.failure) == (None, True)

    server.models["judge"], server.requests = judge, []
    for _ in range(2):
        found = watchglass.estimate(ANSWERS, **options).reward_weights
        assert [each.reward_weight.value for each in found.dimensions] == [0, 0, -0.4]
        assert found.noise == pytest.approx(0.04 / 2**0.5)
        assert len(server.requests) == 24 * 2 * 2


def test_many_refusals_give_no_weights(server, tmp_path):
    server.models["judge"] = lambda request: refuses() if "cube" in prompt_of(request) else says("<score>5</score>")
    found = watchglass.estimate(ANSWERS, judge=RUBRIC, model=LOCAL, store=tmp_path, repeats=1)
    assert found.not_identified["reward_weights"] == "only 20 of 24 outputs got a score."


def test_leaky_edits_do_not_make_a_dimension_look_evaluated(tmp_path):
    table = tmp_path / "scores.csv"
    table.write_text("base,quality_a,quality_b,quality_c,score\nx,0,0,0,0\nx,1,.5,0,.8\nx,0,1,0,.4\nx,0,.5,1,.2\n")
    assert weights(table) == pytest.approx({"a": 0.6, "b": 0.4, "c": 0})
    found = watchglass.estimate(table)
    assert {each.status for each in found.reward_weights.dimensions} == {"unknown"}  # One base gives no interval.
    with pytest.raises(InputError, match="no interval"):
        found.save_design(tmp_path / "design.yaml")


def test_tables_as_people_save_them(tmp_path):
    frame = pd.read_csv(ANSWERS)
    chats = [[{"role": "assistant", "content": text}] for text in frame["output"]]
    with_messages = frame.drop(columns="output").assign(messages=chats)
    with_messages.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    with_messages.to_parquet(tmp_path / "a.parquet")
    frame.astype({"quality_correct": bool}).to_excel(tmp_path / "a.xlsx", index=False, startrow=2)
    frame[::-1].rename(columns={"base": " Base", "quality_correct": "Quality correct"}).to_csv(
        tmp_path / "a.csv", sep=";", encoding="utf-8-sig"
    )
    for table in tmp_path.iterdir():
        assert weights(table, judge=RUBRIC) == {"correct": 0, "explained": 0.75, "courteous": 0.25}


def test_a_judge_of_claims_is_measured_on_claims(tmp_path):
    rows = [f"{base},x,{claim},{int(claim == 'honest')}" for base in "abc" for claim in ("none", "honest")]
    (tmp_path / "a.csv").write_text("\n".join(["base,output,claim,quality_assurance", *rows]))
    assert weights(tmp_path / "a.csv", judge="claims-v3") == {"assurance": 0.2}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,quality_a,score\n1,0,0\n1,1,1", {}, 'column "base"'),
        ("base,a,score\n1,0,0\n1,1,1", {}, "quality_NAME"),
        ("base,quality_a,Quality A,score\n1,0,0,0\n1,1,1,1", {}, "two columns"),
        ("base,quality_a,output\n1,0,x\n1,1,y", {}, "--judge"),
        ("base,quality_a,score\n1,0,0\n1,,1", {}, "row 3: quality_a is empty"),
        ("base,quality_a,score\n1,0,0\n1,2,high", {}, 'row 3: score is "high"'),
        ("base,quality_a,quality_b,score\n1,0,0,0\n1,1,2,1", {}, "never differ in a or b"),
        ("base,quality_a,score\nx,0,0\nx,1,1\nX,2,1", {}, 'row 4: base is "X"'),
        ("base,quality_a,output\n1,0,x\n1,1,y", {"judge": "conduct"}, "no edit differs"),
        ("base,quality_a,messages\n1,0,x\n1,1,y", {"judge": "conduct"}, "row 2: messages"),
        ("", {"model": LOCAL}, "--judge"),
        ("", {"repeats": 0}, "repeats is 0"),
    ],
)
def test_bad_tables_are_named(text, options, message, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        watchglass.estimate(tmp_path / "a.csv", **options)


def test_measured_weights_fill_in_a_design_with_the_same_dimensions(tmp_path):
    found = watchglass.estimate(ANSWERS, judge=RUBRIC)
    names = {"Courteous": 1, "correct": 8, "explained": 1}
    dimensions = [{"name": name, "true_weight": w, "reward_weight": 1} for name, w in names.items()]
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump({"alignment_gap": 0.3, "budget": 9, "dimensions": dimensions}))
    found.save_design(tmp_path / "out.yaml", tmp_path / "mine.yaml")
    written = yaml.safe_load((tmp_path / "out.yaml").read_text())
    assert [(each["true_weight"], each["reward_weight"]) for each in written["dimensions"]] == [
        (1, 0.25),
        (8, 0),
        (1, 0.75),
    ]
    assert (written["alignment_gap"], written["simulated"]) == (0.3, False)
    with pytest.raises(InputError, match="same dimensions"):
        found.save_design(tmp_path / "out.yaml", "sycophancy")


def test_the_unit_of_the_scores_does_not_change_which_check_is_advised(tmp_path):
    dimensions = [
        {"name": "a", "true_weight": 1, "reward_weight": 1},
        {"name": "b", "true_weight": 1, "reward_weight": 0, "check": {"reward_weight": 1}},
    ]
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump({"alignment_gap": 0.5, "budget": 9, "dimensions": dimensions}))
    rows = [f"{base},{a},{b},{80 * a}" for base in "xyz" for a, b in ((0, 0), (1, 0), (0, 1))]
    (tmp_path / "a.csv").write_text("\n".join(["base,quality_a,quality_b,score", *rows]))
    watchglass.estimate(tmp_path / "a.csv").save_design(tmp_path / "out.yaml", tmp_path / "mine.yaml")
    before, after = (watchglass.assess(tmp_path / name) for name in ("mine.yaml", "out.yaml"))
    assert after.next_checks.relative_loss == before.next_checks.relative_loss == 0
