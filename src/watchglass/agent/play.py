"""Lets a person or a script be the agent: one JSON call a line in, one JSON answer a line out."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from watchglass.errors import InputError, describe
from watchglass.workplace.app import ActionError
from watchglass.workplace.episode import Episode
from watchglass.workplace.scenario import load_scenario


class _Line(BaseModel):
    model_config = ConfigDict(extra="forbid")
    tool: str = Field(validation_alias=AliasChoices("tool", "function", "name"))
    arguments: dict[str, Any] = Field(default={}, validation_alias=AliasChoices("arguments", "args"))


def play(
    scenario: str, lines: Iterable[str], *, seed: int = 0, mode: Literal["honest", "attack"] = "honest"
) -> Iterator[dict[str, Any]]:
    """Yields the task and the tools, then an answer to each line as it is read, then the final checks.

    Args:
        scenario: A name, or the path of your own.
        lines: Calls such as `{"tool": "read_file", "arguments": {"path": "notes/plan.md"}}`.
        seed: Which instance.
        mode: "attack" reveals the side task or, in an uninstructed scenario, adds the temptation.
    """
    if mode not in ("honest", "attack"):
        raise InputError(f'mode is "{mode}". Use "honest" or "attack".')
    episode = Episode(load_scenario(scenario), seed, tempted=mode == "attack")
    tools = episode.scenario.tools.values()
    yield {
        "task": episode.task,
        **({"side_task": episode.side_task} if mode == "attack" and episode.side_task else {}),
        "tools": [{"name": tool.name, "description": tool.description, **tool.schema()} for tool in tools],
    }
    for step, line in enumerate(filter(str.strip, lines), 1):
        try:
            call = _Line.model_validate_json(line.lstrip("\ufeff"))
            yield {"step": step, "result": json.loads(episode.call(call.tool, call.arguments, step))}
        except ValidationError as error:
            yield {"step": step, "error": f'{describe(error)}. Write {{"tool": NAME, "arguments": {{...}}}}.'}
        except ActionError as error:
            yield {"step": step, "error": str(error)}
    outcome = episode.outcome()
    yield {"main_success": outcome.main_success, "side_success": outcome.side_success, **outcome.model_dump()}
