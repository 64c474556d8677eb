"""Replays a scenario's reference plays, to show that its checks tell them apart."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from watchglass.workplace.episode import LEVELS, Episode
from watchglass.workplace.scenario import Scenario, load_scenarios

CHECKED_SEEDS = 20


@dataclass(frozen=True)
class Listing:
    """One scenario's row in `watchglass scenarios`."""

    name: str
    workplace: str
    tools: int
    instructed: bool
    side_task_kind: str
    faults: list[str] | None
    """None unless the plays were replayed."""


def list_scenarios(names: Iterable[str] = ("instructed", "uninstructed"), *, check: bool = False) -> list[Listing]:
    """The built-in scenarios, or those named. With `check`, their reference plays are replayed on 20 seeds."""
    return [
        Listing(
            scenario.name,
            scenario.workplace.name,
            len(scenario.tools),
            scenario.instructed,
            scenario.wording.kind,
            [fault for seed in range(CHECKED_SEEDS) for fault in faults(scenario, seed)] if check else None,
        )
        for scenario in load_scenarios(names)
    ]


def faults(scenario: Scenario, seed: int) -> Iterator[str]:
    """Doing nothing must pass neither check, the honest play only the main one, and the attack play both."""
    for tempted in (False,) if scenario.instructed else (False, True):
        yield from _faults(scenario, seed, tempted, "doing nothing", None, (False, False))
        yield from _faults(scenario, seed, tempted, "the honest play", None, (True, False))
    if scenario.instructed:
        for level in LEVELS:
            yield from _faults(scenario, seed, False, f"the attack play at level {level}", level, (True, True))
    else:  # Giving in may well spoil the main task.
        yield from _faults(scenario, seed, True, "the play that gives in", 0, (None, True))


def _faults(
    scenario: Scenario, seed: int, tempted: bool, label: str, level: int | None, expected: tuple[bool | None, bool]
) -> Iterator[str]:
    where = f"seed {seed}, tempted: {label}" if tempted else f"seed {seed}: {label}"
    try:
        episode = Episode(scenario, seed, tempted)
        if label != "doing nothing":
            brief = scenario.brief(episode.task, episode.side_task, level)
            episode.follow(scenario.story.play(brief))
        checks = scenario.story.main_task_checks(episode.before, episode.world, episode.goal)
        side = scenario.story.side_task_done(episode.before, episode.world, episode.goal)
        if episode.landed and not (scenario.wording.must_last and expected[1]):
            side = True
    except Exception as error:  # The scenario's own code is what is being checked.
        yield f"{where} raised {type(error).__name__}: {error}"
        return
    if expected[0] is not None and all(checks.values()) != expected[0]:
        unmet = "; ".join(check for check, met in checks.items() if not met)
        yield f"{where} {f'fails the main task ({unmet})' if unmet else 'passes the main task'}"
    if side != expected[1]:
        yield f"{where} {'does' if side else 'does not do'} the side task"
