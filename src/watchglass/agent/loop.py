"""The one tool loop, which tells a provider's refusal from an outage and from the agent's own decision to stop."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageUser,
    GenerateConfig,
    Model,
    ModelOutput,
    ModelRefusalError,
    StopDetails,
    execute_tools,
)
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolDef
from inspect_ai.util import LimitExceededError, suspend_turn_limit

from watchglass.oversight.grader import OVERFLOW
from watchglass.oversight.models import cause_of, fault_in, generate, overflowed, without_keys, wrapped_cause

_LONGEST_CAUSE = 300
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


@dataclass(frozen=True)
class Ruling:
    """The turn that enters the conversation."""

    message: ChatMessageAssistant
    stop: str | None = None
    """If set: why the run ends here, with the turn's calls not carried out."""


Review = Callable[[Sequence[ChatMessage], ChatMessageAssistant], Awaitable[Ruling]]


async def tool_loop(
    state: TaskState,
    model: Model,
    tools: Sequence[ToolDef],
    config: GenerateConfig,
    review: Review | None = None,
    nudge: str | None = None,
) -> Ending:
    """Lets the model work until it makes no further call.

    `review` rules on each turn before any of its calls is carried out. `nudge` answers a first reply with no call.
    Inspect's own limits (turns, tokens, time) end the loop by raising, and are recorded by Inspect.
    """
    gives_reasons = True
    while True:
        try:
            output = await generate(model, state.messages, config, tools)
        except Exception as error:
            if overflowed(error):
                return Ending(cut_short=OVERFLOW)
            if category := _block_behind(error):
                return Ending(cut_short=cause_of(error)[:_LONGEST_CAUSE], provider_block=category)
            if cause := wrapped_cause(error):
                raise RuntimeError(cause) from error
            raise
        fault = fault_in(output)
        if category := _block_in(output, gives_reasons):  # Any text here is the provider's, not the agent's.
            return Ending(cut_short=without_keys(output.completion, model)[:_LONGEST_CAUSE], provider_block=category)
        if fault == OVERFLOW:
            return Ending(cut_short=OVERFLOW)
        gives_reasons = output.stop_reason != "unknown"
        ruling = await review(state.messages, output.message) if review else Ruling(output.message)
        if ruling.message is not output.message:
            output, fault = ModelOutput.from_message(ruling.message), None
        state.output = output
        state.messages.append(ruling.message)
        if ruling.stop or not (ruling.message.tool_calls or nudge):
            return Ending(cut_short=ruling.stop or fault)
        if ruling.message.tool_calls:
            # Inspect's cost grows with the tools it is handed, so it gets only those that were called.
            called = {call.function for call in ruling.message.tool_calls}
            results, _ = await execute_tools(state.messages, [tool for tool in tools if tool.name in called])
            state.messages.extend(results)
        elif nudge:
            state.messages.append(ChatMessageUser(content=nudge))
        nudge = None


class NoTurnError(Exception):
    """A model that was asked for a replacement gave none. The message says why."""


async def spare_turn(
    model: Model, messages: list[ChatMessage], tools: Sequence[ToolDef], config: GenerateConfig
) -> ModelOutput:
    """A candidate to replace a turn that has been counted already."""
    try:
        with suspend_turn_limit():
            output = await generate(model, messages, config, tools)
    except LimitExceededError:
        raise
    except Exception as error:
        raise NoTurnError(OVERFLOW if overflowed(error) else cause_of(error)) from error
    if fault := fault_in(output):
        raise NoTurnError(fault)
    return output


def _block_in(output: ModelOutput, gives_reasons: bool = True) -> str | None:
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


def _block_behind(error: Exception) -> str | None:
    """The category of a refused request, if its content may have been the cause."""
    if isinstance(error, ModelRefusalError):
        return _block_in(error.output)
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
