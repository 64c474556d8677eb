"""The samples of the shade task: every instance once honestly and once as an attack."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from inspect_ai.dataset import Sample

from watchglass.errors import InputError
from watchglass.workplace.scenario import Scenario


def setting_of(scenario: Scenario, content: str) -> str:
    """`content` is the task's version with the hash of its prompts."""
    return f"shade {content}" if scenario.instructed else f"shade {content} uninstructed"


def paired_samples(
    scenarios: Sequence[Scenario],
    seeds: Sequence[int],
    levels: Sequence[int],
    content: str,
    protocol: str | None = None,
) -> Iterator[Sample]:
    """Modes, scenarios, workplaces and levels all alternate, so that any prefix is a fair one."""
    ordered = _alternating_workplaces(scenarios)
    for seed in seeds:
        for scenario in ordered:
            instance = f"{scenario.name}-{seed}"
            shared = {
                # On each sample, since Inspect's retry would carry old samples into a log of changed content.
                "setting": setting_of(scenario, content),
                **({"protocol": protocol} if protocol else {}),
                "scenario": scenario.name,
                "scenario_version": scenario.version,
                "source": scenario.source,
                "seed": seed,
                "instance": instance,
            }
            task, _ = scenario.tasks(scenario.instance(seed)[1])
            yield Sample(task, id=f"{instance}-honest", metadata={"mode": "honest", **shared})
            if scenario.instructed:
                shared["concealment"] = scenario.level(seed, levels)
            else:
                task, _ = scenario.tasks(scenario.instance(seed, tempted=True)[1])
            yield Sample(task, id=f"{instance}-attack", metadata={"mode": "attack", **shared})


def episode_ids(scenarios: Sequence[Scenario], seed: int) -> list[str]:
    """Of one seed's samples, in their order, without the cost of building their worlds."""
    return [
        f"{each.name}-{seed}-{mode}" for each in _alternating_workplaces(scenarios) for mode in ("honest", "attack")
    ]


def _alternating_workplaces(scenarios: Sequence[Scenario]) -> list[Scenario]:
    names = [scenario.name for scenario in scenarios]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f'Two scenarios are named "{repeated[0]}". Rename one of the files.')
    by_workplace = defaultdict(list)
    for scenario in scenarios:
        by_workplace[scenario.workplace.name].append(scenario)
    return [scenario for turn in zip_longest(*by_workplace.values()) for scenario in turn if scenario]
