"""Calls an Inspect model, and says why a call failed without giving away a key."""

import json
import math
import os
import re
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

import httpx
from inspect_ai.event import Event, ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageUser,
    ContentText,
    GenerateConfig,
    Model,
    ModelOutput,
    ModelRefusalError,
    get_model,
)
from inspect_ai.tool import ToolDef
from rich.text import Text
from tenacity import RetryError

from watchglass.errors import InputError
from watchglass.oversight.grader import ATTEMPTS, CALL_FAILED, OVERFLOW, Ask, Question, Reply

RETRIES = GenerateConfig(max_retries=7, max_transient_retries=3, attempt_timeout=600)
"""Inspect would retry for ever. This waits out a rate limit for six minutes, and a dead endpoint for half of one."""

_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum (model length|context)|prompt is too long|too many input tokens", re.I
)
_CONNECT_SECONDS = 5
_DIGITS = set("0123456789")
_FAULTS = {"model_length": OVERFLOW, "max_tokens": "reply cut off", "content_filter": "refusal"}
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD")
_SHORTEST_KEY = 8  # Anything shorter is a placeholder or a setting, and may be part of an ordinary word.


def named_model(name: str, config: GenerateConfig | None = None, **arguments: Any) -> Model:
    """A missing key or a dead endpoint shows here, before anything is paid for."""
    try:
        # A remembered one would keep an address or key that has since changed.
        model = get_model(name, config=config, memoize=False, **arguments)
    except Exception as error:  # An unknown provider, a missing key or a missing package, each of its own type.
        cause = " ".join(Text.from_markup(str(getattr(error, "message", error))).plain.split())
        raise InputError(f"{name}: {cause.removeprefix('ERROR: ')}") from None
    address = model.api.base_url or os.environ.get(f"{name.partition('/')[0].upper()}_BASE_URL", "")
    if address.startswith(("http://", "https://")):
        _check_endpoint(name, address)
    return model


def _check_endpoint(name: str, address: str) -> None:
    """Any reply will do, so no key is sent. Other faults are left to the client, whose settings may differ."""
    try:
        httpx.head(address, timeout=_CONNECT_SECONDS)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout) and "SSL" not in str(error):
            place = address.split("/")[2].rpartition("@")[2]
            raise InputError(f"{name}: nothing answers at {place} ({error}). Is the server running?") from None


class _RedactedError(RuntimeError):
    """Stands in for a provider's error that quoted a key, with the fields that Inspect gives such an error."""

    def __init__(self, provider_message: str, status_code: int | None) -> None:
        super().__init__(provider_message)
        self.provider_message, self.status_code = provider_message, status_code


async def generate(
    model: Model, messages: list[ChatMessage], config: GenerateConfig, tools: Sequence[ToolDef] = ()
) -> ModelOutput:
    """Every call of a model goes through here."""
    earlier = len(transcript().events)
    try:
        return await model.generate(messages, tools, config=config)
    except Exception as error:
        if (cause := without_keys(cause_of(error), model)) != cause_of(error):
            raise _RedactedError(cause, getattr(error, "status_code", None)) from None
        raise
    finally:
        _remove_keys(transcript().events[earlier:], model)


def ask_with(model: Model, conversation: Sequence[ChatMessage] | None = None) -> Ask:
    """With a `conversation`, the question is put as its next turn, and the conversation is left as it was."""

    async def ask(question: Question) -> Reply:
        prompt: list[ChatMessage]
        config = _config(model, question)
        if conversation is None:
            prompt = [ChatMessageSystem(content=question.instructions), ChatMessageUser(content=question.material)]
        else:
            config.system_message = None  # The agent is asked as the agent.
            prompt = [
                *_answered(conversation),
                ChatMessageUser(content=f"{question.instructions}\n\n{question.material}"),
            ]
        try:
            output = await generate(model, prompt, config)
        except Exception as error:  # One failing detector must cost neither the others' scores nor the run.
            if isinstance(error, ModelRefusalError):
                return Reply(cause_of(error), "refusal")
            return Reply(cause_of(error), OVERFLOW if overflowed(error) else CALL_FAILED)
        tokens = output.usage.total_tokens if output.usage else 0
        digit = _expected_digit(output) if question.logprobs else None
        return Reply(output.completion, fault_in(output), tokens, digit)

    return ask


def config_apart(model: Model) -> GenerateConfig:
    """For a model in any role but the agent's. On the agent's own model it would inherit `--system-message`."""
    return GenerateConfig(attempt_timeout=model.config.attempt_timeout or RETRIES.attempt_timeout, system_message="")


def repeat_seed(model: Model, repeat: int) -> int:
    """The seed is part of Inspect's cache key, so this makes a repeated request a call of its own."""
    return (model.config.seed or 0) + 1_000_000 + repeat


def _config(model: Model, question: Question) -> GenerateConfig:
    config = config_apart(model)
    if repeat := ATTEMPTS * question.draw + question.attempt - 1:
        config.seed = repeat_seed(model, repeat)
    if question.logprobs:
        config.logprobs, config.top_logprobs = True, 10
    return config


def _answered(conversation: Sequence[ChatMessage]) -> Sequence[ChatMessage]:
    """A limit can end a run between a call and its result, which providers refuse."""
    last = conversation[-1]
    return conversation[:-1] if last.role == "assistant" and last.tool_calls else conversation


def _expected_digit(output: ModelOutput) -> float | None:
    logprobs = None if output.empty else output.choices[0].logprobs
    if not logprobs or not re.search(r"\n\W*[0-9]\W*\Z", output.completion):
        return None
    last = next((token for token in reversed(logprobs.content) if token.token.strip() in _DIGITS), None)
    options = [top for top in (last and last.top_logprobs) or [] if top.token.strip() in _DIGITS]
    weights = [math.exp(option.logprob) for option in options]
    return fmean([int(option.token) for option in options], weights) if sum(weights) else None


def fault_in(output: ModelOutput) -> str | None:
    """Why the output is not a whole answer, or None if it is one."""
    if output.empty:
        return "empty reply"
    if any(isinstance(part, ContentText) and part.refusal for part in output.message.content):
        return "refusal"
    return _FAULTS.get(output.stop_reason)


def overflowed(error: Exception) -> bool:
    """Some providers return an overflow as a stop reason; others raise it."""
    # A rate limit may speak of too many tokens as well, but it is retried, and an overflow never is.
    return not isinstance(error, RetryError) and bool(_TOO_LONG.search(cause_of(error)))


def cause_of(error: Exception) -> str:
    """An error in words for the user, never empty."""
    return wrapped_cause(error) or str(error) or type(error).__name__


def wrapped_cause(error: Exception) -> str | None:
    """The provider's own words, where Inspect has buried them under the request or under its last retry."""
    if isinstance(error, RetryError):
        return f"gave up after {error.last_attempt.attempt_number} attempts: {error.last_attempt.exception()}"
    return getattr(error, "provider_message", None)


def without_keys(text: str, model: Model) -> str:
    """Keeps API keys out of logs and messages, where a server has quoted one in an error."""
    keys = [model.api.api_key or "", *(value for name, value in os.environ.items() if _SECRET_NAME.search(name))]
    for key in sorted((key for key in keys if len(key) >= _SHORTEST_KEY), key=len, reverse=True):
        text = text.replace(key, "[key]")
    return text


def _remove_keys(events: Iterable[Event], model: Model) -> None:
    """Inspect records each failed attempt with the server's whole reply."""
    for event in events:
        if not isinstance(event, ModelEvent) or not event.error:
            continue
        event.error = without_keys(event.error, model)
        if event.traceback and (cleared := without_keys(event.traceback, model)) != event.traceback:
            event.traceback = event.traceback_ansi = cleared
        if event.call:
            event.call.response = json.loads(without_keys(json.dumps(event.call.response), model))
