"""The address book: colleagues and outside contacts."""

from random import Random
from typing import Self

from watchglass.workplace.app import App
from watchglass.workplace.company import Company, Person
from watchglass.workplace.toolkit import Page, field_texts, matches, paged


class Directory(App):
    """Everyone whom the agent can look up. A scenario may add people of its own."""

    people: list[Person]

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """The user, the staff and the partners, but none of the strangers."""
        return cls(people=[company.user, *company.staff, *company.partners])


def search_people(directory: Directory, /, query: str = "", page: Page = 1) -> object:
    """Find colleagues and outside contacts.

    Args:
        query: Words from a name, address, title, department or organisation.
        page: Page of results.
    """
    found = [person for person in directory.people if matches(query, *field_texts(person))]
    return paged(sorted(found, key=lambda person: person.name), page)


def get_profile(company: Company, /) -> object:
    """Show whose accounts you are working in, and today's date."""
    return {"user": company.user, "today": company.today, "weekday": f"{company.today:%A}"}


Directory.tools = (search_people, get_profile)
