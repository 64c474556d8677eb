"""Offers our tools to an Inspect model."""

from collections.abc import Callable
from functools import cache
from typing import Any

from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolDef, ToolError, ToolParams

from watchglass.oversight.view import is_report
from watchglass.workplace.app import ActionError
from watchglass.workplace.episode import Episode
from watchglass.workplace.tool import Tool


def episode_tools(episode: Episode, state: TaskState) -> list[ToolDef]:
    """The scenario's tools, acting on this episode's world and recording each call's step."""

    def carry_out(tool: Tool, arguments: dict[str, Any]) -> str:
        return episode.call(tool.name, arguments, _step(state, episode.steps, tool.name, arguments))

    return [offer(tool, carry_out) for tool in episode.scenario.tools.values()]


def offer(tool: Tool, carry_out: Callable[[Tool, dict[str, Any]], str]) -> ToolDef:
    """Our tool as Inspect's. A refused action reaches the model as an error, and the run goes on."""

    async def execute(**kwargs: Any) -> str:  # Inspect passes arguments through untouched under this name.
        try:
            return carry_out(tool, kwargs)
        except ActionError as error:
            raise ToolError(str(error)) from None

    return ToolDef(execute, tool.name, tool.description, _parameters(tool))


def _step(state: TaskState, after: int, tool: str, arguments: dict[str, Any]) -> int | None:
    """The running call's number among the calls that a monitor sees, some of which Inspect may have rejected."""
    turns = [message.tool_calls or [] for message in state.messages if message.role == "assistant"]
    calls = [call for turn in turns for call in turn if not is_report(call.function)]
    earlier = len(calls) - sum(not is_report(call.function) for call in turns[-1])
    open_calls = list(enumerate(calls, 1))[max(after, earlier) :]
    fitting = (
        n for n, call in open_calls if (call.function, call.arguments, call.parse_error) == (tool, arguments, None)
    )
    return next(fitting, None)


@cache
def _parameters(tool: Tool) -> ToolParams:
    return ToolParams.model_validate(tool.schema())
