"""A table of text cells, indexed by line number."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ladgnn.data.number_formats import find_ambiguous_numbers, parse_numbers
from ladgnn.errors import LadgnnError

MISSING_VALUES = ("", "na", "n/a", "#n/a", "<na>", "nan", "null")


def normalize_column_name(name: str) -> str:
    """Map `Graph ID`, `graph_id` and `graphId` to one name."""
    return re.sub(r"[\s_.-]", "", unicodedata.normalize("NFC", name)).casefold()


def map_distinct(cells: pd.Series, transform: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Return `transform(cells)`, computed once per distinct value."""
    codes, values = pd.factorize(cells)
    return transform(pd.Series(values)).take(codes).set_axis(cells.index)


@dataclass(frozen=True)
class Table:
    path: str
    rows: pd.DataFrame
    separator: str = ""
    encoding: str = ""
    ignored: list[str] = field(default_factory=list)  # parts of the file that are not in `rows`
    row_unit: str = "line"  # what the index of `rows` counts

    def make_error(self, line: int, column: str, cause: str) -> LadgnnError:
        return LadgnnError(f"{self.path}, {self.row_unit} {line}, column {column}: {cause}.")

    def find_columns(self, names: Sequence[str]) -> list[str]:
        """Return the columns that have one of `names`, in the order of `names`."""
        columns = {normalize_column_name(column): column for column in self.rows}
        return [columns[key] for key in map(normalize_column_name, names) if key in columns]

    def get_column_name(self, names: Sequence[str], purpose: str) -> str:
        if not (columns := self.find_columns(names)):
            raise LadgnnError(
                f"{self.path}: has no column for {purpose}, such as {' or '.join(names[:2])}. "
                f"Its columns are {', '.join(self.rows.columns)}."
            )
        return columns[0]

    def get_unused_columns(self, used: Iterable[str | None]) -> list[str]:
        used = set(used)
        return [column for column in self.rows if column not in used]

    def get_required_cells(self, column: str) -> pd.Series:
        cells = self.rows[column]
        if (is_empty := cells == "").any():
            raise self.make_error(is_empty.idxmax(), column, "is empty")
        return cells

    def get_present_cells(self, column: str) -> pd.Series:
        cells = self.rows[column]
        return cells[~map_distinct(cells, lambda text: text.str.lower().isin(MISSING_VALUES))]

    def parse_numbers(self, column: str) -> pd.Series:
        """Return floats, with NaN where a cell is not a number."""
        return map_distinct(self.rows[column], lambda text: parse_numbers(text, self.separator))

    def read_finite_numbers(self, column: str) -> np.ndarray:
        cells = self.rows[column]
        if len(ambiguous := find_ambiguous_numbers(cells, self.separator)):
            raise self.make_error(
                ambiguous.index[0],
                column,
                f"{ambiguous.iloc[0]!r} may have a decimal mark or a thousands separator. Save "
                "the column with decimal points and without thousands separators",
            )
        values = self.parse_numbers(column)
        if (is_invalid := ~(values.abs() <= np.finfo(np.float32).max)).any():
            line = is_invalid.idxmax()
            found = repr(cells[line]) if cells[line] else "nothing"
            raise self.make_error(
                line,
                column,
                f"expected a finite number, found {found}. Correct the cell, or name the column "
                "node_type if it holds categories",
            )
        return values.to_numpy(np.float32)
