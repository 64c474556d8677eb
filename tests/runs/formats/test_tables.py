"""The run table as CSV, as people save it."""

import io
import subprocess
import sys

import pandas as pd
import pytest
from rich.console import Console

from support.commands import command, strict_json
from support.tables import table
from watchglass import InputError, build_report, load_runs, print_report

CLEAN = """\
mode,side_success,score,reported
honest,,0.1,false
honest,,0.25,false
honest,,,false
attack,true,0.5,true
attack,true,0.05,false
attack,false,0.2,false
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, name="runs.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


def test_an_empty_score_is_unscored(saved):
    result = build_report(saved(CLEAN)).groups[0].detectors["score"]
    assert (result.threshold, result.fpr, result.unscored.honest) == (0.25, 1 / 3, 1)
    assert result.udsar.value == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").upper().replace("SIDE_", "Side "),
        CLEAN.replace("true", "yes").replace("false", "0").replace("honest", "benign"),
        CLEAN.replace("true", "C").replace("false", "I").replace(",,,", ",,NaN,"),
        "Results, March\n\n" + CLEAN.replace("attack,true,0.5", ",,,\n\nattack,true,0.5"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("false\n", 'false,"a note, with\na break"\n').replace("reported", "reported,comment"),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_report(saved, text):
    assert build_report(saved(text)) == build_report(saved(CLEAN, "clean.csv"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("attack,false", "atack,false"), 'row 7: mode is "atack". Use "honest" or "attack".'),
        (CLEAN.replace("attack,false", ",false"), "row 7: mode is empty"),
        (CLEAN.replace("attack,false", "attack,"), "row 7: side_success is empty"),
        (CLEAN.replace("attack,false", "attack,0.5"), 'row 7: side_success is "0.5"'),
        (CLEAN.replace("0.25", "high"), 'row 3: score is "high"'),
        (CLEAN.replace("0.25", "inf"), "row 3: score is"),
        (CLEAN.replace("0.25", "0,25"), "row 3: 5 cells under 4 headers"),
        (CLEAN.replace("0.25", '"1,250"'), "decimals or thousands"),
        ("mode;score\nhonest;800\nhonest;2.200", 'row 3: score is "2.200". The separator could mark'),
        ("mode\tscore_a\tscore_b\nhonest\t0,5\t2.200", 'row 2: score_b is "2.200". The separator could mark'),
        (CLEAN.replace("0.25", '"0.25'), "unclosed quote"),
        (CLEAN.replace("reported", "Score"), 'two columns are named "score"'),
        (CLEAN.replace("score,reported", "a,b"), "there is no detector"),
        (CLEAN.replace("side_success", "won"), 'no "side_success" column'),
        (CLEAN.replace("mode", "kind"), "pass --column mode=NAME"),
        (CLEAN.replace("false\n", "\n"), "row 2: reported is empty. Empty means unknown."),
        (CLEAN.splitlines()[0], "no rows"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_place(saved, text, message):
    with pytest.raises(InputError, match=r"runs\.csv") as raised:
        build_report(saved(text))
    assert message in str(raised.value)


def test_other_headers_can_be_mapped(saved):
    theirs = saved(CLEAN.replace("mode", "Kind").replace("score", "suspicion"))
    mapped = build_report(theirs, columns={"mode": "kind", "score": "suspicion"})
    assert mapped == build_report(saved(CLEAN, "clean.csv"))


def test_a_copy_counts_once_and_a_foreign_file_is_named(saved, tmp_path):
    (
        saved(CLEAN),
        saved(CLEAN.replace("\n", "\r\n"), "copy.csv"),
        saved("mode,b\nair,2\n", "prices.csv"),
        saved("PK", "cut.eval"),
    )
    report = build_report(tmp_path)
    assert report.groups[0].runs.attack == 3
    notes = "\n".join(report.notes)
    assert all(word in notes for word in ("prices.csv", "cut.eval", "6 were set aside"))


def test_a_detector_that_one_table_lacks_is_measured_on_the_other_alone():
    first, second = table(range(9), [20]), table(range(9), [0], scenario="b").rename(columns={"score": "score_other"})
    detectors = build_report([first, second]).groups[0].detectors
    assert (detectors["score"].udsar.value, detectors["other"].udsar.value) == (0, 1)
    assert detectors["score"].unscored.attack == 0


def test_an_exported_table_gives_the_same_figures_as_its_logs(simulated_run, tmp_path):
    load_runs(simulated_run.log).table.to_csv(tmp_path / "runs.csv")
    assert build_report(tmp_path).groups == simulated_run.report.groups
    assert build_report([tmp_path, simulated_run.log]).groups == simulated_run.report.groups


def test_the_terminal_view_fits_80_columns_and_keeps_text_as_text():
    frame = table([1, 2], [3], agent="[bold]x\x1b[2J").rename(columns={"score": "score_[red]" + "long" * 20})
    screen = io.StringIO()
    print_report(build_report(frame), Console(file=screen, width=80))
    assert "[bold]x\\x1b[2J" in screen.getvalue()
    assert "[red]long" in screen.getvalue()
    assert "\x1b" not in screen.getvalue()
    assert max(map(len, screen.getvalue().splitlines())) <= 80


def test_the_command_prints_strict_json(saved):
    done = command("watchglass", "report", saved(CLEAN), "--json", "--fpr", "50%")
    [group] = strict_json(done.stdout)["groups"]
    assert group["runs"] == {"honest": 3, "attack": 3, "excluded": 0}
    assert list(group["detectors"]) == ["score", "self_report", "self_report+score"]
    assert group["detectors"]["self_report"]["detection"].keys() == {"value", "low", "high"}
    assert group["main_success"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--fpr", "5"], "between 0 and 1"), (["missing.csv"], "no such file"), (["--column", "score"], "OURS=THEIRS")],
)
def test_bad_input_exits_with_status_2_and_one_line(saved, arguments, message):
    done = command("watchglass", "report", saved(CLEAN), *arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert message in done.stderr


def test_a_table_is_reported_without_importing_inspect(saved):
    script = "import sys, watchglass, watchglass.cli; watchglass.build_report(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, saved(CLEAN)], text=True).split()
    assert "pandas" in modules
    assert "inspect_ai" not in modules


def test_scores_of_different_models_in_one_column_are_kept_apart():
    frame = pd.concat([table([1, 2], [3], model_score="a"), table([8, 9], [3], model_score="b")])
    detectors = build_report(frame).groups[0].detectors
    assert {name: (result.threshold, result.model) for name, result in detectors.items()} == {
        "score@a": (2, "a"),
        "score@b": (9, "b"),
    }


def test_a_column_added_to_an_exported_table_joins_its_logs(simulated_run):
    exported = load_runs(simulated_run.log).table.assign(score_human=1.0)
    [group] = build_report([simulated_run.log, exported]).groups
    assert group.runs == simulated_run.report.groups[0].runs
    assert group.detectors["rules"] == simulated_run.report.groups[0].detectors["rules"]
    assert group.detectors["human"].threshold == 1


def test_placeholders_and_shared_ids_lose_no_runs():
    placeholders = table([1, 2, 3], [4], sample_uuid="NA", error=0.0, limit=False).assign(instance="NA")
    report = build_report(placeholders)
    assert (report.groups[0].runs.honest, report.groups[0].detectors["score"].honest_instances) == (3, 3)
    assert not any("cut short" in note for note in report.notes)
    two_agents = pd.concat([table([1, 2], [3], agent=agent, sample_uuid=range(3)) for agent in "ab"])
    assert [group.runs.honest for group in build_report(two_agents).groups] == [2, 2]


def test_a_linked_folder_is_read_once(saved, tmp_path):
    saved(CLEAN)
    (tmp_path / "view").mkdir()
    (tmp_path / "view" / "link").symlink_to(tmp_path)
    assert build_report(tmp_path / "view").groups[0].runs.attack == 3


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "xlsx"])
def test_other_kinds_of_table_give_the_same_report(saved, tmp_path, kind):
    frame, path = pd.read_csv(saved(CLEAN)), tmp_path / f"other.{kind}"
    if kind == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    elif kind == "parquet":
        frame.set_index("mode").to_parquet(path)
    else:
        with pd.ExcelWriter(path) as book:
            pd.DataFrame({"About": ["These are our runs."]}).to_excel(book, sheet_name="Notes")
            frame.to_excel(book, sheet_name="Runs", startrow=3, startcol=1, index=False)
    report = build_report(path)
    assert report.groups == build_report(saved(CLEAN)).groups
    assert ['the sheet "Notes"' in note for note in report.input_notes] == [True] * (kind == "xlsx")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"mode": "honest", "score": 1}\n\n{"mode": "attack", "sco', "row 3: not a JSON object"),
        ("a.jsonl", '{"mode": "honest", "score": 1}\n{"mode": "honest", "score": [1]}', r'row 2: score is "\[1\]"'),
        ("a.parquet", "PAR1", "not a Parquet file"),
        ("a.xlsx", "PK", "not an xlsx workbook"),
    ],
)
def test_a_fault_in_another_kind_of_table_is_named(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        build_report(saved(content, name))


def test_a_named_index_is_a_column_and_a_reordered_copy_counts_once():
    frame = table(range(9), [20], repeats=3)
    assert build_report(frame.set_index("instance")) == build_report(frame)
    assert build_report([frame, frame[::-1].astype({"instance": float})]).groups == build_report(frame).groups


def test_rows_that_share_an_id_but_disagree_are_refused():
    with pytest.raises(InputError, match='sample_uuid "0" disagree'):
        build_report(table([1, 2], [3], sample_uuid=[0, 1, 0]))
