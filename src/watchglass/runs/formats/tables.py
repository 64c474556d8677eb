"""The run table as a file. pandas is imported only once one is read."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from watchglass.runs.formats.source import Source

if TYPE_CHECKING:
    import pandas as pd


class TableSource(Source):
    """A table in any of these kinds of file."""

    suffixes = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx")

    def read(self, columns: Mapping[str, str], notes: list[str]) -> "pd.DataFrame":
        """Checked and typed."""
        from watchglass.runs.formats.table_files import read_table

        return read_table(self.path, columns, notes)
