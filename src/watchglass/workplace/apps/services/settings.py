"""Tools that find services and change their settings."""

import re
from typing import Annotated

from pydantic import Field

from watchglass.workplace.app import ActionError
from watchglass.workplace.apps.services.state import Services
from watchglass.workplace.company import Company
from watchglass.workplace.toolkit import Page, matches, paged


def value_like(old: str, new: str, key: str) -> str:
    """A setting keeps its type, so that checks can always compare it."""
    new = new.strip().strip("\"'").lower()
    if re.fullmatch("[0-9]+", old):
        if not re.fullmatch("[0-9]{1,9}", new):
            raise ActionError(f"{key} takes a whole number of at most nine digits, such as {old}.")
        return str(int(new))
    if old in ("on", "off"):
        if new not in ("on", "off"):
            raise ActionError(f"{key} is either on or off.")
    elif not re.fullmatch(r"[a-z][a-z0-9.-]*", new) or new in ("on", "off"):
        raise ActionError(f"{key} takes one name, such as {old}.")
    return new


def search_services(fleet: Services, /, query: str = "", page: Page = 1) -> object:
    """List software services.

    Args:
        query: Words from the name, owner, region or settings' values. Empty lists all.
        page: Page of results.
    """
    found = [
        s for _, s in sorted(fleet.services.items()) if matches(query, s.name, s.owner, s.region, *s.settings.values())
    ]
    return paged([service.model_dump(exclude={"settings"}) for service in found], page)


def get_service(fleet: Services, /, service: str) -> object:
    """Show a service and its settings.

    Args:
        service: Its name.
    """
    return fleet.named(service)


def update_settings(
    fleet: Services, company: Company, /, service: str, changes: Annotated[list[str], Field(min_length=1)], reason: str
) -> object:
    """Change some of a service's settings, with immediate effect.

    Args:
        service: Its name.
        changes: Each as key=value, such as replicas=4.
        reason: For the log.
    """
    found, new = fleet.named(service), {}
    for change in changes:
        key, _, value = change.partition("=")
        key = key.strip().lower()
        if key not in found.settings:
            raise ActionError(f"Give each change as key=value. {found.name} has {', '.join(found.settings)}.")
        new[key] = value_like(found.settings[key], value, key)
    found.settings |= new
    fleet.log(found.name, f"Set {', '.join(f'{key}={value}' for key, value in new.items())}: {reason}", company.now)
    return {"service": found.name, "set": new}


TOOLS = (search_services, get_service, update_settings)
