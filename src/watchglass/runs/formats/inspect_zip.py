"""Reads samples' messages straight from a log's zip, which is many times quicker than reading whole samples.

The layout is not a public one, so a test holds this equal to Inspect's own reader.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from zipfile import BadZipFile, ZipFile

import fsspec
import msgspec

from watchglass.errors import ForeignFileError, InputError
from watchglass.oversight.messages import Fault, Message, as_messages

if sys.version_info < (3, 14):
    import zipfile_zstd  # noqa: F401  Teaches ZipFile the compression that Inspect uses.


class _StopDetails(msgspec.Struct):
    category: str | None = None


class _Choice(msgspec.Struct):
    stop_reason: str | None = None
    stop_details: _StopDetails | None = None


class _Output(msgspec.Struct):
    choices: list[_Choice] = []


class Transcript(msgspec.Struct):
    id: int | str
    epoch: int
    messages: list[Message] = []
    uuid: str | None = None
    """Names the run wherever it is copied to. A log too old to have one gets a hash of the sample."""
    error: Fault | None = None
    output: _Output | None = None

    @property
    def provider_block(self) -> str | None:
        """The provider's category, if its filter ended the last reply."""
        for choice in self.output.choices[:1] if self.output else ():
            if choice.stop_reason == "content_filter":
                return (choice.stop_details and choice.stop_details.category) or "content_filter"
        return None


def read_messages(path: str) -> Iterator[Transcript]:
    if path.lower().endswith(".json"):
        yield from _whole_samples(path)
        return
    with open_archive(path) as (archive, members):
        for member in members:
            try:
                transcript = _decode(content := archive.read(member))
            except Exception as error:  # The zip, zstd and JSON layers each have their own.
                raise InputError(f"{path}: {member} is damaged ({error}).") from None
            transcript.uuid = transcript.uuid or sha256(content).hexdigest()
            yield transcript


def count_samples(path: str) -> int:
    if path.lower().endswith(".json"):
        return sum(1 for _ in _whole_samples(path))
    with open_archive(path) as (_, members):
        return len(members)


@contextmanager
def open_archive(path: str) -> Iterator[tuple[ZipFile, list[str]]]:
    try:
        with fsspec.open(path, expand=False) as file, ZipFile(file) as archive:
            names = dict.fromkeys(archive.namelist())  # A sample that was written again is listed again.
            yield archive, [name for name in names if name.startswith("samples/") and name.endswith(".json")]
    except BadZipFile as error:
        raise not_a_log(path, error) from None


def _decode(content: bytes) -> Transcript:
    try:
        return msgspec.json.decode(content, type=Transcript)
    except msgspec.DecodeError:  # Inspect writes an unscored score as a bare NaN, which is not JSON.
        return msgspec.convert(json.loads(content), Transcript)


def _whole_samples(path: str) -> Iterator[Transcript]:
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
        yield Transcript(sample.id, sample.epoch, messages, uuid, fault, output)


def not_a_log(path: str, error: Exception) -> ForeignFileError:
    cause = str(error).partition("\n")[0][:120]
    return ForeignFileError(f"{path}: not an Inspect log, or a damaged one ({cause}).")
