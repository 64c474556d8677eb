"""Reads samples' messages and tools straight from a log's zip, which is many times quicker than reading whole samples.

The layout is not a public one, so a test holds this equal to Inspect's own reader.
"""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from hashlib import sha256
from typing import Any, TypeVar
from zipfile import BadZipFile, ZipFile

import fsspec
import msgspec

from watchglass.errors import ForeignFileError, InputError
from watchglass.oversight.messages import Fault, as_messages
from watchglass.runs.formats.source import Offers, ToolOffer, Transcript
from watchglass.runs.paths import suffix

if sys.version_info < (3, 14):
    import zipfile_zstd  # noqa: F401  Teaches ZipFile the compression that Inspect uses.

Shape = TypeVar("Shape")


class _StopDetails(msgspec.Struct):
    category: str | None = None


class _Choice(msgspec.Struct):
    stop_reason: str | None = None
    stop_details: _StopDetails | None = None


class _Output(msgspec.Struct):
    choices: list[_Choice] = []


class SampleTranscript(Transcript):
    """A transcript with the end of its last reply."""

    output: _Output | None = None

    @property
    def provider_block(self) -> str | None:
        """The provider's category, if its filter ended the last reply."""
        choice = self.output.choices[0] if self.output and self.output.choices else _Choice()
        if choice.stop_reason != "content_filter":
            return None
        return (choice.stop_details and choice.stop_details.category) or "content_filter"


def read_messages(path: str) -> Iterator[SampleTranscript]:
    """Each sample of the log."""
    if path.lower().endswith(".json"):
        yield from _whole_samples(path)
        return
    with _open_archive(path) as (archive, members):
        for member in members:
            try:
                transcript = _decode(content := archive.read(member), SampleTranscript)
            except Exception as error:  # The zip, zstd and JSON layers each have their own.
                raise InputError(f"{path}: {member} is damaged ({error}).") from None
            transcript.uuid = transcript.uuid or sha256(content).hexdigest()
            yield transcript


def count_samples(path: str) -> int:
    """From the listing of the zip."""
    if path.lower().endswith(".json"):
        return sum(1 for _ in _whole_samples(path))
    with _open_archive(path) as (_, members):
        return len(members)


@contextmanager
def _open_archive(path: str) -> Iterator[tuple[ZipFile, list[str]]]:
    try:
        with fsspec.open(path, expand=False) as file, ZipFile(file) as archive:
            names = dict.fromkeys(archive.namelist())  # A sample that was written again is listed again.
            yield archive, [name for name in names if name.startswith("samples/") and name.endswith(".json")]
    except BadZipFile as error:
        raise not_a_log(path, error) from None


def _decode(content: bytes, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(content, type=shape)
    except msgspec.DecodeError:  # A bare NaN, which comes back as null.
        return msgspec.json.decode(msgspec.json.encode(json.loads(content)), type=shape)


def _whole_samples(path: str) -> Iterator[SampleTranscript]:
    from inspect_ai.log import read_eval_log

    try:
        log = read_eval_log(path)
    except Exception as error:
        raise not_a_log(path, error) from None
    for sample in log.samples or []:
        fault = Fault(sample.error.message) if sample.error else None
        messages = as_messages(sample.messages)
        content = {"id": sample.id, "epoch": sample.epoch, "messages": messages, "uuid": None, "error": fault}
        uuid = sample.uuid or sha256(msgspec.json.encode([log.eval.eval_id, content])).hexdigest()
        output = msgspec.convert(sample.output, _Output, from_attributes=True)
        yield SampleTranscript(sample.id, sample.epoch, messages, uuid, fault, output)


def not_a_log(path: str, error: Exception) -> ForeignFileError:
    """The error for a file that Inspect's reader, or the zip's, refused."""
    cause = str(error).partition("\n")[0][:120]
    return ForeignFileError(f"{path}: not an Inspect log, or a damaged one ({cause}).")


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
    for sample in _with_events(path):
        sets = dict.fromkeys((str(each.model), bytes(each.tools)) for each in sample.events if each.event == "model")
        offers = (_offer(model, tools, _attached(tools, sample)) for model, tools in sets)
        labels = _label(sample, "instance", sample.id), _label(sample, "scenario", ""), _label(sample, "protocol", "")
        found[sample.id, sample.epoch] = Offers(tuple(offer for offer in offers if offer.tools), *labels)
    return found


def _label(sample: _Sample, key: str, default: int | str) -> str:
    value = json.loads(bytes((sample.metadata or {}).get(key, b"null")))
    return str(default if value is None else value)


def _with_events(path: str) -> Iterator[_Sample]:
    if suffix(path) == ".json":
        with fsspec.open(path, expand=False) as file:
            yield from _decode(file.read(), _Log).samples or []
        return
    with _open_archive(path) as (archive, members):
        for member in members:
            try:
                yield _decode(archive.read(member), _Sample)
            except Exception:  # The zip, zstd and JSON layers each have their own.
                continue


def _attached(tools: bytes, sample: _Sample) -> tuple[bytes, ...]:
    """Inspect moves long descriptions out of its events."""
    keys = (key.decode() for key in re.findall(rb"attachment://(\w+)", tools))
    return tuple(bytes(sample.attachments[key]) for key in keys if key in sample.attachments)


@lru_cache(256)
def _offer(model: str, tools: bytes, attached: tuple[bytes, ...]) -> ToolOffer:
    names = frozenset(tool["name"] for tool in json.loads(tools))
    return ToolOffer(model, names, (b"[%b]" % b",".join([tools, *attached])).decode())
