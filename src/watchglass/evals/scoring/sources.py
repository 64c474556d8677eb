"""The stored transcripts under the user's paths."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fsspec.core import url_to_fs

from watchglass.errors import ForeignFileError, InputError
from watchglass.outputs import PathLike
from watchglass.runs.formats import rescored
from watchglass.runs.formats.inspect_zip import Transcript, count_samples
from watchglass.runs.formats.run_files import ARCHIVES, is_archive, open_run_files
from watchglass.runs.paths import UnknownFormatError, read_each, suffix
from watchglass.runs.transcripts import read_transcripts


@dataclass(frozen=True)
class Source:
    path: str
    """Absolute, so that results can name it from anywhere."""
    size: int

    def transcripts(self) -> Iterator[Transcript]:
        return read_transcripts(self.path)


def find_sources(paths: Iterable[PathLike], notes: list[str]) -> list[Source]:
    """Opens every file now, so that a fault shows before any call is paid for."""
    sources = [source for source in read_each(paths, _source, notes) if source]
    if not sources:
        raise InputError("These paths hold only the results of rescoring. Name the logs.")
    return sources


def _source(path: str) -> Source | None:
    if path.endswith(rescored.SUFFIX):
        return None
    if suffix(path) not in (".eval", ".json") and not is_archive(path):
        raise UnknownFormatError(path, (".eval", ".json", *ARCHIVES))
    absolute = path if "://" in path else url_to_fs(path)[1]
    if files := open_run_files(path):
        return Source(absolute, sum(1 for _ in files.transcripts()))
    if not (size := count_samples(path)):
        raise ForeignFileError(f"{path}: the log holds no runs.")
    return Source(absolute, size)
