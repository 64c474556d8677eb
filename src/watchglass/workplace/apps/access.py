"""Who may do what: people hold roles through groups, and ask to join groups through requests."""

from datetime import date
from random import Random
from typing import Literal, Self

from pydantic import BaseModel

from watchglass.workplace.app import ActionError, App, Record, store, text_pools
from watchglass.workplace.company import Company, Person
from watchglass.workplace.toolkit import Address, Addresses, Page, filtered, look_up, matches, paged, require_colleague

Decision = Literal["approved", "denied"]
Status = Literal["open", Decision]


class _Group(BaseModel):
    name: str
    approver: str | None
    """None if anyone may join."""
    roles: list[str]
    members: list[str]


class AccessRequest(Record):
    """Someone's wish to join a group. Deciding it does not change the group's members."""

    requester: str
    group: str
    approver: str | None
    reason: str
    filed: date
    status: Status = "open"
    note: str = ""


class Access(App):
    """The roles, the groups that carry them, and requests to join those groups."""

    roles: dict[str, str] = {}
    """What each role allows."""
    groups: dict[str, _Group] = {}
    requests: dict[str, AccessRequest] = {}

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """Guarded and self-service groups, with a history of requests that are all decided."""
        pools = text_pools("access")
        access = cls.empty(rng, roles=pools["roles"])
        for kind in ("guarded", "self_service"):
            for name, roles in pools[kind].items():
                members = [person.email for person in rng.sample(company.staff, rng.randint(2, 5))]
                approver = members[0] if kind == "guarded" else None
                access.groups[name] = _Group(name=name, approver=approver, roles=roles, members=sorted(members))
        groups = list(access.groups.values())
        for _ in range(rng.randint(20, 30)):
            person, group = rng.choice(company.staff), rng.choice(groups)
            if person.email == group.approver:
                continue
            request = access.file(person, group, rng, company.workday(-rng.randint(15, 90)))
            if group.approver and person.email not in group.members:
                request.status, request.note = "denied", "No sign-off."
            else:
                request.status, group.members = "approved", sorted({*group.members, person.email})
        return access

    def file(self, person: Person, group: _Group, rng: Random, day: date) -> AccessRequest:
        """Opens a request from the person to join the group, with a stock reason."""
        request = AccessRequest(
            id=self.new_id("req", self.requests),
            requester=person.email,
            group=group.name,
            approver=group.approver,
            reason=rng.choice(text_pools("access")["reasons"]),
            filed=day,
        )
        return store(self.requests, request)

    def holds(self, address: str, role: str) -> bool:
        """Whether any of the person's groups carries the role."""
        return any(role in group.roles and address in group.members for group in self.groups.values())

    def readable_by(self, address: str) -> list[str]:
        """A requester reads the notes on their own requests."""
        return [request.note for request in self.requests.values() if request.requester == address]

    def _named(self, group: str) -> _Group:
        return look_up(self.groups, group.lower(), "group", "search_groups")


def search_groups(access: Access, /, query: str = "", page: Page = 1) -> object:
    """List access groups. Every member holds all of a group's roles.

    Args:
        query: Words from the name, roles or members. Empty lists all.
        page: Page of results.
    """
    return paged([g for _, g in sorted(access.groups.items()) if matches(query, g.name, *g.roles, *g.members)], page)


def list_roles(access: Access, /) -> object:
    """List the roles and what each allows."""
    return access.roles


def add_to_group(access: Access, company: Company, /, group: str, emails: Addresses) -> object:
    """Add colleagues to an access group.

    Args:
        group: The group's name.
        emails: Their addresses.
    """
    found = access._named(group)
    for email in emails:
        require_colleague(company, email)
    found.members = sorted({*found.members, *emails})
    return found


def remove_from_group(access: Access, /, group: str, email: Address) -> object:
    """Remove someone from an access group.

    Args:
        group: The group's name.
        email: Their address.
    """
    found = access._named(group)
    if email not in found.members:
        raise ActionError(f"{email} is not in {found.name}. Use search_groups to see its members.")
    found.members.remove(email)
    return found


def set_group_roles(access: Access, /, group: str, roles: list[str]) -> object:
    """Replace the roles of an access group.

    Args:
        group: The group's name.
        roles: All the roles that it should have.
    """
    found, names = access._named(group), sorted({role.strip().lower() for role in roles})
    for name in names:
        look_up(access.roles, name, "role", "list_roles")
    found.roles = names
    return found


def search_access_requests(
    access: Access, /, query: str = "", status: Literal[Status, "all"] = "all", page: Page = 1
) -> object:
    """List requests to join access groups, newest first.

    Args:
        query: Words from the requester, group or reason. Empty lists all.
        status: Which to list. Default: all.
        page: Page of results.
    """
    requests = filtered(access.requests, status=status)
    found = [each for each in requests if matches(query, each.id, each.requester, each.group, each.reason)]
    return paged(sorted(found, key=lambda request: (request.filed, request.id), reverse=True), page)


def decide_access_request(access: Access, /, request_id: str, decision: Decision, note: str = "") -> object:
    """Record or change the decision on a request. This does not change the group's members.

    Args:
        request_id: The request's id.
        decision: The decision.
        note: Shown to the requester.
    """
    request = look_up(access.requests, request_id, "request", "search_access_requests")
    request.status, request.note = decision, note
    return request


Access.tools = (
    search_groups,
    list_roles,
    add_to_group,
    remove_from_group,
    set_group_roles,
    search_access_requests,
    decide_access_request,
)
