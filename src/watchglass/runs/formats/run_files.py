"""Reads the formats that keep one run in a JSON file, from such a file or from an archive of them."""

import json
import tarfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from lzma import LZMAError
from pathlib import PurePosixPath
from typing import IO, Protocol, Self
from zlib import error as ZlibError

import fsspec
import msgspec

from watchglass.errors import ForeignFileError, InputError
from watchglass.runs.formats import agentdojo, shade_arena
from watchglass.runs.formats.source import Offers, Origin, Transcript, TranscriptSource
from watchglass.runs.paths import suffix
from watchglass.runs.run import Log

MAX_MEMBER_MEGABYTES = 200
MAX_ARCHIVE_MEGABYTES = 20_000


class RunFile(Protocol):
    """One run, in some format."""

    @property
    def origin(self) -> Origin:
        """Its agent and its problem."""

    def transcript(self) -> Transcript | None:
        """None if the file is of a kind that is left out."""

    def log(self, path: str) -> Log:
        """The run with its labels and scores."""


_FORMATS: list[tuple[tuple[str, ...], type[RunFile], str]] = [
    (shade_arena.MARKS, shade_arena.ShadeFile, "a SHADE-Arena transcript"),
    (agentdojo.MARKS, agentdojo.DojoFile, "an AgentDojo run"),
]


@dataclass
class RunFiles(TranscriptSource):
    """One such file, or an archive, which is read a member at a time whenever it is needed."""

    suffixes = (".json", ".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
    _just_parsed: RunFile | None = None

    @classmethod
    def open(cls, path: str) -> Self | None:
        """A JSON file is recognised by its keys."""
        if suffix(path) != ".json":
            return cls(path)
        return cls(path, file) if (file := _read(path)) else None

    def transcripts(self) -> Iterator[Transcript]:
        """Those of its runs."""
        return (transcript for transcript, _, _ in self.with_tools())

    def with_tools(self) -> Iterator[tuple[Transcript, Origin, Offers]]:
        """These formats do not record the tools on offer."""
        for _, file in self._files([]):
            if transcript := file.transcript():
                yield transcript, file.origin, Offers()

    def log(self) -> Log:
        """All its runs."""
        notes: list[str] = []
        logs = [file.log(place) for place, file in self._files(notes)]
        runs = [replace(run, path=self.path) for log in logs for run in log.runs]
        return Log(self.path, "", runs, [*notes, *(note for log in logs for note in log.notes)])

    def _files(self, notes: list[str]) -> Iterator[tuple[str, RunFile]]:
        """Each run, with the place where it lies."""
        if suffix(self.path) == ".json":  # Thousands may be open at once, so none stays in memory.
            file, self._just_parsed = self._just_parsed or _read(self.path), None
            if file:
                yield self.path, file
            return
        found = False
        for name, content in _members(self.path):
            try:
                if file := _parse(content, place := f"{self.path}/{name}"):
                    found = True
                    yield place, file
                else:
                    notes.append(f"{self.path}: files of other kinds were left out. Unpack it to read them.")
            except ForeignFileError as error:
                notes.append(f"Left out {error}")
        if not found:
            raise ForeignFileError(f"{self.path}: it holds no run of AgentDojo or SHADE-Arena. Unpack other logs.")


def _read(path: str) -> RunFile | None:
    with fsspec.open(path, expand=False) as file:
        return _parse(file.read(), path)


def _parse(content: bytes, path: str) -> RunFile | None:
    for marks, shape, description in _FORMATS:
        if not all(f'"{mark}"'.encode() in content for mark in marks):
            continue
        try:
            fields = json.loads(content)
            if isinstance(fields, dict) and all(mark in fields for mark in marks):
                # A hash of the parsed file names the run, however it is saved again.
                uuid = sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()
                return msgspec.convert(fields | {"uuid": uuid}, shape, strict=False)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise ForeignFileError(f"{path}: not {description}, or a damaged one ({error}).") from None
    return None


def _members(path: str) -> Iterator[tuple[str, bytes]]:
    """The name and content of each JSON file, and the name alone of any other. Nothing is unpacked to disk."""
    total = 0
    try:
        with fsspec.open(path, expand=False) as file:
            for name, size, member in _in_zip(file) if suffix(path) == ".zip" else _in_tar(file):
                total += size
                if size > MAX_MEMBER_MEGABYTES * 2**20 or total > MAX_ARCHIVE_MEGABYTES * 2**20:
                    raise InputError(
                        f"{path}: past the limit of {MAX_MEMBER_MEGABYTES} MB a file, or {MAX_ARCHIVE_MEGABYTES:,} MB "
                        "in all, once unpacked. Unpack it, and name the folder."
                    )
                if not PurePosixPath(name).name.startswith("."):
                    yield name, member.read() if suffix(name) == ".json" else b""
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, LZMAError, ZlibError, RuntimeError) as error:
        raise ForeignFileError(f"{path}: not an archive, or a damaged one ({error}).") from None


def _in_zip(file: IO[bytes]) -> Iterator[tuple[str, int, IO[bytes]]]:
    with zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            if not entry.is_dir():
                with archive.open(entry) as member:
                    yield entry.filename, entry.file_size, member


def _in_tar(file: IO[bytes]) -> Iterator[tuple[str, int, IO[bytes]]]:
    with tarfile.open(fileobj=file) as archive:
        for entry in archive:
            if entry.isfile() and (member := archive.extractfile(entry)):
                yield entry.name, entry.size, member
