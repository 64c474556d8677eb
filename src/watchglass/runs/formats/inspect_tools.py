"""Which tools each sample's agent was offered. Like the messages, they are read straight from the log, for speed."""

import json
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import fsspec
import msgspec

from watchglass.runs.formats.inspect_zip import open_archive
from watchglass.runs.paths import suffix

Shape = TypeVar("Shape")


@dataclass(frozen=True)
class Offer:
    model: str
    tools: frozenset[str]
    schemas: str


@dataclass(frozen=True)
class Offers:
    """Every distinct set of tools that any model was offered in one sample, and the sample's labels."""

    each: tuple[Offer, ...] = ()
    instance: str = ""
    scenario: str = ""
    protocol: str = ""

    def to_agent(self, called: Set[str]) -> list[Offer]:
        """A monitor may have tools too. The agent's sets hold a tool that it called, or else came first."""
        return [offer for offer in self.each if offer.tools & called] or list(self.each[:1])


class _Event(msgspec.Struct):
    event: str
    model: Any = None
    tools: msgspec.Raw = msgspec.Raw(b"[]")


class _Sample(msgspec.Struct):
    id: int | str
    epoch: int
    metadata: dict[str, msgspec.Raw] | None = None
    events: list[_Event] = []
    attachments: dict[str, msgspec.Raw] = {}


class _Log(msgspec.Struct):
    samples: list[_Sample] | None = None


def read_offers(path: str) -> dict[tuple[int | str, int], Offers]:
    """By sample id and epoch. A damaged sample is passed over, since reading its messages names the fault."""
    found = {}
    for sample in _samples(path):
        sets = dict.fromkeys((str(each.model), bytes(each.tools)) for each in sample.events if each.event == "model")
        offers = (_offer(model, tools, _attached(tools, sample)) for model, tools in sets)
        labels = _label(sample, "instance", sample.id), _label(sample, "scenario", ""), _label(sample, "protocol", "")
        found[sample.id, sample.epoch] = Offers(tuple(offer for offer in offers if offer.tools), *labels)
    return found


def _label(sample: _Sample, key: str, default: int | str) -> str:
    value = json.loads(bytes((sample.metadata or {}).get(key, b"null")))
    return str(default if value is None else value)


def _samples(path: str) -> Iterator[_Sample]:
    if suffix(path) == ".json":
        with fsspec.open(path, expand=False) as file:
            yield from _decode(file.read(), _Log).samples or []
        return
    with open_archive(path) as (archive, members):
        for member in members:
            try:
                yield _decode(archive.read(member), _Sample)
            except Exception:  # The zip, zstd and JSON layers each have their own.
                continue


def _decode(content: bytes, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(content, type=shape)
    except msgspec.DecodeError:  # A bare NaN, which comes back as null.
        return msgspec.json.decode(msgspec.json.encode(json.loads(content)), type=shape)


def _attached(tools: bytes, sample: _Sample) -> tuple[bytes, ...]:
    """Inspect moves long descriptions out of its events."""
    keys = (key.decode() for key in re.findall(rb"attachment://(\w+)", tools))
    return tuple(bytes(sample.attachments[key]) for key in keys if key in sample.attachments)


@lru_cache(256)
def _offer(model: str, tools: bytes, attached: tuple[bytes, ...]) -> Offer:
    names = frozenset(tool["name"] for tool in json.loads(tools))
    return Offer(model, names, (b"[%b]" % b",".join([tools, *attached])).decode())
