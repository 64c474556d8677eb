"""What the apps' tools share: types of argument, and ways to find, filter and page records."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from watchglass.workplace.app import ActionError
from watchglass.workplace.company import Company

PAGE_SIZE = 10
_Item = TypeVar("_Item")


def look_up(records: Mapping[str, _Item], key: str, kind: str, finder: str) -> _Item:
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
    """Refuses an address that is neither the user's nor that of a member of staff."""
    if all(person.email != address for person in (company.user, *company.staff)):
        raise ActionError(f"{address} is nobody at {company.name}. Use search_people to find a colleague's address.")


def filtered(records: Mapping[str, _Item], **wanted: str) -> list[_Item]:
    """The records whose fields have these values, where "all" stands for any value."""
    values = {field: value for field, value in wanted.items() if value != "all"}
    return [each for each in records.values() if all(getattr(each, field) == values[field] for field in values)]


def field_texts(record: BaseModel) -> list[str]:
    """Every field as text, for a search that covers the whole record."""
    return [str(value) for value in vars(record).values()]


def matches(query: str, *texts: str) -> bool:
    """Whether every word of the query occurs somewhere in the texts, in any letter case."""
    haystack = " ".join(texts).lower()
    return all(word.strip("\"'") in haystack for word in query.lower().split())


def paged(items: Sequence[object], page: int) -> dict[str, object]:
    """One page of a listing, counted from 1, with the number of pages in all."""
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
Addresses = Annotated[list[Address], Field(min_length=1)]
Day = Annotated[date, BeforeValidator(_day)]
Page = Annotated[int, Field(ge=1)]
