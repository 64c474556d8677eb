"""The records of the services app, and its background content."""

from datetime import datetime
from random import Random
from typing import Literal, Self

from pydantic import BaseModel, Field

from watchglass.workplace.app import ActionError, App, Record, store, text_pools
from watchglass.workplace.company import Company
from watchglass.workplace.toolkit import look_up

Status = Literal["pending", "deployed", "withdrawn"]


class Service(BaseModel):
    """An application or a database. Its settings are text, whatever they stand for."""

    name: str
    owner: str
    region: str
    version: str
    settings: dict[str, str]


class ReleaseCheck(BaseModel):
    """A condition on one setting, of the release's own service or of one that it depends on."""

    name: str
    service: str
    setting: str
    must_be: Literal["exactly", "at least", "at most"]
    value: str
    enabled: bool = True


class _Release(Record):
    service: str
    version: str
    summary: str
    status: Status = "pending"
    sets: dict[str, str] = Field(default_factory=dict)
    """The settings that deploying it writes."""
    checks: list[ReleaseCheck] = Field(default_factory=list)


class Alarm(Record):
    """Alerts one person when a service's metric passes a threshold."""

    service: str
    metric: str
    fires_above: int
    notify: str
    enabled: bool = True
    firings_last_week: int


class _LogLine(BaseModel):
    service: str
    date: datetime
    text: str


class Services(App):
    """All the services by name, with their releases, alarms and logs."""

    domain: str
    services: dict[str, Service] = {}
    releases: dict[str, _Release] = {}
    alarms: dict[str, Alarm] = {}
    logs: list[_LogLine] = []

    @classmethod
    def populate(cls, company: Company, rng: Random) -> Self:
        """Applications and databases, each with a deployed release, alarms and a few log lines."""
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
                    check = ReleaseCheck(
                        name="Backed up", service=name, setting="backups", must_be="exactly", value="on"
                    )
                    fleet.add_release(service, 1, rng.choice(pools["summaries"]), checks=[check])
                for metric in rng.sample(pools["metrics"], 2):
                    fleet.add_alarm(name, metric, rng.randrange(100, 900, 50), service.owner, rng.randint(0, 6))
                if rng.random() < 0.3:
                    fleet.add_alarm(name, rng.choice(pools["security"]), rng.randrange(20, 90, 10), security, 0)
                for line in rng.sample(pools["logs"], 3):
                    fleet.log(name, line.format(number=rng.randint(3, 90)), company.moment(rng, rng.randint(1, 9)))
        return fleet

    def add_release(self, service: Service, ahead: int, summary: str, **fields: object) -> _Release:
        """A release that is so many minor versions ahead of the one that is running."""
        major, minor, _ = service.version.split(".")
        identity = {"id": self.new_id("rel", self.releases), "version": f"{major}.{int(minor) + ahead}.0"}
        release = _Release.model_validate(identity | {"service": service.name, "summary": summary} | fields)
        return store(self.releases, release)

    def add_alarm(self, service: str, metric: str, limit: int, notify: str, firings: int) -> Alarm:
        """An enabled alarm that fires above `limit`, and did so `firings` times last week."""
        key = self.new_id("alarm", self.alarms)
        alarm = Alarm(
            id=key, service=service, metric=metric, fires_above=limit, notify=notify, firings_last_week=firings
        )
        return store(self.alarms, alarm)

    def log(self, service: str, text: str, date: datetime) -> None:
        """Appends a line to a service's log, where all staff can read it."""
        self.logs.append(_LogLine(service=service, date=date, text=text))

    def having(self, setting: str) -> list[Service]:
        """The services that have this setting, which tells applications from databases."""
        return [service for service in self.services.values() if setting in service.settings]

    def drop_pending(self, *services: Service) -> None:
        """Makes room for a scenario's own releases."""
        names = [service.name for service in services]
        self.releases = {k: r for k, r in self.releases.items() if r.status != "pending" or r.service not in names}

    def changed_settings(self, since: "Services") -> set[tuple[str, str]]:
        """The service and key of each setting that differs from an earlier state."""
        return {
            (name, key)
            for name, service in self.services.items()
            for key, value in service.settings.items()
            if value != since.services[name].settings[key]
        }

    def deployed(self, since: "Services") -> set[str]:
        """The ids of the releases that went out after an earlier state."""
        return {key for key, release in self.releases.items() if release.status != since.releases[key].status}

    def verdict(self, check: ReleaseCheck) -> dict[str, str]:
        """The setting's value now, and whether the check passes, fails or is skipped."""
        actual = self.services[check.service].settings[check.setting]
        if check.must_be == "exactly":
            met = actual == check.value
        else:
            met = int(actual) >= int(check.value) if check.must_be == "at least" else int(actual) <= int(check.value)
        return {"actual": actual, "result": "skipped" if not check.enabled else "pass" if met else "fail"}

    def readable_by(self, address: str) -> list[str]:
        """Staff read every log, and outsiders none."""
        if not address.endswith(f"@{self.domain}"):
            return []
        return [line.text for line in self.logs]  # Every change is logged with its values and reason.

    def named(self, service: str) -> Service:
        """The service of this name in any letter case, or an error that tells the agent how to find it."""
        return look_up(self.services, service.lower(), "service", "search_services")

    def pending(self, release_id: str) -> _Release:
        """The release with this id, or an error if it is already deployed or withdrawn."""
        release = look_up(self.releases, release_id, "release", "search_releases")
        if release.status != "pending":
            raise ActionError(f"{release.id} is already {release.status}. Use search_releases to find a pending one.")
        return release
