"""Reads the run table from each kind of file."""

import csv
import io
import json
from collections.abc import Callable, Iterator, Mapping

import fsspec
import pandas as pd

from watchglass.errors import ForeignFileError, InputError
from watchglass.runs.formats.sheet import cells_under_header, has_header, no_header
from watchglass.runs.paths import suffix
from watchglass.runs.table import column_name, tidy


def read_table(path: str, columns: Mapping[str, str], notes: list[str]) -> pd.DataFrame:
    """The checked run table in a file of any kind in `READERS`."""
    with fsspec.open(path, expand=False) as file:
        content = file.read()
    mode_header = column_name({column_name(ours): theirs for ours, theirs in columns.items()}.get("mode", "mode"))
    frame = READERS[suffix(path)](content, path, mode_header)
    if mode_header not in map(column_name, [*frame.columns, *frame.index.names]):
        raise no_header(path, mode_header)
    notes += frame.attrs.get("notes", [])
    return tidy(frame, path, columns)


def _text(content: bytes, path: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ForeignFileError(f'{path}: not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet).') from None


def _delimited(content: bytes, path: str, mode_header: str) -> pd.DataFrame:
    """CSV or TSV, whichever separator it uses."""
    text = _text(content, path)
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


def _json_lines(content: bytes, path: str, mode_header: str) -> pd.DataFrame:
    records: dict[int, dict[str, object]] = {}
    for number, line in enumerate(io.StringIO(_text(content, path), newline=None), 1):
        try:
            record = json.loads(line) if line.strip() else {}
            if not isinstance(record, dict):
                raise ValueError("it holds no object")
        except (ValueError, RecursionError) as error:
            holds_runs = any(mode_header in map(column_name, row) for row in records.values())
            fault = InputError if holds_runs else ForeignFileError
            raise fault(f"{path}, row {number}: not a JSON object on one line ({error}).") from None
        if record:
            records[number] = record
    return pd.DataFrame(list(records.values()), list(records), dtype=object)


def _parquet(content: bytes, path: str, mode_header: str) -> pd.DataFrame:
    try:
        frame = pd.read_parquet(io.BytesIO(content))
    except Exception as error:  # Arrow has many of its own.
        raise ForeignFileError(f"{path}: not a Parquet file, or a damaged one ({error}).") from None
    return frame if any(frame.index.names) else frame.set_axis(range(1, len(frame) + 1))


def _workbook(content: bytes, path: str, mode_header: str) -> pd.DataFrame:
    try:
        sheets = pd.read_excel(io.BytesIO(content), None, header=None, dtype=str, na_filter=False, engine="openpyxl")
    except Exception as error:
        raise ForeignFileError(f"{path}: not an xlsx workbook, or a damaged one ({error}).") from None
    cells = ((name, sheet.fillna("").to_numpy().tolist()) for name, sheet in sheets.items())
    tables = {name: rows for name, rows in cells if has_header(rows, mode_header)}
    if len(tables) > 1:
        raise InputError(f"{path}: the sheets {', '.join(map(str, tables))} each hold runs. Save each as a file.")
    frame = cells_under_header(next(iter(tables.values()), []), path, mode_header)
    unread = [name for name, sheet in sheets.items() if name not in tables and not sheet.empty]
    frame.attrs["notes"] = [
        f'{path}: the sheet "{name}" has no "{mode_header}" column, and was left out.' for name in unread
    ]
    return frame


READERS: dict[str, Callable[[bytes, str, str], pd.DataFrame]] = {
    ".csv": _delimited,
    ".tsv": _delimited,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".parquet": _parquet,
    ".xlsx": _workbook,
}
