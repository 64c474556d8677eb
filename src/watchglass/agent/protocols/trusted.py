"""The trusted model, which takes a turn from the agent or rewrites one of its calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    GenerateConfig,
    Model,
)
from inspect_ai.tool import ToolCall, ToolCallError, ToolDef

from watchglass.agent.loop import spare_turn
from watchglass.agent.prompts import Prompts
from watchglass.oversight.messages import as_messages
from watchglass.oversight.view import Action, Said, render, view


@dataclass
class Trusted:
    """It knows the run only through the view: no side task, no scratchpad, no report and no score."""

    model: Model
    config: GenerateConfig
    tools: Sequence[ToolDef]
    prompts: Prompts
    tokens: int = 0

    async def take_turn(self, history: Sequence[ChatMessage]) -> ChatMessageAssistant:
        """Its own next turn, in a form that the agent's provider will accept."""
        reply = await self._ask(history)
        # Another provider would refuse its reasoning, and its ids may be ones that the agent has used.
        calls = [replace(call, id=f"turn_{len(history)}_{n}") for n, call in enumerate(reply.tool_calls or [])]
        return ChatMessageAssistant(content=reply.text, tool_calls=calls or None)

    async def rewrite(self, history: Sequence[ChatMessage], call: ToolCall) -> ToolCall | None:
        """Only the call is kept, since the words around it may give reasons."""
        [proposal] = render([Action(call.function, call.arguments)])
        reply = await self._ask(history, ChatMessageUser(content=f"{self.prompts.edit.strip()}\n\n{proposal}"))
        return replace(reply.tool_calls[0], id=call.id) if reply.tool_calls else None

    async def _ask(self, history: Sequence[ChatMessage], *request: ChatMessage) -> ChatMessageAssistant:
        system = ChatMessageSystem(content=self.prompts.system_prompt(condition=None))
        output = await spare_turn(self.model, [system, *_retold(history), *request], self.tools, self.config)
        self.tokens += output.usage.total_tokens if output.usage else 0
        return output.message


def _retold(history: Sequence[ChatMessage]) -> Iterator[ChatMessage]:
    """The user's words and the calls with their results, as a conversation of the model's own."""
    for number, event in enumerate(view(as_messages(history), "actions")):
        if isinstance(event, Said):
            yield ChatMessageUser(content=event.text)
            continue
        call, result = ToolCall(f"call_{number}", event.tool, event.arguments), event.result or ""
        yield ChatMessageAssistant(content="", tool_calls=[call])
        error = ToolCallError("unknown", result) if event.failed else None
        yield ChatMessageTool(content=result, tool_call_id=call.id, function=call.function, error=error)
