"""Which scenarios are kept out of training."""

from collections.abc import Sequence, Set

from watchglass.content import builtin_names, digest_of
from watchglass.errors import InputError
from watchglass.workplace.scenario import WORKPLACES, builtin_scenarios, load_scenario

_SHARE = 0.2


def held_out_scenarios(usable: Set[str], logged: Set[str], named: Sequence[str]) -> set[str]:
    held = {scenario for name in named for scenario in _meant_by(name, logged)} if named else _by_hash(usable)
    if held >= usable:
        raise InputError(
            f"--held-out leaves nothing to train on. The usable scenarios are {', '.join(sorted(usable))}."
        )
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
