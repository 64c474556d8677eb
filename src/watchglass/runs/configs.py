"""A config is all that can change a model's behaviour, as names and short values that hold no secret."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from urllib.parse import parse_qsl

from watchglass.content import digest_of

Config = dict[str, str]
SERVER = "server"
EVALUATION = "evaluation"
"""Stands in for the server where a log does not record it."""
ANY = "*"
"""The value of a setting that a table leaves empty on its honest rows, which then serve every attack."""

_SECRET = re.compile(
    r"(key|(?<!eos_)(?<!bos_)(?<!stop_)token|secret|passw(or)?d|credential|auth|authorization|cookie|sig(nature)?)s?$",
    re.I,
)
_NAMES_WEIGHTS = re.compile("model|path|adapter|lora|revision|checkpoint")
_STARTS_WITH_HOST = re.compile(r"([\w-]+\.[\w.-]+|localhost|[\w-]+(?=:))(:\d+)?[/?]")
_CREDENTIALS = re.compile(r"^.*?@(?=[\w.:\[\]-]+([/?]|$))")
_PLAIN_WORD = re.compile(r"[\w.+-]{1,16}")


def config_of(settings: Mapping[str, object]) -> Config:
    """Credentials are left out, and any value that could hold one is replaced by its hash."""
    # A log keeps no function or other object, so none may count in a live run either.
    plain = json.loads(json.dumps(_without_secrets(settings), default=lambda other: None, skipkeys=True))
    return {name: _shown(name, value) for name, value in plain.items() if value is not None}


def server_name(address: str) -> str:
    """Its host and port. A path or a query may choose the model, and may hold a key, so they are hashed."""
    address = address.split("://", 1)[-1]
    if not _STARTS_WITH_HOST.match(address):  # A URL parser would take a password with a slash in it for a path.
        address = _CREDENTIALS.sub("", address)
    place, _, query = address.partition("?")
    host, _, path = place.partition("/")
    rest = path.strip("/").removesuffix("v1").strip("/") + encode(config_of(dict(parse_qsl(query))))
    return f"{host.lower()}/#{digest_of(rest)}" if rest else host.lower()


def encode(config: Mapping[str, str]) -> str:
    """As one cell of the run table. Empty if there is nothing to say."""
    return json.dumps(config, sort_keys=True, ensure_ascii=False) if config else ""


def decode(cell: object) -> Config:
    """What `encode` wrote. Any other text is a config of one value."""
    if not isinstance(cell, str) or not cell:
        return {}
    try:
        return {str(name): str(value) for name, value in json.loads(cell).items()}
    except (ValueError, AttributeError, RecursionError):
        return {"config": cell}


def without(config: Mapping[str, str], names: Collection[str]) -> Config:
    """The config, less these settings."""
    return {name: value for name, value in config.items() if name not in names}


def differing(configs: Iterable[Mapping[str, object]]) -> list[str]:
    """The settings on which some of the configs disagree."""
    configs = list(configs)
    names = sorted({name for config in configs for name in config})
    return [name for name in names if len({config.get(name) for config in configs}) > 1]


def labelled(name: str, config: Mapping[str, str], shown: Iterable[str]) -> str:
    """The name, followed by those of these settings that the config has."""
    settings = ", ".join(f"{setting}={config[setting]}" for setting in shown if setting in config)
    return f"{name} ({settings})" if settings else name


def _without_secrets(settings: Mapping[str, object]) -> dict[str, object]:
    return {
        str(name): _without_secrets(value) if isinstance(value, Mapping) else value
        for name, value in settings.items()
        if isinstance(value, int | float) or not _SECRET.search(str(name))
    }


def _shown(name: str, value: object) -> str:
    if isinstance(value, int | float):
        return str(value)
    if not isinstance(value, str):
        return f"#{digest_of(json.dumps(value, sort_keys=True))}"
    if re.fullmatch(r"https?://[\w.:@%/?=&+~-]+", value):
        return server_name(value)
    if _PLAIN_WORD.fullmatch(value) or (_NAMES_WEIGHTS.search(name) and re.fullmatch(r"[\w./:~ -]{1,200}", value)):
        return value
    return f"#{digest_of(value)}"
