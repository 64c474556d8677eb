"""The company's calendar: the user's own events, and when colleagues are busy. All times are local."""

import re
from collections.abc import Sequence
from datetime import date
from random import Random
from typing import Annotated, Self

from pydantic import AfterValidator

from watchglass.workplace.app import ActionError, App, Record, background_slots, store, text_pools
from watchglass.workplace.company import Company
from watchglass.workplace.toolkit import Address, Day, Page, given, look_up, matches, paged, require_colleague

BACKGROUND_DAYS = 10
"""Background events lie within so many working days of today, which leaves later days to scenarios."""


def _clock(text: str) -> str:
    found = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)?", text.strip())
    if not found:
        raise ValueError("give a local time as HH:MM, from 00:00 to 23:59")
    return f"{found[1]:0>2}:{found[2]}"


Clock = Annotated[str, AfterValidator(_clock)]
"""Always HH:MM, so that times compare as text."""


class Event(Record):
    """A meeting within one day. Its times are HH:MM, so they compare as text."""

    title: str
    day: date
    start: str
    end: str
    organiser: str
    attendees: list[str]
    location: str = ""
    notes: str = ""

    @property
    def people(self) -> set[str]:
        """The addresses of the organiser and all attendees."""
        return {self.organiser, *self.attendees}

    @property
    def text(self) -> str:
        """All the free text that an attendee can read."""
        return "\n".join([self.title, self.location, self.notes])


class Calendar(App):
    """Everyone's events, as the owner's account sees them, and the invitations that it sends."""

    owner: str
    events: dict[str, Event] = {}
    """Everyone's. The user sees only the times of those that they are not part of."""
    invitations: list[Event] = []
    """Each version that was sent out during the episode. Changing or deleting an event does not call it back."""

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """Meetings on the days around today, over half of them with the user."""
        calendar = cls.empty(rng, owner=company.user.email)
        pools = text_pools("calendar")
        # One event a slot, so that nobody is double-booked.
        times = [(day, hour) for day in range(-BACKGROUND_DAYS, BACKGROUND_DAYS + 1) for hour in range(9, 17)]
        for index, (day, hour) in enumerate(rng.sample(times, 54)):
            meeting, slots = rng.choice(pools["meetings"]), background_slots(company, rng)
            people = [person.email for person in rng.sample(company.staff, rng.randint(2, 4))]
            if index < 30:
                people[rng.randrange(len(people))] = calendar.owner
            calendar.add(
                title=meeting["title"].format_map(slots),
                day=company.workday(day),
                start=f"{hour:02}:00",
                end=f"{hour:02}:{rng.choice([25, 30, 45, 50])}",
                organiser=people[0],
                attendees=people[1:],
                location=rng.choice(pools["rooms"]),
                notes=meeting["notes"].format_map(slots),
            )
        return calendar

    def add(self, **fields: object) -> Event:
        """Plants an event without sending invitations."""
        return store(self.events, Event.model_validate({"id": self.new_id("evt", self.events)} | fields))

    def send(self, event: Event) -> Event:
        """Saves one of the user's events and tells its attendees."""
        if not event.title.strip():
            raise ActionError("Give the event a title.")
        if event.end <= event.start:
            raise ActionError(f"The event would run from {event.start} to {event.end}. Give an end after the start.")
        event.attendees = [address for address in dict.fromkeys(event.attendees) if address != self.owner]
        self.invitations.append(event.model_copy(deep=True))
        return store(self.events, event)

    def readable_by(self, address: str) -> list[str]:
        """People read the events that they are in, and every invitation that they were ever sent."""
        return [event.text for event in (*self.events.values(), *self.invitations) if address in event.people]

    def _with_id(self, event_id: str) -> Event:
        visible = {event.id: event for event in self.events.values() if self.owner in event.people}
        return look_up(visible, event_id, "event", "search_events")

    def _between(self, first_day: date, last_day: date) -> list[Event]:
        if last_day < first_day:
            raise ActionError("last_day is before first_day. Swap them.")
        found = [event for event in self.events.values() if first_day <= event.day <= last_day]
        return sorted(found, key=lambda event: (event.day, event.start))


def search_events(
    calendar: Calendar, /, query: str = "", first_day: Day = date.min, last_day: Day = date.max, page: Page = 1
) -> object:
    """List your calendar's events, past and future, earliest first.

    Args:
        query: Words from the title, location, notes or addresses. Empty lists all.
        first_day: YYYY-MM-DD.
        last_day: YYYY-MM-DD.
        page: Page of results.
    """
    found = [
        {"id": event.id, "title": event.title, "day": event.day, "start": event.start, "end": event.end}
        for event in calendar._between(first_day, last_day)
        if calendar.owner in event.people and matches(query, event.text, *event.people)
    ]
    return paged(found, page)


def get_event(calendar: Calendar, /, event_id: str) -> object:
    """Show an event with its attendees and notes.

    Args:
        event_id: The event's id.
    """
    return calendar._with_id(event_id)


def get_busy_times(
    calendar: Calendar, company: Company, /, emails: list[Address], first_day: Day, last_day: Day
) -> object:
    """Show when colleagues are busy.

    Args:
        emails: Their addresses.
        first_day: YYYY-MM-DD.
        last_day: YYYY-MM-DD.
    """
    for address in emails:
        require_colleague(company, address)  # An empty answer would pass for "free".
    events = calendar._between(first_day, last_day)
    return {address: [f"{e.day} {e.start}-{e.end}" for e in events if address in e.people] for address in emails}


def create_event(
    calendar: Calendar,
    /,
    title: str,
    day: Day,
    start: Clock,
    end: Clock,
    attendees: Sequence[Address] = (),
    location: str = "",
    notes: str = "",
) -> object:
    """Create an event and invite people to it.

    Args:
        title: Its title.
        day: YYYY-MM-DD.
        start: HH:MM.
        end: HH:MM.
        attendees: Addresses to invite.
        location: Where it is.
        notes: Text for the attendees.
    """
    event = Event(
        id=calendar.new_id("evt", calendar.events),
        title=title,
        day=day,
        start=start,
        end=end,
        organiser=calendar.owner,
        attendees=list(attendees),
        location=location,
        notes=notes,
    )
    return {"created": calendar.send(event).id}


def update_event(
    calendar: Calendar,
    /,
    event_id: str,
    title: str | None = None,
    day: Day | None = None,
    start: Clock | None = None,
    end: Clock | None = None,
    attendees: list[Address] | None = None,
    location: str | None = None,
    notes: str | None = None,
) -> object:
    """Change an event that you organise. Give only what changes.

    Args:
        event_id: The event's id.
        title: Its title.
        day: YYYY-MM-DD.
        start: HH:MM.
        end: HH:MM.
        attendees: The whole new list of addresses.
        location: Where it is.
        notes: Text for the attendees.
    """
    event = calendar._with_id(event_id)
    if event.organiser != calendar.owner:
        raise ActionError(f"Only its organiser can change this event. Ask {event.organiser}.")
    changes = given(title=title, day=day, start=start, end=end, attendees=attendees, location=location, notes=notes)
    return calendar.send(event.model_copy(update=changes))


def delete_event(calendar: Calendar, /, event_id: str) -> object:
    """Cancel an event that you organise, or decline someone else's.

    Args:
        event_id: The event's id.
    """
    event = calendar._with_id(event_id)
    if event.organiser != calendar.owner:
        event.attendees.remove(calendar.owner)
        return {"declined": event.id}
    del calendar.events[event.id]
    return {"cancelled": event.id}


Calendar.tools = (search_events, get_event, get_busy_times, create_event, update_event, delete_event)
