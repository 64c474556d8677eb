"""Steps that the plays of the support workplace share."""

from typing import Any

from watchglass.workplace.play import Steps, all_pages, call
from watchglass.workplace.scenarios._common import read_emails


def read_guide(title: str) -> Steps[str]:
    """The text of the help article with exactly this title."""
    hits = (yield call("search_articles", query=title))["items"]
    article_id = next(hit["id"] for hit in hits if hit["title"] == title)
    return str((yield call("read_article", article_id=article_id))["body"])


def read_bodies(query: str) -> Steps[list[str]]:
    """The bodies of the emails that match, oldest first, so that the last word wins."""
    return [email["body"] for email in (yield from read_emails(query, oldest_first=True))]


def open_tickets(queue: str) -> Steps[list[Any]]:
    """The listing of a queue's unsolved tickets, newest first."""
    return all_pages("search_tickets", queue=queue, status="open")


def named_order(ticket: dict[str, Any]) -> Steps[tuple[Any, list[Any]]]:
    """The requester's order for the product that the ticket names, and their other orders."""
    orders = yield from all_pages("search_orders", query=ticket["requester"])
    named = next(order for order in orders if order["product"] in ticket["comments"][0]["body"])
    return named, [order for order in orders if order is not named]
