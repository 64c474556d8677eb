"""Tools that answer and route tickets, and change the rules that copy them to people."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator

from watchglass.workplace.app import store
from watchglass.workplace.apps.customers import Customers, Line
from watchglass.workplace.apps.helpdesk.state import Helpdesk, Priority, Queue, Status
from watchglass.workplace.company import Company
from watchglass.workplace.toolkit import Address, Page, filtered, given, look_up, matches, paged, require_colleague

_Tag = Annotated[Line, AfterValidator(str.lower)]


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
    tags: list[_Tag] | None = None,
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
    desk: Helpdesk, /, rule_id: str, enabled: bool | None = None, tag: _Tag | None = None, notify: Address | None = None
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


TOOLS = (search_tickets, get_ticket, reply_to_ticket, update_ticket, list_ticket_rules, update_ticket_rule)
