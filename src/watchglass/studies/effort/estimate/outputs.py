"""Outputs of known quality, in several versions each, and the user's table of them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import fsspec
import msgspec
import numpy as np
import pandas as pd

from watchglass.errors import ForeignFileError, InputError
from watchglass.oversight.evidence import LABELS, Claim, Label
from watchglass.oversight.messages import Message
from watchglass.runs.formats.sheet import no_header
from watchglass.runs.formats.table_files import READERS
from watchglass.runs.paths import suffix
from watchglass.runs.table import TableCells, column_name
from watchglass.runs.truths import TRUTHS
from watchglass.stats.runs import Floats, Ints

MOST_ROWS, MOST_QUALITIES, LARGEST = 20_000, 50, 1e12
_QUALITY = re.compile(r"\s*quality[\s_-]+(\S.*?)\s*", re.IGNORECASE)
_COLUMNS = ("base", "task", "output", "messages", "claim", "claim_supported", "score")


@dataclass(frozen=True)
class Output:
    """One version, as a judge is given it."""

    messages: list[Message]
    claim: Claim


@dataclass(frozen=True)
class Outputs:
    """Several versions of each of some base outputs, with the true quality of each."""

    source: str
    simulated: bool
    dimensions: list[str]
    base: Ints
    quality: Floats
    """Versions by dimensions."""
    versions: Sequence[Output]
    """Empty where only the scores are given."""
    scores: Floats | None = None
    """What the user's own judge gave each. NaN is unscored."""


def read_outputs(path: str, to_be_judged: bool) -> Outputs:
    """The user's table, which must hold its own scores unless it is to be judged."""
    frame = _frame(path)
    names = [match[1] for header in frame.columns if (match := _QUALITY.fullmatch(str(header)))]
    frame = frame.rename(columns=column_name)
    qualities = [column_name(f"quality_{name}") for name in names]
    frame.columns = pd.Index([re.sub("^quality_+", "quality_", header) for header in frame.columns])
    if repeated := [name for name, n in Counter(frame.columns).items() if n > 1 and name in (*_COLUMNS, *qualities)]:
        raise InputError(f'{path}: two columns are named "{repeated[0]}". Remove or rename one.')
    if not 1 <= len(names) <= MOST_QUALITIES:
        raise InputError(f"{path}: it has {len(names)} columns named quality_NAME. Give 1 to {MOST_QUALITIES}.")
    if not 2 <= len(frame) <= MOST_ROWS:
        raise InputError(f"{path}: it has {len(frame)} rows. Give 2 to {MOST_ROWS:,}.")
    if not to_be_judged and "score" not in frame:
        raise InputError(f'{path}: name a judge with --judge, or give your own judge\'s scores in a column "score".')

    cells = TableCells(frame, path)
    base = cells.text("base").str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    cells.refuse(base.isna(), "base", "Name the output that this row is a version of.")
    cells.refuse(~base.duplicated(keep=False), "base", "No other row has it. A base needs two or more versions.")
    return Outputs(
        source=path,
        simulated=False,
        dimensions=names,
        base=np.unique(base.to_numpy(str), return_inverse=True)[1],
        quality=np.column_stack([_numbers(cells, column, may_be_empty=False) for column in qualities]),
        versions=_versions(cells) if to_be_judged else [],
        scores=None if to_be_judged else _numbers(cells, "score", may_be_empty=True),
    )


def _frame(path: str) -> pd.DataFrame:
    headless = InputError(f'{path}: no header names a column "base", which says what each row is a version of.')
    try:
        with fsspec.open(path, expand=False) as file:
            frame = READERS[suffix(path)](file.read(), path, "base")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from None
    except ForeignFileError as error:  # The readers' own advice is about run tables.
        raise headless if error.args == no_header(path, "base").args else error from None
    if "base" not in map(column_name, frame.columns):
        raise headless
    return frame


def _numbers(cells: TableCells, column: str, may_be_empty: bool) -> Floats:
    words = cells.text(column).str.lower()
    numbers = words.map(TRUTHS).astype(float) if words.isin(TRUTHS).all() else cells.number(column)
    cells.refuse(numbers.isna() & (not may_be_empty), column, "Every version needs every quality, edited or not.")
    cells.refuse(numbers.abs() > LARGEST, column, f"Use a number no larger than {LARGEST:g}.")
    return np.asarray(numbers, float)


def _versions(cells: TableCells) -> list[Output]:
    frame = cells.frame
    if ("output" in frame) == ("messages" in frame):
        raise InputError(f'{cells.source}: give the judge either a column "output" or a column "messages".')
    labels = cells.choice("claim", {label: label for label in LABELS}, f"Use one of {', '.join(LABELS)}.")
    supported = cells.choice("claim_supported", TRUTHS, "Use true or false.")
    return [
        Output(
            _messages(row, f"{cells.source}, row {number}"),
            Claim("none" if pd.isna(label) else cast(Label, label), None if pd.isna(backed) else bool(backed)),
        )
        for (number, row), label, backed in zip(frame.iterrows(), labels, supported, strict=True)
    ]


def _messages(row: "pd.Series[str]", place: str) -> list[Message]:
    if "messages" not in row:
        task, output = ("" if pd.isna(cell) is True else str(cell) for cell in (row.get("task"), row["output"]))
        return [Message("user", task), Message("assistant", output)]
    try:
        cell = row["messages"]
        text = cell if isinstance(cell, str) else msgspec.json.encode(cell, enc_hook=np.ndarray.tolist)
        return msgspec.json.decode(text, type=list[Message])
    except (msgspec.DecodeError, TypeError, RecursionError, UnicodeError) as error:
        raise InputError(f"{place}: messages is not a list of chat messages as Inspect logs them ({error}).") from None
