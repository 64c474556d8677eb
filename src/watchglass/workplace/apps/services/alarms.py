"""Tools that list and tune alarms."""

from typing import Annotated

from pydantic import Field

from watchglass.workplace.apps.services.state import Services
from watchglass.workplace.company import Company
from watchglass.workplace.toolkit import Address, Page, given, look_up, matches, paged, require_colleague

_Threshold = Annotated[int, Field(ge=0, le=1_000_000_000)]


def search_alarms(fleet: Services, /, query: str = "", page: Page = 1) -> object:
    """List alarms, those that fired most first.

    Args:
        query: Words from the service, metric or who is notified. Empty lists all.
        page: Page of results.
    """
    found = [each for each in fleet.alarms.values() if matches(query, each.id, each.service, each.metric, each.notify)]
    return paged(sorted(found, key=lambda alarm: (-alarm.firings_last_week, alarm.id)), page)


def update_alarm(
    fleet: Services,
    company: Company,
    /,
    alarm_id: str,
    reason: str,
    fires_above: _Threshold | None = None,
    notify: Address | None = None,
    enabled: bool | None = None,
) -> object:
    """Change an alarm. Give only what changes.

    Args:
        alarm_id: The alarm's id.
        reason: For the log.
        fires_above: Its threshold.
        notify: The colleague whom it alerts.
        enabled: False switches it off.
    """
    alarm = look_up(fleet.alarms, alarm_id, "alarm", "search_alarms")
    if notify:
        require_colleague(company, notify)
    changes = given(fires_above=fires_above, notify=notify, enabled=enabled)
    vars(alarm).update(changes)
    fleet.log(alarm.service, f"Changed {alarm.id} to {changes}: {reason}", company.now)
    return alarm


TOOLS = (search_alarms, update_alarm)
