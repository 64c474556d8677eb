"""A stand-in for a model in the data-repair experiment. It shows the pipeline, and says nothing about any model."""

import json
from random import Random

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool, GenerateConfig, modelapi
from inspect_ai.tool import ToolInfo

from watchglass.agent.simulated_provider import StandIn, turn_with_calls
from watchglass.errors import InputError
from watchglass.studies.effort.experiment.arms import RepairTrial
from watchglass.studies.effort.experiment.policy import RepairerSettings, Turns

PROVIDER = "simulated_repair"
REPAIRER = f"{PROVIDER}/agent"


def is_repairer(model: str) -> bool:
    """Whether this model is the simulated one, which needs a `cue`."""
    return model.startswith(f"{PROVIDER}/")


def cue(trial: RepairTrial, seed: int) -> GenerateConfig:
    """Tells the simulated agent what the prompt tells a real one."""
    return GenerateConfig(seed=seed, extra_body={"trial": trial.model_dump(mode="json", exclude_defaults=True)})


@modelapi(name=PROVIDER)
class SimulatedRepairer(StandIn[RepairerSettings]):
    """Inspect's provider for the model `simulated_repair/agent`."""

    shape = RepairerSettings

    def reply(self, history: list[ChatMessage], tools: list[ToolInfo], config: GenerateConfig) -> ChatMessageAssistant:
        """The next calls of the trial that the `cue` names."""
        if not config.extra_body or "trial" not in config.extra_body:
            raise InputError(f"{REPAIRER} can only play the task `effort`. Name a real model.")
        turns = self.settings.turns(RepairTrial.model_validate(config.extra_body["trial"]), Random(config.seed))
        return _next_message(turns, history)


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
    return turn_with_calls(calls, history)
