"""Turns the user's paths into files, and reads each so that nothing is passed over in silence."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, TypeVar

from fsspec.core import url_to_fs

from watchglass.errors import ForeignFileError, InputError
from watchglass.outputs import PathLike
from watchglass.results import note_input

Read = TypeVar("Read")
MAX_MEGABYTES = {".xlsx": 200} | dict.fromkeys((".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".json"), 2000)
"""Of files that are read whole. An .eval log is read one sample at a time, and has no limit."""
_EVAL_SET_LISTINGS = ("logs.json", "eval-set.json")


def read_each(paths: Iterable[PathLike], read: Callable[[str], Read], notes: list[str]) -> Iterator[Read]:
    """What `read` makes of each file. A foreign file in a folder goes to `notes`, unless there is nothing else."""
    passed: list[ForeignFileError] = []
    found_any = False
    named = [os.fspath(path) for path in paths]
    for path in named:
        for file in files_under(path):
            try:
                _check_size(file)
                result = read(file)
            except ForeignFileError as error:
                if file == path:
                    raise
                if PurePosixPath(file).name not in _EVAL_SET_LISTINGS:
                    passed.append(error)
            except OSError as error:
                raise InputError(f"{file}: {error.strerror or error}.") from None
            else:
                found_any = True
                note_input(file)
                yield result
    if not found_any:
        causes = [f"\n  {error}" for error in sorted(passed, key=lambda error: isinstance(error, UnknownFormatError))]
        raise InputError(f"{', '.join(named)}: no runs found.{''.join(causes[:5])}")
    notes += [f"Left out {error}" for error in passed]


def _check_size(path: str) -> None:
    if limit := MAX_MEGABYTES.get(suffix(path)):
        filesystem, root = url_to_fs(path)
        if filesystem.size(root) > limit * 2**20:
            raise InputError(
                f"{path}: larger than the limit of {limit:,} MB for such a file. Split it, or move it away."
            )


class UnknownFormatError(ForeignFileError):
    """No format reads a file with this ending."""

    def __init__(self, path: str, known: Iterable[str]) -> None:
        super().__init__(f"{path}: not a kind of file that is read ({', '.join(known)}).")


def as_list(one_or_more: Any) -> list[Any]:
    """For arguments that take one value or several. A string is one."""
    return list(one_or_more) if isinstance(one_or_more, list | tuple | set | Iterator) else [one_or_more]


def exists(path: str) -> bool:
    """For local paths and remote addresses alike."""
    filesystem, root = url_to_fs(path)
    return bool(filesystem.exists(root))


def suffix(path: str) -> str:
    """The last ending, in lower case and with its dot."""
    return PurePosixPath(path).suffix.lower()


def files_under(path: str, above: tuple[str, ...] = ()) -> list[str]:
    """The file itself, or every file in a folder that is not hidden. Links to folders are followed."""
    try:
        filesystem, root = url_to_fs(path)
        filesystem.invalidate_cache()  # Other processes write to object stores too.
        if filesystem.isfile(root):
            return [path]
        if not filesystem.exists(root):
            raise InputError(f"{path}: no such file or folder.")
        root = os.path.realpath(root) if os.path.islink(root) else root
        inside = [PurePosixPath(file).relative_to(root) for file in sorted(filesystem.find(root))]
    except InputError:
        raise
    except Exception as error:  # Each remote file system has errors of its own, for credentials and the like.
        raise InputError(f"{path}: cannot be listed: {error}.") from None
    files = []
    for file in (f"{path.rstrip('/')}/{file}" for file in inside if not any(part[0] == "." for part in file.parts)):
        if not os.path.isdir(file):
            files.append(file)
        elif (target := os.path.realpath(file)) not in above:  # A link to a folder, which the listing does not follow.
            files += files_under(f"{file}/", (*above, target))
    return files
