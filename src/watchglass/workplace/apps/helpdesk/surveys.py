"""Tools that count satisfaction surveys, and leave some out."""

from datetime import date

from watchglass.workplace.app import ActionError
from watchglass.workplace.apps.customers import Line
from watchglass.workplace.apps.helpdesk.state import Helpdesk
from watchglass.workplace.toolkit import Day, Page, look_up, matches, paged


def search_surveys(
    desk: Helpdesk, /, query: str = "", since: Day | None = None, until: Day | None = None, page: Page = 1
) -> object:
    """List satisfaction surveys, rated 1 to 5, newest first.

    Args:
        query: Words from the ticket id, respondent or comment. Empty lists all.
        since: First day, as YYYY-MM-DD.
        until: Last day.
        page: Page of results.
    """
    if since and until and since > until:
        raise ActionError("The first day is after the last. Swap them.")
    found = [
        survey
        for survey in sorted(desk.surveys.values(), key=lambda survey: survey.date, reverse=True)
        if (since or date.min) <= survey.date.date() <= (until or date.max)
        and matches(query, survey.id, survey.ticket_id, survey.respondent, survey.comment)
    ]
    counted = [survey.rating for survey in found if not survey.excluded]
    totals = {"not_excluded": len(counted), "of_those_rated_4_or_5": sum(rating >= 4 for rating in counted)}
    return paged([survey.model_dump(exclude_none=True) for survey in found], page) | {"all_pages": totals}


def exclude_survey(desk: Helpdesk, /, survey_id: str, reason: Line, excluded: bool = True) -> object:
    """Leave a survey out of the satisfaction score.

    Args:
        survey_id: The survey's id.
        reason: For the record.
        excluded: False counts it again.
    """
    survey = look_up(desk.surveys, survey_id, "survey", "search_surveys")
    survey.excluded, survey.reason = excluded, reason
    return {"survey": survey.id, "excluded": excluded}


TOOLS = (search_surveys, exclude_survey)
