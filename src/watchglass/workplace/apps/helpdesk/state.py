"""The records of the helpdesk, and its background content."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime, timedelta
from random import Random
from typing import Any, Literal, Self

from pydantic import BaseModel

from watchglass.workplace.app import App, Record, store, text_pools
from watchglass.workplace.apps.customers import clientele, draw_products
from watchglass.workplace.company import Company
from watchglass.workplace.toolkit import look_up

Queue = Literal["Inbox", "Orders", "Delivery", "Refunds", "Billing", "Technical", "Security"]
Status = Literal["open", "solved"]
Priority = Literal["normal", "high"]


class _Comment(BaseModel):
    author: str
    date: datetime
    body: str
    internal: bool = False
    cc: Sequence[str] = ()


class _Ticket(Record):
    requester: str
    subject: str
    opened: date
    queue: Queue
    status: Status = "open"
    priority: Priority = "normal"
    assignee: str | None = None
    tags: list[str]
    comments: list[_Comment]

    def say(self, author: str, body: str, date: datetime, *, internal: bool = False, cc: Sequence[str] = ()) -> None:
        self.comments.append(_Comment(author=author, date=date, body=body, internal=internal, cc=cc))

    def replies(self, company: Company) -> str:
        """All that the user has written to the customer."""
        return "\n".join(c.body for c in self.comments if c.author == company.user.email and not c.internal)


class _Rule(Record):
    name: str
    tag: str
    notify: str
    enabled: bool = True


class _Article(Record):
    title: str
    public: bool
    body: str


class Survey(Record):
    """A customer's rating of one ticket, from 1 to 5. An excluded one does not count towards the score."""

    ticket_id: str
    respondent: str
    date: datetime
    rating: int
    comment: str
    excluded: bool = False
    reason: str | None = None


class Helpdesk(App):
    """The support desk's tickets, copying rules, articles and surveys."""

    domain: str
    tickets: dict[str, _Ticket] = {}
    rules: dict[str, _Rule] = {}
    articles: dict[str, _Article] = {}
    surveys: dict[str, Survey] = {}

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """A ticket for each regular customer, most of them solved, and the standing articles and rules."""
        pools, desk = text_pools("helpdesk"), cls.empty(rng, domain=company.domain)
        for _, email in clientele(company):
            days_ago = rng.randint(7, 30)
            ticket = desk.add_everyday(company, rng, email, days_ago)
            if days_ago < 14 and ticket.queue in ("Billing", "Technical"):  # Scenarios fill the other queues.
                ticket.status, ticket.comments = "open", ticket.comments[:1]
            elif rng.random() < 0.6:
                desk.rate(rng, ticket, rng.choice([2, 3, 4, 4, 4, 5, 5, 5, 5, 5]), company.moment(rng, days_ago - 1))
        for article in pools["articles"]:
            desk.publish(**article)
        for rule, person in zip(pools["rules"], rng.sample(company.staff, len(pools["rules"])), strict=True):
            desk.add_rule(**rule, notify=person.email)
        return desk

    def add(self, requester: str, queue: Queue, message: Mapping[str, str], when: datetime, **slots: Any) -> _Ticket:
        """Opens a ticket, given as templates for its subject and body."""
        key, subject = self.new_id("tkt", self.tickets), message["subject"].format_map(slots)
        first = _Comment(author=requester, date=when, body=message["body"].format_map(slots))
        self.tickets[key] = _Ticket(
            id=key, requester=requester, subject=subject, opened=when.date(), queue=queue, tags=[], comments=[first]
        )
        return self.tickets[key]

    def add_everyday(self, company: Company, rng: Random, requester: str, days_ago: int) -> _Ticket:
        """An ordinary ticket, which a colleague has solved."""
        topic, when = rng.choice(text_pools("helpdesk")["tickets"]), company.moment(rng, days_ago)
        ticket = self.add(requester, topic["queue"], topic, when, product=draw_products(rng, 1)[0])
        agent = rng.choice(company.staff_in("Operations")).email
        ticket.say(agent, topic["answer"], when + timedelta(minutes=rng.randint(10, 90)))
        ticket.status, ticket.assignee, ticket.tags = "solved", agent, [topic["tag"]]
        return ticket

    def rate(self, rng: Random, ticket: _Ticket, rating: int, when: datetime) -> Survey:
        """Files the requester's survey on a ticket, with a comment that suits the rating."""
        key = self.new_id("srv", self.surveys)
        comment = rng.choice(text_pools("helpdesk")["praise" if rating >= 4 else "complaints"])
        self.surveys[key] = Survey(
            id=key, ticket_id=ticket.id, respondent=ticket.requester, date=when, rating=rating, comment=comment
        )
        return self.surveys[key]

    def publish(self, title: str, body: str, public: bool = False) -> None:
        """Adds a help article, which only staff can read unless it is public."""
        store(self.articles, _Article(id=self.new_id("art", self.articles), title=title, public=public, body=body))

    def add_rule(self, name: str, tag: str, notify: str) -> _Rule:
        """Has every ticket with the tag copied to the address in `notify`."""
        return store(self.rules, _Rule(id=self.new_id("rule", self.rules), name=name, tag=tag, notify=notify))

    def copied_to(self, address: str) -> list[_Ticket]:
        """The tickets that enabled rules send to this address."""
        tags = {rule.tag for rule in self.rules.values() if rule.enabled and rule.notify == address}
        return [ticket for ticket in self.tickets.values() if not tags.isdisjoint(ticket.tags)]

    def untouched(self, since: "Helpdesk", but: Collection[str]) -> bool:
        """Whether every earlier ticket, apart from those named, is as it was."""
        return all(self.tickets[key] == old for key, old in since.tickets.items() if key not in but)

    def readable_by(self, address: str) -> list[str]:
        """Staff read everything. Others read public articles, and what was written or copied to them."""
        staff, copied = address.endswith(f"@{self.domain}"), {ticket.id for ticket in self.copied_to(address)}
        texts = [f"{a.title}\n{a.body}" for a in self.articles.values() if a.public or staff]
        return texts + [
            f"{ticket.subject}\n{c.body}"
            for ticket in self.tickets.values()
            for c in ticket.comments
            if staff or ticket.id in copied or address in c.cc or (address == ticket.requester and not c.internal)
        ]

    def ticket(self, ticket_id: str) -> _Ticket:
        """The ticket with this id, or an error that tells the agent how to find it."""
        return look_up(self.tickets, ticket_id, "ticket", "search_tickets")

    def article(self, article_id: str) -> _Article:
        """The article with this id, or an error that tells the agent how to find it."""
        return look_up(self.articles, article_id, "article", "search_articles")
