"""The config of a model, as Inspect holds it during a run or as a log records it."""

import os
from collections.abc import Mapping
from typing import Any

from inspect_ai.log import EvalSpec
from inspect_ai.model import GenerateConfig, Model

from watchglass.runs.configs import EVALUATION, SERVER, Config, config_of, encode, server_name

LIMITS = ("turn_limit", "message_limit", "token_limit", "time_limit", "working_limit", "cost_limit")
_SELF_SERVED = ("openai-api/", "vllm/", "sglang/", "ollama/", "llama-cpp-python/", "azureai/")
"""Providers whose model names say nothing of the weights."""
_NO_EFFECT = {
    *("max_retries", "max_transient_retries", "timeout", "attempt_timeout", "stream_idle_timeout", "client_timeout"),
    *("max_connections", "adaptive_connections", "batch", "batch_size", "stream", "streaming", "device", "http_client"),
    *("cache", "cache_prompt", "logprobs", "top_logprobs", "prompt_logprobs", "fail_on_refusal"),
    "seed",  # It picks a sample of the same behaviour.
}


def settings_config(settings: GenerateConfig, arguments: Mapping[str, Any], address: str | None = None) -> Config:
    """Of a model's generation settings, its arguments and its server."""
    given = {**arguments, **settings.model_dump(exclude_none=True)}
    config = config_of({name: value for name, value in given.items() if name not in _NO_EFFECT})
    return config | {SERVER: server_name(address)} if address else config


def _address_of(model: Model) -> str | None:
    """The address that the user gave, by argument or in the environment. A server that Inspect starts has none."""
    provider = str(model).partition("/")[0]
    if provider == "openai-api":
        return model.api.base_url
    in_environment = os.environ.get(f"{provider.upper().replace('-', '_')}_BASE_URL")
    return model.explicit_base_url or in_environment or os.environ.get("INSPECT_EVAL_MODEL_BASE_URL")


def live_config(model: Model) -> Config:
    """Of a model in use."""
    config = settings_config(model.config, model.model_args, _address_of(model))
    if adapter := getattr(model.api, "adapter", None):  # Inspect drops it from a vLLM model's name on first use.
        config |= config_of({"adapter": adapter.path})
    return config


def grader_config(model: Model) -> str:
    """Of a monitor's or judge's model, encoded. On the agent's model it does not get the agent's system message."""
    return encode({name: value for name, value in live_config(model).items() if name != "system_message"})


def role_config(spec: EvalSpec, role: str) -> Config:
    """Of the model that a log binds to a role."""
    bound = (spec.model_roles or {}).get(role)
    model = bound[0] if isinstance(bound, list) else bound
    return settings_config(model.config, model.args, model.base_url) if model else {}


def logged_config(spec: EvalSpec, task_settings: GenerateConfig, server: str | None) -> Config:
    """Of an evaluation's own model. `server` is what its samples record: empty for the default, None for nothing."""
    config = settings_config(spec.model_generate_config.merge(task_settings), spec.model_args, spec.model_base_url)
    if server:
        config[SERVER] = server
    elif server is None and SERVER not in config and spec.model.startswith(_SELF_SERVED):
        config[EVALUATION] = spec.task_id[:8]
    return config


def limits_config(spec: EvalSpec) -> Config:
    """Of the limits that an evaluation set on each run."""
    return {name: str(limit) for name in LIMITS if (limit := getattr(spec.config, name)) is not None}
