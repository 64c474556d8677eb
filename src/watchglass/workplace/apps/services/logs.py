"""The tool that reads a service's log."""

from watchglass.workplace.apps.services.state import Services
from watchglass.workplace.toolkit import Page, matches, paged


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


TOOLS = (search_logs,)
