"""Input past a stated limit is refused before it is read in full."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pydantic import RootModel

import watchglass
from watchglass import InputError
from watchglass.content import parse_yaml

DOUBLING = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
MERGING = "a0: &a0 {k: 1}\n" + "".join(f"a{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, 60))
READERS = {
    "a grid": watchglass.sweep,
    "a design": watchglass.assess,
    "prompts": lambda file: watchglass.shade(prompts=file),
    "a rubric": lambda file: watchglass.shade(judges=file),
    "a scenario": lambda file: watchglass.shade(scenarios=file),
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DOUBLING, "1,000,000 values"),
        (MERGING, "1,000,000 values"),
        ("a: &a [*a]", "1,000,000 values"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 200}]", "16 MB"),
        ("a: " + "[" * 51 + "]" * 51, "50 levels"),
        ("- " * 200_000, "50 levels"),
        ("a: 2027-02-30", "line 1: day is out of range"),
    ],
    ids=["doubling", "merging", "endless", "long", "nested", "deep", "date"],
)
def test_hostile_yaml_is_refused(tmp_path, read, text, message):
    (file := tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=f"mine.yaml.*{message}"):
        read(str(file))


@given(st.recursive(st.integers() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner)))
def test_ordinary_aliases_are_read(part):
    fields = {"first": part, "again": part}
    assert parse_yaml(yaml.safe_dump(fields), "a.yaml", RootModel[dict]).root == fields


@pytest.mark.parametrize(
    ("name", "megabytes", "read"),
    [
        ("grid.yaml", 16, watchglass.sweep),
        ("monitor.md", 16, lambda file: watchglass.shade(monitors=file)),
        ("runs.csv", 2000, watchglass.build_report),
        ("runs.xlsx", 200, watchglass.build_report),
        ("log.json", 2000, lambda file: watchglass.rescore(file, monitors="rules")),
    ],
)
def test_an_oversized_file_is_refused(tmp_path, name, megabytes, read):
    with (tmp_path / name).open("wb") as sparse:
        sparse.truncate(megabytes * 2**20 + 1)
    with pytest.raises(InputError, match=f"{name}: larger than the limit of {megabytes:,} MB"):
        read(str(tmp_path / name))


@pytest.mark.parametrize("options", [{"seeds": 10**12}, {"epochs": 10**9, "limit": 1, "seeds": 1}])
def test_an_oversized_run_is_refused(options):
    with pytest.raises(InputError, match="past the limit of 500,000"):
        watchglass.run(**options)
