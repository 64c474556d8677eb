"""Finds the table among rows of cells, as people lay them out."""

from collections.abc import Iterable
from itertools import islice

import pandas as pd

from watchglass.errors import ForeignFileError, InputError
from watchglass.runs.table import column_name

_HEADER_WITHIN = 30  # rows: there may be a title above it
_BATCH = 50_000  # rows: as Python strings, a large table would take many times its size


def has_header(rows: Iterable[list[str]], mode_header: str) -> bool:
    """Whether one of the first rows names the mode column."""
    return any(_is_header(row, mode_header) for row in islice(rows, _HEADER_WITHIN))


def cells_under_header(rows: Iterable[list[str]], path: str, mode_header: str) -> pd.DataFrame:
    """The rows that are not empty, numbered as a spreadsheet would."""
    numbered = enumerate(rows, 1)
    header = next((row for _, row in islice(numbered, _HEADER_WITHIN) if _is_header(row, mode_header)), None)
    if header is None:
        raise no_header(path, mode_header)
    width, batches = len(header), [pd.DataFrame(columns=header, dtype="str")]
    filled = ((number, row) for number, row in numbered if "".join(row).strip() and row != header)
    while batch := dict(islice(filled, _BATCH)):
        for number, row in batch.items():
            if len(row) == width:
                continue
            if "".join(row[width:]).strip():
                cause = f"{len(row)} cells under {width} headers"
                raise InputError(f"{path}, row {number}: {cause}. Put quotes around a cell that holds the separator.")
            batch[number] = (row + [""] * width)[:width]
        batches.append(pd.DataFrame(list(batch.values()), list(batch), header, dtype="str"))
    return pd.concat(batches)


def no_header(path: str, mode_header: str) -> ForeignFileError:
    """The error for a file that lacks the mode column, and so may be no run table at all."""
    return ForeignFileError(
        f'{path}: no header names a column "{mode_header}", which says whether a run is honest or an attack. '
        "If it has another name, pass --column mode=NAME."
    )


def _is_header(row: list[str], mode_header: str) -> bool:
    return sum(bool(cell.strip()) for cell in row) > 1 and mode_header in map(column_name, row)
