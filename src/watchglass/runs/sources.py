"""Recognises each file's format, once."""

from collections.abc import Iterable
from typing import TypeVar

from fsspec.core import url_to_fs

from watchglass.errors import InputError
from watchglass.outputs import PathLike
from watchglass.runs.formats.inspect_source import InspectSource
from watchglass.runs.formats.rescored import RescoringResults
from watchglass.runs.formats.run_files import RunFiles
from watchglass.runs.formats.source import Source, TranscriptSource
from watchglass.runs.formats.tables import TableSource
from watchglass.runs.paths import UnknownFormatError, read_each

_Kind = TypeVar("_Kind", bound=Source)
FORMATS: list[type[Source]] = [RescoringResults, RunFiles, InspectSource, TableSource]
"""The first that recognises a file reads it."""


def open_source(path: str) -> Source:
    """The file in its format."""
    return _open(path, Source)  # type: ignore[type-abstract]


def open_transcripts(path: str) -> TranscriptSource:
    """The file in its format, which must be one with transcripts."""
    return _open(path, TranscriptSource)  # type: ignore[type-abstract]


def find_transcripts(paths: Iterable[PathLike], notes: list[str]) -> list[tuple[TranscriptSource, int]]:
    """Each file with its count. All are opened now, so that a fault shows before any call is paid for."""
    found = [each for each in read_each(paths, _counted, notes) if each]
    if not found:
        raise InputError("These paths hold only the results of rescoring. Name the logs.")
    return found


def _counted(path: str) -> tuple[TranscriptSource, int] | None:
    if path.endswith(RescoringResults.suffixes):
        return None
    source = open_transcripts(path)
    count = source.count()
    source.path = path if "://" in path else url_to_fs(path)[1]  # So that results can name it from anywhere.
    return source, count


def _open(path: str, wanted: type[_Kind]) -> _Kind:
    kinds = [kind for kind in FORMATS if issubclass(kind, wanted)]
    for kind in kinds:
        if path.lower().endswith(kind.suffixes) and (source := kind.open(path)):
            return source
    raise UnknownFormatError(path, sorted({suffix for kind in kinds for suffix in kind.suffixes}))
