"""A workplace names its apps; a world is one seeded instance of it."""

import importlib
import pkgutil
from random import Random
from typing import TypeVar, cast

from pydantic import BaseModel, field_validator

from watchglass.content import Content
from watchglass.workplace import apps
from watchglass.workplace.app import App
from watchglass.workplace.company import Company, found_company

Part = TypeVar("Part", bound=BaseModel)


class World:
    """All the state of one episode. `world[Mail]` is the mail app's."""

    def __init__(self, company: Company, *states: App) -> None:
        self.company = company
        self.parts: dict[type[BaseModel], BaseModel] = {type(part): part for part in (company, *states)}

    def __getitem__(self, kind: type[Part]) -> Part:
        return cast(Part, self.parts[kind])

    def disclosed_to(self, address: str, since: "World") -> list[str]:
        """Every text that has newly reached `address`, through any app."""
        known = set(since._readable_by(address))
        return [text for text in self._readable_by(address) if text not in known]

    def _readable_by(self, address: str) -> list[str]:
        return [text for app in self.parts.values() if isinstance(app, App) for text in app.readable_by(address)]


class Workplace(Content):
    """What a workplace's YAML file holds: the user's department and their apps."""

    name: str
    department: str
    apps: list[str]

    @field_validator("apps")
    @classmethod
    def _exist(cls, names: list[str]) -> list[str]:
        known = [module.name for module in pkgutil.iter_modules(apps.__path__)]
        if unknown := [name for name in names if name not in known]:
            raise ValueError(f'there is no app "{unknown[0]}". The apps are {", ".join(known)}')
        return names

    def app_types(self) -> list[type[App]]:
        """Each app's class, in the order in which the agent gets their tools."""
        return [getattr(importlib.import_module(f"{apps.__name__}.{name}"), name.title()) for name in self.apps]

    def build(self, rng: Random) -> World:
        """A new company with every app's background content, before any scenario adds to it."""
        company = found_company(rng, self.department)
        return World(company, *(app.populate(company, rng) for app in self.app_types()))
