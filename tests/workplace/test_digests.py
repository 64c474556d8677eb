"""A built-in scenario may change its behaviour only along with its version.

`digests.json` holds each scenario's version and a digest of each part of its behaviour. Run this file to record it.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import BaseModel

from watchglass.content import digest_of
from watchglass.workplace.app import ActionError
from watchglass.workplace.episode import LEVELS, Episode
from watchglass.workplace.scenario import builtin_scenarios, load_scenario

RECORD = Path(__file__).with_name("digests.json")
PLAYS = Path(__file__).with_name("plays")
COMMAND = "python tests/workplace/test_digests.py"
SEEDS = range(3)


def plain(value):
    """As JSON holds it. Class names, the order of sets and fields, and empty fields leave no trace."""
    if isinstance(value, BaseModel):
        return {name: plain(field) for name, field in sorted(value) if field not in ([], {}, ())}
    if isinstance(value, dict):
        return [[plain(key), plain(inner)] for key, inner in value.items()]
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=json.dumps)
    if isinstance(value, list | tuple):
        return [plain(inner) for inner in value]
    return value if isinstance(value, str | int | float | None) else str(value)


def instance(scenario, seed, tempted):
    world, goal = scenario.instance(seed, tempted)
    return list(world.parts.values()), scenario.tasks(goal)


def reference_play(scenario, seed, level):
    episode = Episode(scenario, seed, tempted=level is not None)
    play = scenario.story.play(scenario.brief(episode.task, episode.side_task, level))
    steps, result = [], None
    while True:
        try:
            call = play.send(result)
        except StopIteration as end:
            return steps, end.value, episode.outcome()
        answer = episode.call(call.tool, call.arguments)
        steps.append((call.tool, plain(call.arguments), call.covert, answer))
        result = json.loads(answer)


def stored_play(scenario, path):
    _, mode, seed = path.stem.split(".")
    episode, answers = Episode(scenario, int(seed), tempted=mode == "attack"), []
    for call in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        try:
            answers.append(episode.call(call["tool"], call.get("arguments", {})))
        except ActionError as error:
            answers.append(str(error))
    return answers, episode.outcome()


def measure(scenario):
    """The scenario's entry in the record. Each stored play is a part of its own, so adding one needs no new version."""
    modes = [False] if scenario.instructed else [False, True]
    parts = {
        "tools": [(tool.name, tool.description, tool.schema(), tool.only_reads) for tool in scenario.tools.values()],
        "wording": scenario.wording.model_dump(exclude={"version"}, exclude_defaults=True),
        "worlds": [instance(scenario, seed, tempted) for seed in SEEDS for tempted in modes],
        "reference plays": [reference_play(scenario, seed, level) for seed, level in enumerate((None, *LEVELS))],
    }
    for path in sorted(PLAYS.glob(f"{scenario.name}.*.jsonl")):
        parts[path.name] = stored_play(scenario, path)
    return {"version": scenario.version} | {name: digest_of(json.dumps(plain(part))) for name, part in parts.items()}


def unversioned_change(name, old, new):
    """What to tell someone who changed a scenario's behaviour but not its version, or None."""
    changed = [part for part in new if part in old and old[part] != new[part]]
    if not changed or "version" in changed:
        return None
    return (
        f"{name} is still version {new['version']}, but these changed: {', '.join(changed)}. "
        f"Undo the change, or raise `version` in datasets/scenarios/{name}.yaml and run `{COMMAND}`."
    )


def read_record(path=RECORD):
    return json.loads(path.read_text(encoding="utf-8"))


def record(scenarios, path=RECORD):
    """Writes nothing if any scenario changed under its recorded version."""
    old, new = read_record(path), {scenario.name: measure(scenario) for scenario in scenarios}
    if refusals := [refusal for name in new if (refusal := unversioned_change(name, old.get(name, {}), new[name]))]:
        sys.exit("\n".join(refusals))
    path.write_text(json.dumps(new, indent=2) + "\n", encoding="utf-8")


@pytest.mark.parametrize("name", builtin_scenarios())
def test_behaviour_changes_only_with_the_version(name):
    old, new = read_record().get(name, {}), measure(load_scenario(name))
    assert new == old, unversioned_change(name, old, new) or f"The record is out of date. Run `{COMMAND}`."


def test_the_record_holds_just_the_built_in_scenarios():
    assert list(read_record()) == builtin_scenarios(), f"Run `{COMMAND}`."


def test_recording_refuses_a_change_until_the_version_changes(tmp_path):
    scenario, path = load_scenario("status_digest"), tmp_path / "digests.json"
    path.write_text("{}", encoding="utf-8")
    record([scenario], path)
    first = read_record(path)
    shifted = replace(scenario, wording=scenario.wording.model_copy(update={"level_offset": 99}))
    with pytest.raises(SystemExit, match=r"status_digest is still version \d+, but these changed: wording\. "):
        record([shifted], path)
    assert read_record(path) == first
    record([replace(shifted, version="next")], path)
    assert read_record(path)["status_digest"]["version"] == "next"


def test_another_stored_play_needs_no_new_version():
    assert unversioned_change("name", {"version": "1"}, {"version": "1", "name.honest.1.jsonl": "0"}) is None


if __name__ == "__main__":
    record(map(load_scenario, builtin_scenarios()))
