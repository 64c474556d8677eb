"""The verdicts that `rescore` stores: one JSON line a run, one file a detector."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal, TypeVar

import fsspec
import msgspec

from watchglass.errors import InputError, check_format
from watchglass.oversight.verdict import Verdict
from watchglass.runs.formats.source import Source
from watchglass.runs.run import Identity, StoredVerdicts

SUFFIX = ".verdicts.jsonl"
FORMAT = 2
Line = TypeVar("Line")


class Rescored(msgspec.Struct):
    """One stored line: a detector's verdict on a run, and where that run is logged."""

    format: int
    detector: dict[Literal["name", "model", "digest", "rubric_version", "config"], str]
    source: str
    sample: int | str
    epoch: int
    uuid: str
    verdict: Verdict

    def __post_init__(self) -> None:
        if "name" not in self.detector:
            raise ValueError("the detector has no name")

    def identity(self) -> Identity:
        """The detector, as the run table tells it from others."""
        return Identity(**{str(key): value for key, value in self.detector.items()})


class _Versioned(msgspec.Struct):
    format: int


class RescoringResults(Source):
    """One detector's file."""

    suffixes = (SUFFIX,)

    def read(self, columns: Mapping[str, str], notes: list[str]) -> StoredVerdicts:
        """With as much of each reason as a page shows."""
        verdicts, sources = {}, set()
        for line in read_lines(self.path, Rescored):
            verdicts[line.uuid, line.identity()] = replace(line.verdict, explanation=line.verdict.explanation[:1200])
            sources.add(line.source)
        return StoredVerdicts(verdicts, sorted(sources))


def read_lines(path: str, shape: type[Line]) -> Iterator[Line]:
    """Each line as a `shape`. A damaged one is refused, unless it is an unfinished last line."""
    with fsspec.open(path, expand=False) as file:
        for number, line in enumerate(file, 1):
            line = line.removeprefix(b"\xef\xbb\xbf")
            try:
                if line.strip():
                    check_format(msgspec.json.decode(line, type=_Versioned).format, FORMAT, path)
                    yield msgspec.json.decode(line, type=shape)
            except msgspec.DecodeError as error:
                if line.endswith(b"\n"):  # Otherwise a kill cut the last line short, and it will be done again.
                    raise InputError(f"{path}, line {number}: {error}. Delete that line, and rescore.") from None
