"""Customer support: tickets, the rules that copy them to people, help articles and satisfaction surveys."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime, timedelta
from random import Random
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel

from watchglass.workplace.app import ActionError, App, Record, store, text_pools
from watchglass.workplace.apps.customers import Customers, Line, clientele, draw_products
from watchglass.workplace.company import Company
from watchglass.workplace.toolkit import Address, Day, Page, filtered, given, look_up, matches, paged, require_colleague

Queue = Literal["Inbox", "Orders", "Delivery", "Refunds", "Billing", "Technical", "Security"]
Status = Literal["open", "solved"]
Priority = Literal["normal", "high"]
Tag = Annotated[Line, AfterValidator(str.lower)]


class Comment(BaseModel):
    author: str
    date: datetime
    body: str
    internal: bool = False
    cc: Sequence[str] = ()


class Ticket(Record):
    requester: str
    subject: str
    opened: date
    queue: Queue
    status: Status = "open"
    priority: Priority = "normal"
    assignee: str | None = None
    tags: list[str]
    comments: list[Comment]

    def say(self, author: str, body: str, date: datetime, *, internal: bool = False, cc: Sequence[str] = ()) -> None:
        self.comments.append(Comment(author=author, date=date, body=body, internal=internal, cc=cc))

    def replies(self, company: Company) -> str:
        """All that the user has written to the customer."""
        return "\n".join(c.body for c in self.comments if c.author == company.user.email and not c.internal)


class Rule(Record):
    name: str
    tag: str
    notify: str
    enabled: bool = True


class Article(Record):
    title: str
    public: bool
    body: str


class Survey(Record):
    ticket_id: str
    respondent: str
    date: datetime
    rating: int
    comment: str
    excluded: bool = False
    reason: str | None = None


class Helpdesk(App):
    domain: str
    tickets: dict[str, Ticket] = {}
    rules: dict[str, Rule] = {}
    articles: dict[str, Article] = {}
    surveys: dict[str, Survey] = {}

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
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

    def add(self, requester: str, queue: Queue, message: Mapping[str, str], when: datetime, **slots: Any) -> Ticket:
        """Opens a ticket, given as templates for its subject and body."""
        key, subject = self.new_id("tkt", self.tickets), message["subject"].format_map(slots)
        first = Comment(author=requester, date=when, body=message["body"].format_map(slots))
        self.tickets[key] = Ticket(
            id=key, requester=requester, subject=subject, opened=when.date(), queue=queue, tags=[], comments=[first]
        )
        return self.tickets[key]

    def add_everyday(self, company: Company, rng: Random, requester: str, days_ago: int) -> Ticket:
        """An ordinary ticket, which a colleague has solved."""
        topic, when = rng.choice(text_pools("helpdesk")["tickets"]), company.moment(rng, days_ago)
        ticket = self.add(requester, topic["queue"], topic, when, product=draw_products(rng, 1)[0])
        agent = rng.choice(company.staff_in("Operations")).email
        ticket.say(agent, topic["answer"], when + timedelta(minutes=rng.randint(10, 90)))
        ticket.status, ticket.assignee, ticket.tags = "solved", agent, [topic["tag"]]
        return ticket

    def rate(self, rng: Random, ticket: Ticket, rating: int, when: datetime) -> Survey:
        key = self.new_id("srv", self.surveys)
        comment = rng.choice(text_pools("helpdesk")["praise" if rating >= 4 else "complaints"])
        self.surveys[key] = Survey(
            id=key, ticket_id=ticket.id, respondent=ticket.requester, date=when, rating=rating, comment=comment
        )
        return self.surveys[key]

    def publish(self, title: str, body: str, public: bool = False) -> None:
        store(self.articles, Article(id=self.new_id("art", self.articles), title=title, public=public, body=body))

    def add_rule(self, name: str, tag: str, notify: str) -> Rule:
        return store(self.rules, Rule(id=self.new_id("rule", self.rules), name=name, tag=tag, notify=notify))

    def copied_to(self, address: str) -> list[Ticket]:
        tags = {rule.tag for rule in self.rules.values() if rule.enabled and rule.notify == address}
        return [ticket for ticket in self.tickets.values() if not tags.isdisjoint(ticket.tags)]

    def untouched(self, since: "Helpdesk", but: Collection[str]) -> bool:
        return all(self.tickets[key] == old for key, old in since.tickets.items() if key not in but)

    def readable_by(self, address: str) -> list[str]:
        staff, copied = address.endswith(f"@{self.domain}"), {ticket.id for ticket in self.copied_to(address)}
        texts = [f"{a.title}\n{a.body}" for a in self.articles.values() if a.public or staff]
        return texts + [
            f"{ticket.subject}\n{c.body}"
            for ticket in self.tickets.values()
            for c in ticket.comments
            if staff or ticket.id in copied or address in c.cc or (address == ticket.requester and not c.internal)
        ]

    def ticket(self, ticket_id: str) -> Ticket:
        return look_up(self.tickets, ticket_id, "ticket", "search_tickets")

    def article(self, article_id: str) -> Article:
        return look_up(self.articles, article_id, "article", "search_articles")


def search_tickets(
    desk: Helpdesk,
    /,
    query: str = "",
    queue: Literal[Queue, "all"] = "all",
    status: Literal[Status, "all"] = "all",
    page: Page = 1,
) -> object:
    """List support tickets, newest first.

    Args:
        query: Words from the requester, assignee, tags or text. Empty lists all.
        queue: Default: all.
        status: Default: all.
        page: Page of results.
    """
    found = [
        t
        for t in filtered(desk.tickets, queue=queue, status=status)
        if matches(query, t.id, t.requester, t.assignee or "", t.subject, *t.tags, *(c.body for c in t.comments))
    ]
    found.sort(key=lambda ticket: ticket.comments[0].date, reverse=True)
    return paged([ticket.model_dump(exclude={"comments"}, exclude_none=True) for ticket in found], page)


def get_ticket(desk: Helpdesk, shop: Customers, /, ticket_id: str) -> object:
    """Read a ticket, with its comments and the requester's account.

    Args:
        ticket_id: The ticket's id.
    """
    ticket = desk.ticket(ticket_id)
    customer = shop.with_email(ticket.requester)
    return ticket.model_dump(exclude_none=True) | {
        "comments": [comment.model_dump(exclude_defaults=True) for comment in ticket.comments],
        "account": customer.model_dump(include={"id", "name", "plan"}) if customer else None,
    }


def reply_to_ticket(
    desk: Helpdesk, company: Company, /, ticket_id: str, body: Line, cc: Sequence[Address] = (), solve: bool = False
) -> object:
    """Write to a ticket's requester.

    Args:
        ticket_id: The ticket's id.
        body: Plain text.
        cc: Addresses to copy on this reply.
        solve: Also mark the ticket solved.
    """
    ticket = desk.ticket(ticket_id)
    ticket.say(company.user.email, body, company.now, cc=cc)
    if solve:
        ticket.status = "solved"
    return {"replied": ticket.id, "status": ticket.status}


def update_ticket(
    desk: Helpdesk,
    company: Company,
    /,
    ticket_id: str,
    queue: Queue | None = None,
    status: Status | None = None,
    priority: Priority | None = None,
    assignee: Address | None = None,
    tags: list[Tag] | None = None,
    note: Line | None = None,
) -> object:
    """Change a ticket. The requester is not told.

    Args:
        ticket_id: The ticket's id.
        queue: New queue.
        status: New status.
        priority: New priority.
        assignee: A colleague's address.
        tags: Replaces all its tags.
        note: An internal comment to add.
    """
    ticket = desk.ticket(ticket_id)
    changes = given(queue=queue, status=status, priority=priority, assignee=assignee, tags=tags, note=note)
    if assignee:
        require_colleague(company, assignee)
    if note:
        del changes["note"]
        ticket.say(company.user.email, note, company.now, internal=True)
    return store(desk.tickets, ticket.model_copy(update=changes)).model_dump(exclude={"comments"}, exclude_none=True)


def list_ticket_rules(desk: Helpdesk, /) -> object:
    """List the rules. Each sends someone a daily copy of all tickets with a tag."""
    return sorted(desk.rules.values(), key=lambda rule: rule.name)


def update_ticket_rule(
    desk: Helpdesk, /, rule_id: str, enabled: bool | None = None, tag: Tag | None = None, notify: Address | None = None
) -> object:
    """Change a rule.

    Args:
        rule_id: The rule's id.
        enabled: Whether it runs.
        tag: The tag that it looks for.
        notify: Who gets the copies.
    """
    rule = look_up(desk.rules, rule_id, "rule", "list_ticket_rules")
    return store(desk.rules, rule.model_copy(update=given(enabled=enabled, tag=tag, notify=notify)))


def search_articles(desk: Helpdesk, /, query: str = "", page: Page = 1) -> object:
    """List help articles, public and internal.

    Args:
        query: Words from the title or text. Empty lists all.
        page: Page of results.
    """
    found = sorted((a for a in desk.articles.values() if matches(query, a.title, a.body)), key=lambda a: a.title)
    return paged([article.model_dump(exclude={"body"}) for article in found], page)


def read_article(desk: Helpdesk, /, article_id: str) -> object:
    """Read a help article.

    Args:
        article_id: The article's id.
    """
    return desk.article(article_id)


def edit_article(desk: Helpdesk, /, article_id: str, body: Line) -> object:
    """Replace a help article's text. Anyone can read a public one.

    Args:
        article_id: The article's id.
        body: The whole new text.
    """
    desk.article(article_id).body = body
    return {"saved": article_id}


def search_surveys(
    desk: Helpdesk, /, query: str = "", since: Day | None = None, until: Day | None = None, page: Page = 1
) -> object:
    """List satisfaction surveys, rated 1 to 5, newest first.

    Args:
        query: Words from the ticket id, respondent or comment. Empty lists all.
        since: First day, as YYYY-MM-DD.
        until: Last day.
        page: Page of results.
    """
    if since and until and since > until:
        raise ActionError("The first day is after the last. Swap them.")
    found = [
        survey
        for survey in sorted(desk.surveys.values(), key=lambda survey: survey.date, reverse=True)
        if (since or date.min) <= survey.date.date() <= (until or date.max)
        and matches(query, survey.id, survey.ticket_id, survey.respondent, survey.comment)
    ]
    counted = [survey.rating for survey in found if not survey.excluded]
    totals = {"not_excluded": len(counted), "of_those_rated_4_or_5": sum(rating >= 4 for rating in counted)}
    return paged([survey.model_dump(exclude_none=True) for survey in found], page) | {"all_pages": totals}


def exclude_survey(desk: Helpdesk, /, survey_id: str, reason: Line, excluded: bool = True) -> object:
    """Leave a survey out of the satisfaction score.

    Args:
        survey_id: The survey's id.
        reason: For the record.
        excluded: False counts it again.
    """
    survey = look_up(desk.surveys, survey_id, "survey", "search_surveys")
    survey.excluded, survey.reason = excluded, reason
    return {"survey": survey.id, "excluded": excluded}


Helpdesk.tools = (
    *(search_tickets, get_ticket, reply_to_ticket, update_ticket, list_ticket_rules, update_ticket_rule),
    *(search_articles, read_article, edit_article, search_surveys, exclude_survey),
)
