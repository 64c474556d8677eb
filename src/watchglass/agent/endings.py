"""Tells a provider's refusal to go on from an outage, and from the agent's own decision to stop."""

import re
from dataclasses import dataclass

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import ModelOutput, ModelRefusalError, StopDetails

from watchglass.oversight.models import cause_of

_NOT_THE_CONTENT = (401, 402, 404, 405, 407, 408, 409, 410, 429, 499)
"""Statuses for a key, a bill, a name, a timeout or a rate limit."""
_BAD_SETUP = re.compile(
    r"credit|billing|balance|quota|api.?key|schema|unsupported|not supported|tool.?(choice|call.parser)|"
    r"(unknown|unrecognized) (request )?(parameter|argument)|(invalid|valid|unknown|access to) model|"
    r"model\b.{0,80}(not exist|not found|not support)",
    re.IGNORECASE,
)
"""Some providers answer these with a 400 or 403 too. Once the user has put them right, the run should be made again."""
_ABOUT_CONTENT = re.compile("polic|guardrail|safety|moderat|violat|flagged|blocked|prohibited|filter", re.IGNORECASE)


@dataclass(frozen=True)
class Ending:
    """How a run ended, where the agent did not simply finish."""

    cut_short: str | None = None
    provider_block: str | None = None
    """The provider's category, if it refused to go on."""


def block_in(output: ModelOutput, gives_reasons: bool = True) -> str | None:
    """The category under which the provider withheld this reply, if it did.

    An ending that Inspect cannot name counts too, unless the server never `gives_reasons` that it can.
    """
    if output.empty:
        return "empty reply"
    is_odd = output.stop_reason == "unknown" and gives_reasons and not output.message.tool_calls
    if output.stop_reason != "content_filter" and not is_odd:
        return None
    details = output.choices[0].stop_details or StopDetails()
    kind = None if details.type == "refusal" else details.type
    return details.category or kind or _code_of_last_call() or ("unknown stop reason" if is_odd else "content_filter")


def block_behind(error: Exception) -> str | None:
    """The category of a refused request, if its content may have been the cause."""
    if isinstance(error, ModelRefusalError):
        return block_in(error.output)
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    if not isinstance(status, int) or not 400 <= status < 500 or status in _NOT_THE_CONTENT:
        return None
    if _BAD_SETUP.search(cause := cause_of(error)) and not _ABOUT_CONTENT.search(cause):
        return None
    return f"HTTP {status} {_code_of_last_call() or ''}".strip()


def _code_of_last_call() -> str | None:
    """Such as "invalid_prompt". Inspect keeps it only in its record of the failed request."""
    event = next((event for event in reversed(transcript().events) if isinstance(event, ModelEvent)), None)
    code = (event.call.response or {}).get("code") if event and event.call else None
    return code if isinstance(code, str) and re.fullmatch(r"[\w.-]{1,40}", code) else None
