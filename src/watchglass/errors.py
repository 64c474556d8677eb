"""The one exception that means "the input is at fault"."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """A file or an option cannot be used. The message names the place, the cause and the way out."""


def disk_fault(text: str) -> str | None:
    """The words with which an error's text says that the disk takes no more, if it does."""
    found = re.search("No space left on device|disk is full|disk I/O error|Disk quota exceeded|File too large", text)
    return found[0] if found else None


def check_format(found: int, known: int, place: object) -> None:
    """Every stored file carries its format's version. Any up to the `known` one opens."""
    if found > known:
        raise InputError(f"{place}: written by a newer watchglass (format {found}). Upgrade to read it.")


def check_counts(**counts: int | None) -> None:
    """Each must be positive, if it is given."""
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
