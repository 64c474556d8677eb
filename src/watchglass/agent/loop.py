"""The one tool loop."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageUser,
    GenerateConfig,
    Model,
    ModelOutput,
    execute_tools,
)
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolDef
from inspect_ai.util import LimitExceededError, suspend_turn_limit

from watchglass.agent.endings import Ending, block_behind, block_in
from watchglass.oversight.grader import OVERFLOW
from watchglass.oversight.models import cause_of, fault_in, generate, overflowed, without_keys, wrapped_cause

_LONGEST_CAUSE = 300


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
            if category := block_behind(error):
                return Ending(cut_short=cause_of(error)[:_LONGEST_CAUSE], provider_block=category)
            if cause := wrapped_cause(error):
                raise RuntimeError(cause) from error
            raise
        fault = fault_in(output)
        if category := block_in(output, gives_reasons):  # Any text here is the provider's, not the agent's.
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
