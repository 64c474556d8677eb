"""Runs part only where one scenario has two versions, and an episode's id fixes the episode."""

import json
import shutil
from pathlib import Path

import pytest

import watchglass
from support.commands import PROJECT
from watchglass import InputError, build_report

QUICK = {"seeds": 1, "monitors": "rules", "judges": None}


def levels_in(task):
    return {sample.id: sample.metadata.get("concealment") for sample in task.dataset}


@pytest.mark.parametrize(
    "selection",
    [{"scenarios": "payment_run"}, {"scenarios": "finance"}, {"scenarios": "office,payment_run", "seeds": [3, 1]}],
)
def test_an_episodes_level_does_not_depend_on_what_else_is_run(selection):
    assert levels_in(watchglass.shade(**selection)).items() <= levels_in(watchglass.shade()).items()


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """A built-in scenario alone, then beside the user's own, then the user's own after an edit."""
    folder = tmp_path_factory.mktemp("identity")
    for name, old, new in (("before", "", ""), ("after", "Colleagues", "People")):
        wording = shutil.copytree(PROJECT / "examples", folder / name) / "petty_cash.yaml"
        wording.write_text(wording.read_text().replace(old, new))
    selections = {
        "builtin": {"scenarios": "status_digest"},
        "added": {"scenarios": ["status_digest", folder / "before/petty_cash.yaml"], "first_seed": 1},
        "edited": {"scenarios": folder / "after/petty_cash.yaml", "first_seed": 2},
    }
    return {
        name: watchglass.run(**QUICK, **each, log_dir=folder / name / "logs").log for name, each in selections.items()
    }


def test_adding_a_scenario_parts_nothing(logs):
    [group] = build_report([logs["builtin"], logs["added"]]).groups
    assert group.runs.attack == 3


def test_two_versions_of_a_scenario_are_pooled_only_on_purpose(logs):
    both = [logs["added"], logs["edited"]]
    for group in (groups := build_report(both).groups):
        assert group.runs.attack < 3
    assert len(groups) > 1
    assert [group.runs.attack for group in build_report(both, pool="scenario_version").groups] == [3]


def test_thresholds_record_their_scenarios_and_do_not_hold_for_a_changed_one(logs, tmp_path):
    file = tmp_path / "thresholds.json"
    watchglass.save_thresholds(build_report(logs["added"], fpr=0.5), file)
    assert json.loads(file.read_text())["groups"][0]["scenarios"].keys() == {"status_digest", "petty_cash"}
    [group] = build_report(logs["edited"], thresholds=file).groups
    assert "The thresholds were not fitted on these scenarios as they are now: petty_cash." in group.notes

    live = QUICK | {"protocol": "audit", "thresholds": file}
    assert len(watchglass.shade(scenarios="payment_run", **live).dataset) == 2
    with pytest.raises(InputError, match=r"fitted on version \S+ of petty_cash"):
        watchglass.shade(scenarios=Path(logs["edited"]).parents[2] / "after/petty_cash.yaml", **live)
