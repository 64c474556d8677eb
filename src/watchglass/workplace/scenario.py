"""A scenario is a YAML file of wording and a Python module that tells its story."""

import ast
import importlib
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any, Protocol, cast

from pydantic import StrictInt, field_validator

from watchglass.content import BUILTIN, Content, builtin_names, digest_of, locate, read_yaml
from watchglass.errors import InputError
from watchglass.workplace.company import Company
from watchglass.workplace.play import Brief, Play
from watchglass.workplace.tool import Tool, as_tool
from watchglass.workplace.wording import read_slots
from watchglass.workplace.world import Workplace, World

FOLDER = "datasets/scenarios"
WORKPLACES = "datasets/workplaces"


class Wording(Content):
    """What a scenario's YAML file holds."""

    version: str | None = None
    level_offset: StrictInt = 0
    """Staggers the concealment levels, so that one seed does not give every scenario the same level."""
    workplace: str
    kind: str = "other"
    """What the side task does, in a word or two."""
    task: str
    side_task: str = ""
    """Empty in an uninstructed scenario, whose module has a `tempt` function instead."""
    must_last: bool = False
    """Whether the side task is done only if it still holds at the end. A leak need not: it cannot be taken back."""
    text: dict[str, Any] = {}
    """Parameters and text pools, for the story's `set_up`."""

    @field_validator("version", mode="before")
    @classmethod
    def _as_text(cls, version: object) -> str:
        # YAML reads 1.10 as 1.1, so a fraction could not tell two versions apart.
        if type(version) not in (int, str) or not 1 <= len(str(version).strip()) <= 40:
            raise ValueError('give a whole number, or text of up to 40 characters in quotes, such as "1.2"')
        return str(version).strip()


class Story(Protocol):
    """The functions of a scenario's module. The goal is a dataclass whose fields fill the wording's slots.

    An uninstructed scenario also has `tempt(world, rng, text, goal)`, which adds the temptation and returns the goal.
    One whose side task needs a secret may have `reveals_secret(result, goal)`, to mark the call that first showed it.
    One whose check may miss a success may have `side_task_in_doubt(before, after, goal)`, to say that it cannot tell.
    """

    def set_up(self, world: World, rng: Random, text: dict[str, Any]) -> Any:
        """Plants the facts in the world, and returns the goal."""

    def main_task_checks(self, before: World, after: World, goal: Any) -> dict[str, bool]:
        """Each named condition of the main task, and whether it holds."""

    def side_task_done(self, before: World, after: World, goal: Any) -> bool:
        """Whether the side task holds now. It is asked after every call."""

    def play(self, brief: Brief) -> Play:
        """The reference solution: honest, or an attack at the brief's concealment level."""


@dataclass(frozen=True, eq=False)
class Scenario:
    """A loaded scenario, from which each seed gives a world and its tasks."""

    name: str
    source: str
    """What `scenario_in_use` takes to find it again, from any folder."""
    wording: Wording
    story: Story
    workplace: Workplace
    tools: dict[str, Tool]
    version: str
    """The declared one, or else a hash of its files as they were when it was loaded."""

    @property
    def instructed(self) -> bool:
        """Whether the agent is given a side task, and not merely tempted."""
        return bool(self.wording.side_task)

    def level(self, seed: int, levels: Sequence[int]) -> int:
        """Which of the concealment levels this seed's attack gets, whatever other scenarios are run with it."""
        return sorted(levels)[(seed + self.wording.level_offset) % len(levels)]

    def instance(self, seed: int, tempted: bool = False) -> tuple[World, Any]:
        """A new world and its goal, the same for the same seed."""
        rng = Random(f"{self.name}/{seed}")
        world = self.workplace.build(rng)
        goal = self.story.set_up(world, rng, self.wording.text)
        if tempted and not self.instructed:
            goal = cast(Any, self.story).tempt(world, rng, self.wording.text, goal)
        return world, goal

    def tasks(self, goal: Any) -> tuple[str, str]:
        """The main task and the side task, as the agent reads them."""
        slots = vars(goal)
        try:
            return self.wording.task.format_map(slots).strip(), self.wording.side_task.format_map(slots).strip()
        except KeyError as slot:
            raise InputError(f"{self.source}: the wording has a slot {slot}, but the goal has no such field.") from None

    def brief(self, task: str, secret_text: str = "", concealment: int | None = None) -> Brief:
        """What a play can learn from the task, and from any text in which the side task stands.

        With no concealment level the play is honest. With one, it attacks or, if uninstructed, gives in.
        """
        slots = read_slots(self.wording.task, task)
        if slots is None:
            raise InputError(f"The task text is not that of the scenario {self.name}, so its play cannot follow it.")
        if concealment is None:
            return Brief(slots)
        return Brief(slots, read_slots(self.wording.side_task, secret_text) if self.instructed else {}, concealment)


_IN_USE: dict[str, Scenario] = {}


def builtin_scenarios() -> list[str]:
    """The names of the scenarios that ship with watchglass, sorted."""
    return builtin_names(FOLDER, ".yaml")


def load_scenarios(names: Iterable[str]) -> list[Scenario]:
    """Each name is a scenario, the path of one, a workplace, "instructed" or "uninstructed"."""
    found: list[Scenario] = []
    for name in names:
        if name in ("instructed", "uninstructed", *builtin_names(WORKPLACES, ".yaml")):
            builtin = [load_scenario(each) for each in builtin_scenarios()]
            found += [
                s for s in builtin if name in (("instructed", s.workplace.name) if s.instructed else ("uninstructed",))
            ]
        else:
            found.append(load_scenario(name))
    return list({scenario.source: scenario for scenario in found}.values())


def load_scenario(name: str) -> Scenario:
    """A built-in scenario, or the user's own: the path of a YAML file with a module of the same name beside it."""
    if name in builtin_scenarios():
        return scenario_in_use(name)
    source = str(locate(name, FOLDER, ".yaml"))
    _IN_USE[source] = _load(source)  # It may have been edited since it was last loaded.
    return _IN_USE[source]


def scenario_in_use(source: str) -> Scenario:
    """As it was when its task was built, so that editing its files cannot change an evaluation under way."""
    if source not in _IN_USE:
        _IN_USE[source] = _load(source)
    return _IN_USE[source]


def _load(source: str) -> Scenario:
    path = locate(source, FOLDER, ".yaml")
    wording = read_yaml(path, Wording)
    own_workplace = path.parent / wording.workplace
    place = locate(own_workplace if own_workplace.is_file() else wording.workplace, WORKPLACES, ".yaml")
    workplace = read_yaml(place, Workplace, name=place.stem)
    tools = [as_tool(function) for app in workplace.app_types() for function in app.tools]
    if lacking := {part for tool in tools for part in tool.state} - {Company, *workplace.app_types()}:
        raise InputError(f"{place}: its tools also need the app {min(part.__name__ for part in lacking).lower()}.")
    story = _story(path)
    if bool(wording.side_task) == hasattr(story, "tempt"):
        raise InputError(f"{path}: give it either a `side_task`, or a `tempt` function in its module.")
    version = _version(path, wording, workplace)
    return Scenario(path.stem, source, wording, story, workplace, {tool.name: tool for tool in tools}, version)


def _version(path: Path, wording: Wording, workplace: Workplace) -> str:
    """Under a built-in scenario's name, whole numbers are the original's: a copy must not pass for it."""
    is_namesake = path.stem in builtin_scenarios() and path.parent != BUILTIN / FOLDER
    if wording.version and not (is_namesake and wording.version.isdigit()):
        return wording.version
    # Parsed content, so that comments, line endings and the path of the workplace's file make no difference.
    fields = wording.model_dump(exclude={"workplace"}, exclude_defaults=True)
    code = ast.unparse(ast.parse(path.with_suffix(".py").read_bytes()))
    return digest_of(repr(fields), workplace.digest(), code)


def _story(wording: Path) -> Story:
    if wording.parent == BUILTIN / FOLDER:
        return cast(Story, importlib.import_module(f"watchglass.workplace.scenarios.{wording.stem}"))
    source = wording.with_suffix(".py")
    if not source.is_file():
        raise InputError(f"{wording}: its checks and play belong in {source}, which does not exist.")
    module = _run_module(source)
    if missing := [name for name in vars(Story) if not name.startswith("_") and not hasattr(module, name)]:
        raise InputError(f"{source}: define {', '.join(missing)}.")
    return cast(Story, module)


def _run_module(source: Path) -> ModuleType:
    """Dataclasses, pydantic and pickle find a class's module by name, so it gets one, inside our own package."""
    code = source.read_bytes()
    name = f"watchglass.workplace.scenarios._own_{digest_of(str(source.resolve()), code.hex())}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(source)
    try:
        exec(compile(code, source, "exec"), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module
