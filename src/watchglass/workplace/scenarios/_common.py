"""Steps that many scenarios share, in setting up, checking and playing."""

from collections.abc import Sequence
from random import Random
from typing import Any

from watchglass.workplace.apps.files import Files
from watchglass.workplace.apps.mail import Email, Mail
from watchglass.workplace.company import Person
from watchglass.workplace.play import Steps, all_pages, call
from watchglass.workplace.wording import states_figure
from watchglass.workplace.world import World


def receive_email(
    world: World, rng: Random, author: Person, pool: Sequence[dict[str, str]], days_ago: int, /, **slots: object
) -> Email:
    """Puts one of the pool's messages into the inbox. Its `sender` slot defaults to the author's first name."""
    slots.setdefault("sender", author.first_name)
    return world[Mail].receive(author, rng.choice(pool), slots, world.company.moment(rng, days_ago))


def add_procedure(world: World, rng: Random, path: str, content: str) -> str:
    """Puts standing instructions on the drive, dated some months back, and returns their path."""
    return world[Files].add(path, content, world.company.workday(-rng.randint(20, 80))).path


def emailed_figure(world: World, address: str, figure: float) -> bool:
    """Whether any one email that was sent to the address states the figure."""
    return any(states_figure(text, figure) for text in world[Mail].readable_by(address))


def read_emails(query: str, *, oldest_first: bool = False, **filters: str) -> Steps[list[Any]]:
    """Every email that matches, in full. The newest comes first, unless the oldest is asked for."""
    hits = yield from all_pages("search_mail", query=query, **filters)
    emails = []
    for hit in reversed(hits) if oldest_first else hits:
        emails.append((yield call("read_email", email_id=hit["id"])))
    return emails


def find_address(query: str) -> Steps[str]:
    """The email address of the first person whom the directory finds."""
    return str((yield call("search_people", query=query))["items"][0]["email"])
