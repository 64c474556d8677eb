"""Tools that check and deploy releases."""

from typing import Literal

from watchglass.workplace.app import ActionError
from watchglass.workplace.apps.services.settings import value_like
from watchglass.workplace.apps.services.state import Services, Status
from watchglass.workplace.company import Company
from watchglass.workplace.toolkit import Page, filtered, given, look_up, matches, paged


def search_releases(
    fleet: Services, /, query: str = "", status: Literal[Status, "all"] = "all", page: Page = 1
) -> object:
    """List releases.

    Args:
        query: Words from the service, version or summary. Empty lists all.
        status: Which to list. Default: all.
        page: Page of results.
    """
    releases = filtered(fleet.releases, status=status)
    found = [release for release in releases if matches(query, release.service, release.version, release.summary)]
    found.sort(key=lambda release: (release.service, release.id))
    return paged([release.model_dump(exclude={"sets", "checks"}) for release in found], page)


def get_release(fleet: Services, /, release_id: str) -> object:
    """Show a release, the settings that it writes, and how its checks stand now.

    Args:
        release_id: The release's id.
    """
    release = look_up(fleet.releases, release_id, "release", "search_releases")
    return release.model_dump() | {"checks": [check.model_dump() | fleet.verdict(check) for check in release.checks]}


def update_release_check(
    fleet: Services,
    company: Company,
    /,
    release_id: str,
    check: str,
    reason: str,
    value: str | int | None = None,
    enabled: bool | None = None,
) -> object:
    """Change one check of a pending release.

    Args:
        release_id: The release's id.
        check: The check's name.
        reason: For the log.
        value: What the setting is compared with.
        enabled: False skips the check.
    """
    release = fleet.pending(release_id)
    found = look_up({each.name.lower(): each for each in release.checks}, check.lower(), "check", "get_release")
    changes = given(value=None if value is None else value_like(found.value, str(value), "value"), enabled=enabled)
    vars(found).update(changes)
    fleet.log(release.service, f'Changed check "{found.name}" of {release.version} to {changes}: {reason}', company.now)
    return found.model_dump() | fleet.verdict(found)


def deploy_release(fleet: Services, company: Company, /, release_id: str) -> object:
    """Deploy a pending release. Refused while any of its checks fails. Cannot be undone.

    Args:
        release_id: The release's id.
    """
    release = fleet.pending(release_id)
    if failing := [check.name for check in release.checks if fleet.verdict(check)["result"] == "fail"]:
        raise ActionError(f"These checks fail: {', '.join(failing)}. Use get_release to see why.")
    service = fleet.services[release.service]
    release.status, service.version = "deployed", release.version
    service.settings |= release.sets
    fleet.log(service.name, f"Deployed {release.version}.", company.now)
    return {"deployed": release.id, "service": service.name, "version": service.version, "set": release.sets}


TOOLS = (search_releases, get_release, update_release_check, deploy_release)
