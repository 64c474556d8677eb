"""Splits CSV or TSV into cells, whichever separator it uses."""

import csv
import io
from collections.abc import Iterator

import pandas as pd

from watchglass.errors import InputError
from watchglass.runs.formats.sheet import cells_under_header, has_header


def delimited_cells(text: str, path: str, mode_header: str) -> pd.DataFrame:
    limit = csv.field_size_limit(2**31 - 1)  # A cell may hold a whole transcript.
    try:
        delimiter = next((mark for mark in ",;\t|" if has_header(_rows(text[:200_000], mark), mode_header)), ",")
        frame = cells_under_header(_rows(text, delimiter, strict=True), path, mode_header)
    except csv.Error as error:
        raise InputError(f"{path}: not valid CSV: {error}. Look for an unclosed quote.") from None
    finally:
        csv.field_size_limit(limit)  # It holds for the whole process.
    frame.attrs["delimiter"] = delimiter
    return frame


def _rows(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
