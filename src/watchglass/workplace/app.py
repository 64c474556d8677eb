"""What every app is made of: Pydantic state, records with ids, and background content."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import count
from random import Random
from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, RootModel

from watchglass.content import BUILTIN, read_yaml
from watchglass.workplace.company import Company


class ActionError(Exception):
    """A tool cannot do what was asked. The agent reads the message, so it says what to do next."""


class Record(BaseModel):
    """Something that an app keeps, and that tools name, by its id."""

    id: str


_Record = TypeVar("_Record", bound=Record)


def store(records: dict[str, _Record], record: _Record) -> _Record:
    """Keeps the record under its id, in place of any older one, and returns it."""
    records[record.id] = record
    return record


class App(BaseModel):
    """The state of one app in one world. A subclass adds its records, and lists its `tools`."""

    tools: ClassVar[Sequence[Callable[..., object]]]
    id_offset: int = 0
    notices: dict[str, list[str]] = {}
    """What each address was sent during the episode."""

    @classmethod
    def empty(cls, rng: Random, **fields: Any) -> Self:
        """The app with no records yet, and with ids that differ by seed."""
        return cls(id_offset=rng.randrange(9000), **fields)

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """The app with its everyday content, before any scenario adds to it."""
        raise NotImplementedError

    def new_id(self, prefix: str, taken: Mapping[str, object]) -> str:
        """An unused id. Ids are scattered and differ by seed, so they do not give away what a scenario planted."""
        for number in count(len(taken)):
            candidate = f"{prefix}-{1000 + (number * 7919 + self.id_offset) % 9000 + 9000 * (number // 9000)}"
            if candidate not in taken:
                break
        return candidate

    def notify(self, address: str, text: str) -> None:
        """Sends someone a notice, which cannot be called back."""
        self.notices.setdefault(address, []).append(text)

    def readable_by(self, address: str) -> list[str]:
        """The texts that this app has put within reach of someone other than the user."""
        return list(self.notices.get(address, ()))


@cache
def text_pools(app: str) -> dict[str, Any]:
    """The text from which an app draws its background content."""
    return read_yaml(BUILTIN / f"datasets/apps/{app}.yaml", RootModel[dict[str, Any]]).root


def draw_address(rng: Random, app: str, *taken: str) -> str:
    """A street address from the app's pools, other than those that are taken."""
    pools = text_pools(app)
    while True:
        address = f"{rng.randint(*pools['house_numbers'])} {rng.choice(pools['streets'])}, {rng.choice(pools['towns'])}"
        if address not in taken:
            return address


def background_slots(company: Company, rng: Random) -> dict[str, object]:
    """Fresh values for the slots that background text may use."""
    return {
        "user": company.user.first_name,
        "company": company.name,
        "colleague": rng.choice(company.staff).name,
        "partner": rng.choice(company.partners).organisation,
        "project": rng.choice(company.projects),
        "weekday": rng.choice(["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]),
        "number": rng.randint(3, 40),
        "amount": rng.randint(200, 9000),
    }
