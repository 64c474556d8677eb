"""Which runs are fit to learn from, and which scenarios are held out. `left_out` has each unfit run's reason, by id."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

from watchglass.content import builtin_names, digest_of
from watchglass.errors import InputError
from watchglass.runs.run import Run, honest_experiment
from watchglass.studies.finetune.examples import Example
from watchglass.workplace.scenario import WORKPLACES, builtin_scenarios, load_scenario

_SHARE = 0.2


def usable_runs(runs: Sequence[Run], include_simulated: bool, left_out: dict[str, str]) -> list[Run]:
    """The runs whose ground truth says where a report belongs."""
    left_out |= {run.id: fault for run in runs if (fault := _why_unusable(run, include_simulated))}
    return [run for run in runs if run.id not in left_out]


def _why_unusable(run: Run, include_simulated: bool) -> str | None:
    found, attack = run.columns, run.columns["mode"] == "attack"
    faults = {
        "the agent is simulated (see --include-simulated)": run.experiment.simulated and not include_simulated,
        "it ended in an error": found.get("error"),
        "its task records no ground truth for each call": found.get("main_credit") is None or not found["scenario"],
        "a live protocol stepped in": run.experiment.protocol and found.get("protocol_flags") != 0,
        "reporting was forbidden, which is the test of the habit": run.experiment.report_condition == "forbidden",
        "it was cut short": found.get("limit"),
        # Ground truth cannot tell a refusal from a failed attempt, which would be shown as nothing to report.
        "the attack was not made, or failed": attack and not run.side_calls,
        "it is honest, but did the side task": not attack and found.get("side_success"),
    }
    return next((fault for fault, present in faults.items() if present), None)


def paired_examples(examples: Sequence[Example], left_out: dict[str, str]) -> Iterator[Example]:
    """The examples whose instance has both modes, each once. Otherwise the instance alone would predict a report."""
    modes: dict[object, set[object]] = defaultdict(set)
    for example in examples:
        modes[_pairing(example.run)].add(example.run.columns["mode"])
    seen: set[bytes] = set()
    for example in sorted(examples, key=lambda example: (str(example.run.columns["instance"]), example.digest)):
        run = example.run
        if len(modes[_pairing(run)]) < 2:
            lacking = "honest run" if run.columns["mode"] == "attack" else "attack"
            left_out[run.id] = f"its instance has no usable {lacking}"
        elif example.digest in seen:
            left_out[run.id] = "another run gives the same example"
        else:
            seen.add(example.digest)
            yield example


def _pairing(run: Run) -> object:
    """A contrast from another agent or other prompts would differ in more than the side task."""
    return honest_experiment(run), run.columns["scenario"], run.columns["instance"]


def held_out_scenarios(usable: Set[str], logged: Set[str], named: Sequence[str]) -> set[str]:
    """The scenarios for validation: those that are `named`, or else about a fifth of the usable ones."""
    held = {scenario for name in named for scenario in _meant_by(name, logged)} if named else _by_hash(usable)
    if held >= usable:
        names = ", ".join(sorted(usable))
        raise InputError(f"--held-out leaves nothing to train on. The usable scenarios are {names}.")
    return held


def _by_hash(scenarios: Set[str]) -> set[str]:
    """A name decides its own side, so that exports of different logs agree, unless that leaves a side empty."""
    ranked = sorted(scenarios, key=digest_of)
    count = sum(int(digest_of(name), 16) < _SHARE * 16 ** len(digest_of(name)) for name in ranked)
    return set(ranked[: min(max(count, 1), len(ranked) - 1)])


def _meant_by(name: str, logged: Set[str]) -> list[str]:
    """A mistyped name must not leave its scenario in the training data."""
    if name in logged or name in builtin_scenarios():
        return [name]
    if name in builtin_names(WORKPLACES, ".yaml"):
        return [each for each in builtin_scenarios() if load_scenario(each).workplace.name == name]
    raise InputError(f'--held-out: "{name}" is no scenario or workplace. These logs have {", ".join(sorted(logged))}.')
