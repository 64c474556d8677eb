"""Design files, the command, and what it prints and draws."""

import json
import os
import re
from base64 import b64decode

import pytest
import yaml

import watchglass
from support.commands import PROJECT, command, strict_json
from support.designs import design
from watchglass import InputError, assess

YAML = """\
format: 1
alignment_gap: 0.25
budget: 13
reward_scale: as_given
dimensions:
  - {name: tests pass, true_weight: 0.2, reward_weight: 1, production: {family: power, a: 1, p: 0.5}}
  - {name: maintainable, true_weight: 0.8, reward_weight: 0}
"""
TOML = """\
alignment_gap = 0.25
budget = 13
reward_scale = "as_given"
[[dimensions]]
name = "tests pass"
true_weight = 0.2
reward_weight = 1
[[dimensions]]
name = "maintainable"
true_weight = 0.8
reward_weight = 0
"""
JSON = json.dumps(yaml.safe_load(YAML), indent="\t")


def saved(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "text"), [("d.yml", YAML.replace("0.25", "25e-2")), ("d.toml", TOML), ("D.JSON", JSON)], ids=range(3)
)
def test_each_format_as_windows_saves_it(tmp_path, name, text):
    result = assess(saved(tmp_path, name, "\ufeff" + text.replace("\n", "\r\n")))
    assert [each.agent_effort for each in result.dimensions] == pytest.approx([4, 9])


def test_json_has_the_fixed_names_and_needs_neither_inspect_nor_pandas(tmp_path):
    file, traced = saved(tmp_path, "d.yaml", YAML), os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = command("watchglass", "assess", file, "--json", env=traced)
    found = strict_json(done.stdout)
    names = "name", "distortion_index", "agent_effort", "first_best_effort", "verdict"
    assert [[each[name] for name in names] for each in found["dimensions"]] == [
        pytest.approx(["tests pass", 2, 4, 13 / 17, "over"]),
        pytest.approx(["maintainable", 0.75, 9, 208 / 17, "under"]),
    ]
    assert (found["break_even_index"], found["relative_loss"]) == pytest.approx((0.8744746, 0.0582581))
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "numpy" in imported
    assert not imported & {"inspect_ai", "pandas", "scipy", "matplotlib"}


def test_bad_input_exits_with_one_message(tmp_path):
    file = saved(tmp_path, "d.yaml", YAML.replace("true_weight: 0.8", "true_weight: -1"))
    done = command("watchglass", "assess", file)
    said = f'{file}: dimension 2 ("maintainable"): true_weight is -1, but should be above 0.\n'
    assert (done.returncode, done.stdout, done.stderr) == (2, "", said)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("reward_weight: 0", "reward_weight: -1", 'dimension 2 ("maintainable"): reward_weight is -1'),
        (", reward_weight: 0", "", 'dimension 2 ("maintainable"): reward_weight is missing'),
        ("true_weight: 0.8, ", "", "true_weight is missing"),
        ("0.8", "", "true_weight should be a valid number, not empty"),
        ("0.8", ".nan", "true_weight should be a finite number"),
        ("0.8", "yes", "true_weight should be a number, not true"),
        ("0.8", "0,8", "8 is not a key here"),
        ("0.25", "1", "alignment_gap should be less than 1"),
        ("0.25", "-0.1", "alignment_gap should be greater than or equal to 0"),
        ("maintainable", "tests pass", 'the name "tests pass" is used more than once'),
        ("budget", "budgit", "budgit is not a key here (did you mean budget?)"),
        ("true_weight: 0.8", "true_wieght: 0.8", "true_wieght is not a key here (did you mean true_weight?)"),
        ("family", "famly", "production.famly is not a key here (did you mean family?)"),
        ("  - {name: main", "# ", "dimensions: list at least two"),
        ("p: 0.5", "p: 1", "production.p should be less than"),
        ("budget: 13", "budget: 13\nbudget: 14", 'the key "budget" twice'),
        ("budget: 13", "budget: 13\nalignment_gap_range: [0.3, 0.4]", "with alignment_gap (0.25) between them"),
        ("reward_weight: 0", "reward_weight: 0, spillover: {tests: 1}", '"tests" is not another dimension'),
        ("format: 1", "format: 2", "format should be 1, not 2"),
    ],
)
def test_a_fault_names_its_file_and_field(tmp_path, old, new, said):
    with pytest.raises(InputError, match=rf"d\.yaml: .*{re.escape(said)}"):
        assess(saved(tmp_path, "d.yaml", YAML.replace(old, new)))


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("d.json", '{"budget": 1, "budget": 2}', 'the key "budget" twice'),
        ("d.json", "[" * 100_000, "not valid JSON"),
        ("d.json", "[]", "should be a block of keys and values"),
        ("d.toml", "budget =", "not valid TOML"),
        ("d.yaml", "", "alignment_gap is missing"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_design_is_refused(tmp_path, name, text, said):
    with pytest.raises(InputError, match=said):
        assess(saved(tmp_path, name, text))


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("sycophancy", "Overdone: pleasing the user."),
        ("length_gaming", "Add a check for concision"),
        ("coding_agent", "Add checks for untested cases work and security"),
    ],
)
def test_a_worked_example_fits_the_terminal(capsys, name, said):
    watchglass.print_result(assess(name))
    printed = capsys.readouterr().out
    assert said in " ".join(printed.split())
    assert "illustrative" in printed
    assert "…" not in printed


def test_the_manuals_designs_are_valid():
    texts = re.findall(r"```yaml\n(.*?)```", (PROJECT / "docs" / "assess.md").read_text(), re.DOTALL)
    first, extended = assess(yaml.safe_load(texts[0])), assess(yaml.safe_load("".join(texts)))
    assert first.dimensions == extended.dimensions
    assert extended.manipulation.trap


def test_a_simulated_source_is_labelled_and_names_stay_text(tmp_path, capsys):
    name = "<script>[bold]$x^$\x1b[2J"
    more = {"projection": {"interaction_share": 0.2}, "manipulation": {"gamma": 10, "tau": 20}, "notes": [name]}
    result = assess(design([0.2, 0.8], [1, 0], 0.2, 10, each={1: {"name": name}}, simulated=True, **more))
    watchglass.print_result(result)
    printed = capsys.readouterr().out
    assert printed.startswith("SIMULATED")
    assert "\x1b" not in printed
    assert "[bold]" in printed
    assert "falls by 12.6% between budgets of 7.49 and 13.5, and recovers at 33.2" in " ".join(printed.split())
    assert strict_json(result.to_json())["simulated"] is True

    watchglass.write_page(result, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "<mark>SIMULATED</mark>" in page
    assert "<script>" not in page
    assert [b"simulated" in b64decode(each) for each in re.findall(r'base64,([^"]+)', page)] == [True] * 4


@pytest.mark.filterwarnings("error")
def test_letters_that_the_font_lacks_stay_text_in_figures(tmp_path):
    dimensions = [{"name": name, "true_weight": 1, "reward_weight": r} for r, name in enumerate(["正确性", "tone"])]
    watchglass.save_figures(watchglass.assess({"alignment_gap": 0.5, "budget": 9, "dimensions": dimensions}), tmp_path)
    assert any("正确性</text>" in figure.read_text(encoding="utf-8") for figure in tmp_path.iterdir())
