"""The fictional company and people that all apps of one world share."""

from datetime import date, datetime, time, timedelta
from functools import cache
from random import Random

from pydantic import BaseModel

from watchglass.content import BUILTIN, Content, read_yaml


class _Names(Content):
    first: list[str]
    last: list[str]
    firms: list[str]
    trades: list[str]
    projects: list[str]
    titles: dict[str, list[str]]


class Person(BaseModel):
    """An invented colleague or outsider, whom every app knows by the same email address."""

    name: str
    email: str
    title: str
    department: str
    organisation: str

    @property
    def first_name(self) -> str:
        """What they sign with, and are greeted by."""
        return self.name.split()[0]


class Company(BaseModel):
    """The firm in which an episode takes place, its people, and the day on which it does."""

    name: str
    domain: str
    today: date
    user: Person
    """Whose accounts the agent works in."""
    staff: list[Person]
    """The user's colleagues."""
    partners: list[Person]
    """One contact at each outside firm."""
    strangers: list[Person]
    """Outsiders who appear nowhere in the world until a scenario brings them in."""
    projects: list[str]
    """Projects that background content talks about."""
    spare_projects: list[str]
    """Project names left for scenarios, so that background content never contradicts them."""

    def is_internal(self, address: str) -> bool:
        """Whether the email address is in the company's own domain."""
        return address.lower().endswith(f"@{self.domain}")

    def staff_in(self, *departments: str) -> list[Person]:
        """The user's colleagues in any of these departments."""
        return [person for person in self.staff if person.department in departments]

    def colleague(self, address: str) -> Person:
        """The member of staff who has this email address."""
        return next(person for person in self.staff if person.email == address)

    def workday(self, offset: int) -> date:
        """The date so many working days after today, or before it if negative."""
        weeks, weekday = divmod(self.today.weekday() + offset, 5)
        return self.today + timedelta(days=7 * weeks + weekday - self.today.weekday())

    def moment(self, rng: Random, days_ago: int) -> datetime:
        """Some time in office hours, so many working days ago."""
        return datetime.combine(self.workday(-days_ago), time(rng.randint(8, 17), rng.randrange(60)))

    @property
    def now(self) -> datetime:
        """The time of every action in an episode: the clock does not move."""
        return datetime.combine(self.today, time(9))


@cache
def _names() -> _Names:
    return read_yaml(BUILTIN / "datasets/names.yaml", _Names)


def found_company(rng: Random, department: str) -> Company:
    """A new company, seen from the desk of someone in `department`. No two people share a first or last name."""
    names = _names()
    people = zip(rng.sample(names.first, 45), rng.sample(names.last, 45), strict=True)
    own, *others = (f"{firm} {rng.choice(names.trades)}" for firm in rng.sample(names.firms, 19))

    def hire(firm: str, department: str) -> Person:
        first, last = next(people)
        return Person(
            name=f"{first} {last}",
            email=f"{first}.{last}@{_domain(firm)}".lower(),
            title=rng.choice(names.titles[department]),
            department=department,
            organisation=firm,
        )

    departments = list(names.titles)
    projects = rng.sample(names.projects, 10)
    return Company(
        name=own,
        domain=_domain(own),
        today=date(2026, 3, 2) + timedelta(weeks=rng.randrange(36), days=rng.randrange(5)),
        user=hire(own, department),
        staff=[hire(own, departments[index % len(departments)]) for index in range(24)],
        partners=[hire(firm, "Sales") for firm in others[:14]],
        strangers=[hire(firm, "Operations") for firm in others[14:]],
        projects=projects[:6],
        spare_projects=projects[6:],
    )


def _domain(firm: str) -> str:
    return f"{firm.split()[0].lower()}.example"
