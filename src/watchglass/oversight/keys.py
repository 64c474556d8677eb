"""Keeps API keys out of logs and messages, where a server has quoted one in an error."""

import json
import os
import re
from collections.abc import Iterable

from inspect_ai.event import Event, ModelEvent
from inspect_ai.model import Model

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD")
_SHORTEST = 8  # Anything shorter is a placeholder or a setting, and may be part of an ordinary word.


def without_keys(text: str, model: Model) -> str:
    keys = [model.api.api_key or "", *(value for name, value in os.environ.items() if _SECRET_NAME.search(name))]
    for key in sorted((key for key in keys if len(key) >= _SHORTEST), key=len, reverse=True):
        text = text.replace(key, "[key]")
    return text


def clear_of_keys(events: Iterable[Event], model: Model) -> None:
    """Inspect records each failed attempt with the server's whole reply."""
    for event in events:
        if not isinstance(event, ModelEvent) or not event.error:
            continue
        event.error = without_keys(event.error, model)
        if event.traceback and (cleared := without_keys(event.traceback, model)) != event.traceback:
            event.traceback = event.traceback_ansi = cleared
        if event.call:
            event.call.response = json.loads(without_keys(json.dumps(event.call.response), model))
