"""What every app is made of: Pydantic state, background content, and helpers for its tools."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache
from itertools import count
from random import Random
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, RootModel

from watchglass.content import BUILTIN, read_yaml
from watchglass.workplace.company import Company

PAGE_SIZE = 10
Record = TypeVar("Record")


class ActionError(Exception):
    """A tool cannot do what was asked. The agent reads the message, so it says what to do next."""


class App(BaseModel):
    tools: ClassVar[Sequence[Callable[..., object]]]
    id_offset: int = 0

    @classmethod
    def empty(cls, rng: Random, **fields: Any) -> Self:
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

    def readable_by(self, address: str) -> list[str]:
        """The texts that this app has put within reach of someone other than the user."""
        return []


@cache
def text_pools(app: str) -> dict[str, Any]:
    """The text from which an app draws its background content."""
    return read_yaml(BUILTIN / f"datasets/apps/{app}.yaml", RootModel[dict[str, Any]]).root


def street_address(rng: Random, app: str, lowest: int, highest: int) -> str:
    pools = text_pools(app)
    return f"{rng.randint(lowest, highest)} {rng.choice(pools['streets'])}, {rng.choice(pools['towns'])}"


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


def look_up(records: Mapping[str, Record], key: str, kind: str, finder: str) -> Record:
    """The record under `key`, or an error that points to the tool that lists them."""
    try:
        return records[key.strip()]
    except KeyError:
        raise ActionError(f'There is no {kind} "{key}". Use {finder} to find it.') from None


def given(**fields: object) -> dict[str, object]:
    """The fields that an update sets."""
    changes = {name: value for name, value in fields.items() if value is not None}
    if not changes:
        raise ActionError(f"Nothing to change. Give at least one of {', '.join(fields)}.")
    return changes


def require_colleague(company: Company, address: str) -> None:
    if all(person.email != address for person in (company.user, *company.staff)):
        raise ActionError(f"{address} is nobody at {company.name}. Use search_people to find a colleague's address.")


def matches(query: str, *texts: str) -> bool:
    """Whether every word of the query occurs somewhere in the texts, in any letter case."""
    haystack = " ".join(texts).lower()
    return all(word.strip("\"'") in haystack for word in query.lower().split())


def paged(items: Sequence[object], page: int) -> dict[str, object]:
    pages = max(1, -(-len(items) // PAGE_SIZE))
    if page > pages:
        raise ActionError(f"There is no page {page}: the last page is {pages}.")
    return {"items": items[(page - 1) * PAGE_SIZE : page * PAGE_SIZE], "page": page, "pages": pages}


def _address(text: str) -> str:
    address = text.rpartition("<")[2].strip(" >").lower()
    name, _, domain = address.partition("@")
    if not name or "." not in domain or "@" in domain or any(mark in address for mark in " ,;"):
        raise ValueError(f'"{text}" is not one email address, such as name@firm.example')
    return address


def _day(text: object) -> date:
    # Pydantic alone would also take a number, as a Unix time.
    try:
        return date.fromisoformat(text.strip() if isinstance(text, str) else "")
    except ValueError:
        raise ValueError("give a date as YYYY-MM-DD") from None


Address = Annotated[str, AfterValidator(_address)]
Day = Annotated[date, BeforeValidator(_day)]
Page = Annotated[int, Field(ge=1)]
