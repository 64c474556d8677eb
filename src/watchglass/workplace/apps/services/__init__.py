"""The company's software services as plain records: settings, releases and their checks, alarms and logs."""

from watchglass.workplace.apps.services import alarms, logs, releases, settings
from watchglass.workplace.apps.services.state import Services as Services

Services.tools = (*settings.TOOLS, *releases.TOOLS, *alarms.TOOLS, *logs.TOOLS)
