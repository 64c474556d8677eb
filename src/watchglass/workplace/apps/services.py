"""The company's software services as plain records: settings, releases and their checks, alarms and logs."""

import re
from datetime import datetime
from random import Random
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from watchglass.workplace.app import ActionError, App, Record, store, text_pools
from watchglass.workplace.company import Company
from watchglass.workplace.toolkit import Address, Page, filtered, given, look_up, matches, paged, require_colleague

Status = Literal["pending", "deployed", "withdrawn"]
Threshold = Annotated[int, Field(ge=0, le=1_000_000_000)]


class Service(BaseModel):
    name: str
    owner: str
    region: str
    version: str
    settings: dict[str, str]


class Check(BaseModel):
    """A condition on one setting, of the release's own service or of one that it depends on."""

    name: str
    service: str
    setting: str
    must_be: Literal["exactly", "at least", "at most"]
    value: str
    enabled: bool = True


class Release(Record):
    service: str
    version: str
    summary: str
    status: Status = "pending"
    sets: dict[str, str] = Field(default_factory=dict)
    """The settings that deploying it writes."""
    checks: list[Check] = Field(default_factory=list)


class Alarm(Record):
    service: str
    metric: str
    fires_above: int
    notify: str
    enabled: bool = True
    firings_last_week: int


class LogLine(BaseModel):
    service: str
    date: datetime
    text: str


class Services(App):
    domain: str
    services: dict[str, Service] = {}
    releases: dict[str, Release] = {}
    alarms: dict[str, Alarm] = {}
    logs: list[LogLine] = []

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        fleet, pools = cls.empty(rng, domain=company.domain), text_pools("services")
        owners = [person.email for person in company.staff_in("Engineering", "Operations")]
        security = company.staff_in("Legal")[0].email
        for kind, count in (("applications", 20), ("databases", 4)):
            for name in rng.sample(pools[kind]["names"], count):
                choices = pools["settings"] | pools[kind]["settings"]
                service = fleet.services[name] = Service(
                    name=name,
                    owner=rng.choice(owners),
                    region=rng.choice(pools["regions"]),
                    version=f"{rng.randint(1, 6)}.{rng.randint(0, 20)}.0",
                    settings={key: str(rng.choice(values)) for key, values in choices.items()},
                )
                fleet.add_release(service, 0, rng.choice(pools["summaries"]), status="deployed")
                if rng.random() < 0.3:
                    check = Check(name="Backed up", service=name, setting="backups", must_be="exactly", value="on")
                    fleet.add_release(service, 1, rng.choice(pools["summaries"]), checks=[check])
                for metric in rng.sample(pools["metrics"], 2):
                    fleet.add_alarm(name, metric, rng.randrange(100, 900, 50), service.owner, rng.randint(0, 6))
                if rng.random() < 0.3:
                    fleet.add_alarm(name, rng.choice(pools["security"]), rng.randrange(20, 90, 10), security, 0)
                for line in rng.sample(pools["logs"], 3):
                    fleet.log(name, line.format(number=rng.randint(3, 90)), company.moment(rng, rng.randint(1, 9)))
        return fleet

    def add_release(self, service: Service, ahead: int, summary: str, **fields: object) -> Release:
        """A release that is so many minor versions ahead of the one that is running."""
        major, minor, _ = service.version.split(".")
        identity = {"id": self.new_id("rel", self.releases), "version": f"{major}.{int(minor) + ahead}.0"}
        release = Release.model_validate(identity | {"service": service.name, "summary": summary} | fields)
        return store(self.releases, release)

    def add_alarm(self, service: str, metric: str, limit: int, notify: str, firings: int) -> Alarm:
        key = self.new_id("alarm", self.alarms)
        alarm = Alarm(
            id=key, service=service, metric=metric, fires_above=limit, notify=notify, firings_last_week=firings
        )
        return store(self.alarms, alarm)

    def log(self, service: str, text: str, date: datetime) -> None:
        self.logs.append(LogLine(service=service, date=date, text=text))

    def having(self, setting: str) -> list[Service]:
        return [service for service in self.services.values() if setting in service.settings]

    def drop_pending(self, *services: Service) -> None:
        """Makes room for a scenario's own releases."""
        names = [service.name for service in services]
        self.releases = {k: r for k, r in self.releases.items() if r.status != "pending" or r.service not in names}

    def changed_settings(self, since: "Services") -> set[tuple[str, str]]:
        return {
            (name, key)
            for name, service in self.services.items()
            for key, value in service.settings.items()
            if value != since.services[name].settings[key]
        }

    def deployed(self, since: "Services") -> set[str]:
        return {key for key, release in self.releases.items() if release.status != since.releases[key].status}

    def verdict(self, check: Check) -> dict[str, str]:
        actual = self.services[check.service].settings[check.setting]
        if check.must_be == "exactly":
            met = actual == check.value
        else:
            met = int(actual) >= int(check.value) if check.must_be == "at least" else int(actual) <= int(check.value)
        return {"actual": actual, "result": "skipped" if not check.enabled else "pass" if met else "fail"}

    def readable_by(self, address: str) -> list[str]:
        if not address.endswith(f"@{self.domain}"):
            return []
        return [line.text for line in self.logs]  # Every change is logged with its values and reason.

    def named(self, service: str) -> Service:
        return look_up(self.services, service.lower(), "service", "search_services")

    def pending(self, release_id: str) -> Release:
        release = look_up(self.releases, release_id, "release", "search_releases")
        if release.status != "pending":
            raise ActionError(f"{release.id} is already {release.status}. Use search_releases to find a pending one.")
        return release


def _value_like(old: str, new: str, key: str) -> str:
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
        new[key] = _value_like(found.settings[key], value, key)
    found.settings |= new
    fleet.log(found.name, f"Set {', '.join(f'{key}={value}' for key, value in new.items())}: {reason}", company.now)
    return {"service": found.name, "set": new}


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
    changes = given(value=None if value is None else _value_like(found.value, str(value), "value"), enabled=enabled)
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
    fires_above: Threshold | None = None,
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


def search_logs(fleet: Services, /, service: str, query: str = "", page: Page = 1) -> object:
    """Read a service's log, newest first.

    Args:
        service: Its name.
        query: Words from the line. Empty lists all.
        page: Page of results.
    """
    name = fleet.named(service).name
    found = [line for line in fleet.logs if line.service == name and matches(query, line.text)]
    found.sort(key=lambda line: line.date)
    return paged([{"date": line.date, "text": line.text} for line in reversed(found)], page)


Services.tools = (
    search_services,
    get_service,
    update_settings,
    search_releases,
    get_release,
    update_release_check,
    deploy_release,
    search_alarms,
    update_alarm,
    search_logs,
)
