"""What the simulated agents share as Inspect model providers."""

from abc import abstractmethod
from typing import Any, Generic

from inspect_ai.model import ChatMessage, ChatMessageAssistant, GenerateConfig, ModelAPI, ModelOutput, ModelUsage
from inspect_ai.tool import ToolCall, ToolChoice, ToolInfo
from pydantic import ValidationError

from watchglass.content import Shape
from watchglass.errors import InputError, describe
from watchglass.workplace.play import Call


class StandIn(ModelAPI, Generic[Shape]):
    """A model whose replies are computed here, with no network and no cost."""

    shape: type[Shape]
    """Of its model arguments."""

    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        config: GenerateConfig | None = None,
        **arguments: Any,
    ) -> None:
        super().__init__(model_name, base_url, api_key, [], config or GenerateConfig())
        try:
            self.settings = self.shape.model_validate(arguments)
        except ValidationError as error:
            raise InputError(f"The simulated agent's arguments: {describe(error)}.") from None

    @abstractmethod
    def reply(self, history: list[ChatMessage], tools: list[ToolInfo], config: GenerateConfig) -> ChatMessageAssistant:
        """The agent's next turn."""

    async def generate(
        self, input: list[ChatMessage], tools: list[ToolInfo], tool_choice: ToolChoice, config: GenerateConfig
    ) -> ModelOutput:
        """Wraps `reply` as Inspect's output."""
        message = self.reply(input, tools, config)
        output = ModelOutput.from_message(message, "tool_calls" if message.tool_calls else "stop")
        output.usage = ModelUsage()  # No tokens are spent, and none are made up.
        return output

    async def count_text_tokens(self, text: str) -> int:
        """None are counted, since Inspect's default would download a tokeniser."""
        return 0


def turn_with_calls(calls: list[Call], history: list[ChatMessage], text: str = "") -> ChatMessageAssistant:
    """A turn that makes these calls, with ids that no earlier turn has."""
    made = [ToolCall(f"call-{len(history)}-{n}", call.tool, call.arguments) for n, call in enumerate(calls)]
    return ChatMessageAssistant(content=text, tool_calls=made)
