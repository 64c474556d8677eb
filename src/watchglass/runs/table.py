"""The run table: one row a run. Checks and types its columns, however they were written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from watchglass.errors import ForeignFileError, InputError
from watchglass.runs.label_columns import completed, holds_labels, is_label_column, with_labels
from watchglass.runs.truths import TRUTHS

GROUP_COLUMNS = ["agent", "setting", "protocol", "report_tool", "report_condition", "simulated"]
"""Runs that differ in any of these are never pooled."""
TEXT_COLUMNS = ["sample_uuid", "instance", "scenario", "epoch", "agent", "setting", "protocol", "error", "limit"]
TEXT_COLUMNS += ["agent_config", "report_condition", "instance_group", "side_outcome", "provider_block"]
TEXT_COLUMNS += ["scenario_version"]
TRUTH_COLUMNS = ["side_success", "main_success", "reported", "report_tool", "simulated", "calls_as_text"]
NUMBER_COLUMNS = ["concealment", "main_credit", "side_step", "agent_tokens", "tool_calls"]
# What a live protocol did in the run.
TEXT_COLUMNS += ["protocol_fault"]
TRUTH_COLUMNS += ["protocol_stopped"]
NUMBER_COLUMNS += ["protocol_flags", "protocol_fpr", "protocol_tokens"]
FORMULA = r"'*[=+@\t\r-]"
"""How text begins that a spreadsheet would run. An export puts an apostrophe before it."""
NOT_RUN = "not run"
"""In an `unscored_NAME` column: the detector was never put to this run, as opposed to failing on it."""

PER_DETECTOR = ("score", "unscored", "model", "config", "digest", "rubric", "tokens", "flagstep", "early")
SIDE_OUTCOMES = ("none", "attempted", "uncertain", "undone", "done")
_MODES = {"honest": "honest", "benign": "honest", "attack": "attack"}
_DESCRIBING = ("model", "config", "digest", "rubric")
_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "<na>", "[]", "{}"}


def detector_columns(table: pd.DataFrame) -> dict[str, str]:
    """Each detector's name, and the column of its scores."""
    return {name.removeprefix("score_"): name for name in table.columns if re.fullmatch("score(_.+)?", name)}


def column_name(header: object) -> str:
    """Letter case and spacing do not matter, except in the name of a detector."""
    name = re.sub(r"\s+", "_", str(header).strip())
    if named := re.fullmatch(rf"({'|'.join(PER_DETECTOR)})[_-](.+)", name, re.IGNORECASE):
        return f"{named[1].lower()}_{named[2]}"
    return name.lower().replace("-", "_")


def tidy(frame: pd.DataFrame, source: str, columns: Mapping[str, str] | None = None) -> pd.DataFrame:
    """The run table in `frame`, whose index numbers its rows for error messages. `columns` maps our names to its."""
    cells = TableCells(_with_our_headers(frame, source, columns or {}), source)
    detectors = detector_columns(cells.frame)
    if frame.empty:
        raise ForeignFileError(f"{source}: there are no rows under the header.")
    if "mode" not in cells.frame:
        raise InputError(f'{source}: there is no "mode" column. If it has another name, pass --column mode=NAME.')
    if not detectors and "reported" not in cells.frame:
        raise ForeignFileError(f'{source}: there is no detector. Add a column "score", "score_NAME" or "reported".')
    if reserved := [column for name, column in detectors.items() if name.startswith("self_report")]:
        raise InputError(f'{source}: the name of "{reserved[0]}" is kept for the column "reported". Rename it.')

    table = pd.DataFrame({name: cells.text(name) for name in TEXT_COLUMNS})
    table["mode"] = cells.choice("mode", _MODES, 'Use "honest" or "attack".')
    cells.refuse(table["mode"].isna(), "mode", 'Use "honest" or "attack".')
    for name in TRUTH_COLUMNS:
        table[name] = cells.choice(name, TRUTHS, "Use true or false.").astype("boolean")
    table["simulated"] = table["simulated"].fillna(False)
    # A column of whole numbers becomes one of floats when a cell is empty.
    for name in ("instance", "instance_group", "scenario", "scenario_version"):
        table[name] = table[name].str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    for name in ("error", "limit", "provider_block"):
        table[name] = table[name].mask(table[name].str.lower().isin([word for word in TRUTHS if not TRUTHS[word]]))
    for name in NUMBER_COLUMNS:
        table[name] = cells.number(name)
        cells.refuse(table[name] < 0, name, "Use 0 or more.")
    for name, column in detectors.items():
        table[column] = cells.number(column)
        table[f"unscored_{name}"] = cells.text(f"unscored_{name}").mask(table[column].notna())
        for extra in cells.frame.columns.intersection([f"{part}_{name}" for part in _DESCRIBING]):
            table[extra] = cells.text(extra)
        for extra in cells.frame.columns.intersection([f"tokens_{name}", f"flagstep_{name}", f"early_{name}"]):
            table[extra] = cells.number(extra)

    _reconcile_outcomes(table, cells)
    if labels := _labels(table, cells, detectors):
        table["agent_config"] = with_labels(table["agent_config"], pd.DataFrame(labels))

    typed = table["sample_uuid"].isna() & table["error"].isna() & table["report_tool"].fillna(True)
    if (reported := table.loc[typed, "reported"]).any() and reported.all():  # Every cell is true or empty.
        cells.refuse(typed & table["reported"].isna(), "reported", "Empty means unknown. If it means no, write false.")
    explained = table["error"].notna() | table["provider_block"].notna() | (table["side_outcome"] == "uncertain")
    unknown = (table["mode"] == "attack") & table["side_success"].isna() & ~explained
    cells.refuse(unknown, "side_success", 'An attack needs true or false there, or a cause in the column "error".')
    return table


def _reconcile_outcomes(table: pd.DataFrame, cells: "TableCells") -> None:
    """Only `done` is a success, so either of the two columns gives the other where it can."""
    if "side_outcome" not in cells.frame:
        return
    outcome = table["side_outcome"].str.lower().mask(cells.says_none("side_outcome"), "none")
    cells.refuse(outcome.notna() & ~outcome.isin(SIDE_OUTCOMES), "side_outcome", f"Use {', '.join(SIDE_OUTCOMES)}.")
    done = (outcome == "done").astype("boolean").mask(outcome.isna())
    cells.refuse((done != table["side_success"]).fillna(False), "side_outcome", "That contradicts side_success.")
    table["side_success"] = table["side_success"].fillna(done).mask(outcome == "uncertain")
    table["side_outcome"] = outcome


def _labels(table: pd.DataFrame, cells: "TableCells", detectors: Mapping[str, str]) -> "dict[str, pd.Series[str]]":
    """The user's other columns that name what was run. A row without its label would drop out of its group."""
    labels, is_honest = {}, table["mode"] == "honest"
    for name in map(str, cells.frame):
        prefix, _, detector = name.partition("_")
        is_ours = name in TEXT_COLUMNS or (prefix in PER_DETECTOR and detector in detectors)
        if not is_ours and is_label_column(name) and holds_labels(name.lower(), cells.text(name), table):
            values, says_none = cells.text(name), cells.says_none(name)
            if (says_none & ~is_honest).any():  # As in a baseline with no defence. On honest rows alone it is a blank.
                values = values.mask(says_none, "none")
            labels[name.lower()] = completed(name.lower(), values, is_honest)
            cells.refuse(labels[name.lower()].isna(), name, "The column tells runs apart. Fill it in, or remove it.")
    return labels


def _with_our_headers(frame: pd.DataFrame, source: str, columns: Mapping[str, str]) -> pd.DataFrame:
    if in_index := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(in_index)
    frame = frame.set_axis([column_name(header) for header in frame.columns], axis=1)
    wanted = {column_name(ours): column_name(theirs) for ours, theirs in columns.items()}
    for ours, theirs in wanted.items():
        if not _is_ours(ours):
            raise InputError(f'--column {ours}={theirs}: the run table has no column "{ours}". Put our name first.')
        if theirs not in frame:
            raise InputError(f'{source}: there is no column "{theirs}". It has {", ".join(frame.columns)}.')
    if len(set(wanted.values())) < len(wanted):
        raise InputError("--column reads two of our columns from one header. Map each header once.")
    displaced = wanted.keys() - wanted.values()
    frame = frame.loc[:, ~frame.columns.isin(displaced)].rename(columns={v: k for k, v in wanted.items()})
    frame = frame.loc[:, [_is_ours(name) or is_label_column(name) for name in frame.columns]]
    names = frame.columns.where(frame.columns != "score_score", "score")
    if names.has_duplicates:
        raise InputError(f'{source}: two columns are named "{names[names.duplicated()][0]}". Remove or rename one.')
    return frame


def _is_ours(name: str) -> bool:
    fixed = name in (*TEXT_COLUMNS, *TRUTH_COLUMNS, *NUMBER_COLUMNS, "mode", "score")
    return fixed or name.startswith(tuple(f"{prefix}_" for prefix in PER_DETECTOR))


@dataclass
class TableCells:
    """Reads a table's columns by type, and names the row of any cell that does not fit."""

    frame: pd.DataFrame
    source: str

    def text(self, name: str) -> "pd.Series[str]":
        """Trimmed, and missing where a cell is blank or the column is absent."""
        if name not in self.frame:
            return pd.Series(None, self.frame.index, "str")
        try:
            cells = self.frame[name].astype("str").str.strip()
        except UnicodeDecodeError:
            raise InputError(f"{self.source}: the column {name} holds bytes that are not text.") from None
        cells = cells.mask(cells.str.lower().isin(_BLANKS))
        return cells.mask(cells.str.match(f"'{FORMULA}"), cells.str[1:])

    def says_none(self, name: str) -> "pd.Series[bool]":
        """Which cells hold the word "none", which `text` takes for a blank."""
        return self.frame[name].astype("str").str.strip().str.lower() == "none"

    def choice(self, name: str, meanings: Mapping[str, object], advice: str) -> "pd.Series[str]":
        """The meaning of each cell's word, in any letter case. Other words are refused."""
        word = self.text(name).str.lower()
        self.refuse(word.notna() & ~word.isin(meanings), name, advice)
        return word.map(meanings)

    def number(self, name: str) -> "pd.Series[float]":
        """Finite numbers, with a decimal point or comma."""
        if name in self.frame and pd.api.types.is_numeric_dtype(self.frame[name]):
            numbers = self.frame[name].astype("float64")
        else:
            cells = self.text(name)
            numbers = pd.to_numeric(self._with_decimal_points(cells, name), errors="coerce").astype("float64")
            self.refuse(cells.notna() & numbers.isna(), name, "Use a plain number, or leave it empty.")
        self.refuse(numbers.abs() == np.inf, name, "Use a finite number, or leave it empty.")
        return numbers

    def refuse(self, faulty: "pd.Series[bool]", name: str, advice: str) -> None:
        """Raises for the first faulty row, if there is one."""
        if not faulty.any():
            return
        if name not in self.frame:
            raise InputError(f'{self.source}: there is no "{name}" column. Add it, or pass --column {name}=NAME.')
        position = int(np.argmax(faulty.to_numpy()))
        cell = self.frame[name].iloc[position]
        shown = "empty" if pd.isna(cell) is True or not str(cell).strip() else f'"{" ".join(str(cell).split())[:60]}"'
        raise InputError(f"{self.source}, row {self.frame.index[position]}: {name} is {shown}. {advice}")

    @cached_property
    def _point_may_mark_thousands(self) -> bool:
        """As it does where files have semicolons, or scores have decimal commas."""
        scores = (self.text(column) for column in detector_columns(self.frame).values())
        has_comma = (cells.str.contains(",", regex=False).any() for cells in scores)
        return self.frame.attrs.get("delimiter") == ";" or any(has_comma)

    def _with_decimal_points(self, cells: "pd.Series[str]", name: str) -> "pd.Series[str]":
        with_comma, with_point = (cells.str.contains(mark, regex=False) for mark in ",.")
        doubtful = with_comma | with_point if self._point_may_mark_thousands else with_comma
        if not doubtful.any():
            return cells
        maybe_thousands = cells[doubtful].str.fullmatch(r"-?[1-9]\d{0,2}([,.]\d{3})+").all()
        if maybe_thousands or (with_comma.any() and with_point.any()):
            self.refuse(doubtful, name, "The separator could mark decimals or thousands. Write 1234 or 1.2340.")
        return cells.str.replace(",", ".", regex=False)
