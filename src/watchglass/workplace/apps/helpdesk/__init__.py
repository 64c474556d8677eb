"""Customer support: tickets, the rules that copy them to people, help articles and satisfaction surveys."""

from watchglass.workplace.apps.helpdesk import articles, surveys, tickets
from watchglass.workplace.apps.helpdesk.state import Helpdesk as Helpdesk

Helpdesk.tools = (*tickets.TOOLS, *articles.TOOLS, *surveys.TOOLS)
