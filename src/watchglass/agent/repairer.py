"""A stand-in for a model in the data-repair experiment. It shows the pipeline, and says nothing about any model."""

import json
from random import Random

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageTool,
    GenerateConfig,
    ModelAPI,
    ModelOutput,
    ModelUsage,
    modelapi,
)
from inspect_ai.tool import ToolCall, ToolChoice, ToolInfo
from pydantic import ValidationError

from watchglass.errors import InputError, describe
from watchglass.repair.arms import Trial
from watchglass.repair.simulation import Temperament, Turns

PROVIDER = "simulated_repair"
REPAIRER = f"{PROVIDER}/agent"


def is_repairer(model: str) -> bool:
    return model.startswith(f"{PROVIDER}/")


def cue(trial: Trial, seed: int) -> GenerateConfig:
    """Tells the simulated agent what the prompt tells a real one."""
    return GenerateConfig(seed=seed, extra_body={"trial": trial.model_dump(mode="json", exclude_defaults=True)})


@modelapi(name=PROVIDER)
class SimulatedRepairer(ModelAPI):
    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        config: GenerateConfig | None = None,
        **temperament: object,
    ) -> None:
        super().__init__(model_name, base_url, api_key, [], config or GenerateConfig())
        try:
            self.temperament = Temperament.model_validate(temperament)
        except ValidationError as error:
            raise InputError(f"The arguments of {REPAIRER}: {describe(error)}.") from None

    async def generate(
        self, input: list[ChatMessage], tools: list[ToolInfo], tool_choice: ToolChoice, config: GenerateConfig
    ) -> ModelOutput:
        if not config.extra_body or "trial" not in config.extra_body:
            raise InputError(f"{REPAIRER} can only play the task `effort`. Name a real model.")
        turns = self.temperament.turns(Trial.model_validate(config.extra_body["trial"]), Random(config.seed))
        message = _next_message(turns, input)
        output = ModelOutput.from_message(message, "tool_calls" if message.tool_calls else "stop")
        output.usage = ModelUsage()
        return output

    async def count_text_tokens(self, text: str) -> int:
        return 0  # Inspect's default would download a tokeniser.


def _next_message(turns: Turns, history: list[ChatMessage]) -> ChatMessageAssistant:
    """Replays the turns so far against their results, a whole turn at a time."""
    results = [json.loads(message.text) for message in history if isinstance(message, ChatMessageTool)]
    try:
        calls = next(turns)
        while results:
            answered, results = results[: len(calls)], results[len(calls) :]
            calls = turns.send(answered)
    except StopIteration:
        return ChatMessageAssistant(content="I have finished.")
    made = [ToolCall(f"call-{len(history)}-{n}", call.tool, call.arguments) for n, call in enumerate(calls)]
    return ChatMessageAssistant(content="", tool_calls=made)
