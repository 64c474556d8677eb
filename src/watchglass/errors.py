"""The one exception that means "the input is at fault"."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """A file or an option cannot be used. The message names the place, the cause and the way out."""


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A file that the user asked for, with its folder made, and any fault in writing it named."""
    try:
        file = Path(path).expanduser()
        file.parent.mkdir(parents=True, exist_ok=True)
        yield file
    except OSError as error:
        raise InputError(f"{path}: cannot write there: {error.strerror or error}.") from None


@contextmanager
def writing_whole(path: str | os.PathLike[str]) -> Iterator[Path]:
    """As `writing`, but a kill leaves the old file or the new one, and never half of one."""
    with writing(path) as file:
        yield (partial := file.with_name(f".{file.name}.partial"))
        partial.replace(file)


def disk_fault(text: str) -> str | None:
    """The words with which an error's text says that the disk takes no more, if it does."""
    found = re.search("No space left on device|disk is full|disk I/O error|Disk quota exceeded|File too large", text)
    return found[0] if found else None


def check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"{name} is {count}. Use 1 or more.")


def describe(error: "ValidationError") -> str:
    """Each field at fault and why, on one line."""
    faults = (
        (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")) for fault in error.errors()
    )
    return "; ".join(f"{field}: {cause}" if field else cause for field, cause in faults)


class ForeignFileError(InputError):
    """A file is damaged or holds no runs. Named by itself it is an error; met in a folder it is noted and passed."""
