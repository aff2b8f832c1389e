"""Read a `Table` from delimited text or from a spreadsheet."""

import csv
import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ladgnn.data.containers import (
    SPREADSHEET_SUFFIXES,
    check_size,
    read_bytes,
    read_text,
    split_file_name,
)
from ladgnn.data.table import Table, map_distinct, normalize_column_name
from ladgnn.errors import LadgnnError

MAX_HEADER_LINE = 50
SEPARATORS = ",;\t| "


class Header(NamedTuple):
    row_index: int
    separator: str


def read_table(path: str, header_names: Sequence[str], remedy: str) -> Table:
    """Read the table whose header has one of `header_names`. If none does, advise `remedy`."""
    if split_file_name(path)[1] in SPREADSHEET_SUFFIXES:
        table = _read_spreadsheet(path, header_names)
    else:
        table = parse_delimited_text(path, *read_text(path), header_names)
    if table is None:
        raise LadgnnError(f"{path}: no header names a column {header_names[0]}. {remedy}")
    return table


def parse_delimited_text(
    path: str, text: str, encoding: str, header_names: Sequence[str]
) -> Table | None:
    """Return None if no line near the top has one of `header_names`."""
    lines = text.split("\n", MAX_HEADER_LINE)[:MAX_HEADER_LINE]
    try:
        rows_by_separator: dict[str, list[list[str]]] = {
            separator: [next(_make_reader([line], separator), []) for line in lines]
            for separator in SEPARATORS
        }
    except csv.Error as error:
        raise LadgnnError(f"{path}: is not a table: {error}.") from error
    if (header := _find_header(rows_by_separator, header_names)) is None:
        return None
    # The title is cut off before parsing, because a quote in it would swallow the header.
    *titles, body = text.split("\n", header.row_index)
    body = body.rstrip()
    line_numbers = _number_records(path, body, header) if '"' in body else None
    try:
        cells = pd.read_csv(
            io.BytesIO(b"\n" * header.row_index + body.encode()),
            sep=header.separator,
            header=None,
            skiprows=header.row_index,
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        cause = str(error).removeprefix("Error tokenizing data. C error: ").strip()
        raise LadgnnError(
            f"{path}: is not a table: {cause}. Check that row's separators and quotes."
        ) from error
    cells.index = line_numbers or cells.index + header.row_index + 1
    rows, ignored = _apply_header(path, cells, sum(bool(t.strip(SEPARATORS + '"')) for t in titles))
    return Table(path, rows, header.separator, encoding, ignored)


def _make_reader(lines: Sequence[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_header(
    rows_by_separator: dict[str, list[list[str]]], header_names: Sequence[str]
) -> Header | None:
    expected = set(map(normalize_column_name, header_names))
    ranks = {}
    for separator, rows in rows_by_separator.items():
        for index, cells in enumerate(rows):
            if expected & set(map(normalize_column_name, cells)):
                # A title may mention the name too, but the header has the most cells.
                ranks[Header(index, separator)] = separator != " ", sum(map(bool, cells)), -index
    return max(ranks, key=ranks.__getitem__, default=None)


def _number_records(path: str, body: str, header: Header) -> list[int]:
    """Return each record's first line number. Raise if a quoted cell contains further rows."""
    lines = [f"{line}\n" for line in body.split("\n")]
    reader = _make_reader([*lines, "\n"], header.separator)  # an open quote takes the extra line
    starts, separator_count = [0], 0
    try:
        for cells in reader:
            if starts == [0]:
                separator_count = len(cells) - 1
            spanned = lines[starts[-1] : reader.line_num]
            row_count = sum(line.count(header.separator) >= separator_count for line in spanned)
            if (row_count > 1 and starts != [0]) or (spanned and reader.line_num > len(lines)):
                break
            starts.append(reader.line_num)
        else:
            return [start + header.row_index + 1 for start in starts[:-2]]
    except csv.Error:  # the cell has outgrown the reader's size limit
        pass
    raise LadgnnError(
        f"{path}, line {starts[-1] + header.row_index + 1}: a quote opens a cell that is not "
        'closed in this row, and would swallow the rows below. Remove the quote, or write it as "" '
        "inside a quoted cell."
    )


def _read_spreadsheet(path: str, header_names: Sequence[str]) -> Table | None:
    from python_calamine import CalamineError

    content = io.BytesIO(read_bytes(path))
    try:
        if zipfile.is_zipfile(content):
            check_size(path, sum(m.file_size for m in zipfile.ZipFile(content).infolist()))
        content.seek(0)
        sheets = pd.read_excel(
            content, sheet_name=None, header=None, dtype=str, na_filter=False, engine="calamine"
        )
    except (CalamineError, zipfile.BadZipFile) as error:
        raise LadgnnError(f"{path}: is not a spreadsheet, or is damaged ({error}).") from error
    sheets = {name: cells.fillna("") for name, cells in sheets.items() if len(cells)}
    headers = {
        name: header
        for name, cells in sheets.items()
        if (header := _find_header({"": cells[:MAX_HEADER_LINE].to_numpy().tolist()}, header_names))
    }
    if len(headers) > 1:
        raise LadgnnError(
            f"{path}: the sheets {' and '.join(headers)} each have a column {header_names[0]}. "
            "Save the sheet to read as a file of its own."
        )
    if not headers:
        return None
    ((name, header),) = headers.items()
    cells = sheets[name].set_axis(sheets[name].index + 1)
    title_count = (cells[: header.row_index] != "").any(axis=1).sum()
    rows, ignored = _apply_header(path, cells[header.row_index :], title_count)
    ignored += [f"{Path(path).name}: sheet {other}" for other in sheets if other != name]
    return Table(path, rows, ignored=ignored, row_unit="row")


def _apply_header(
    path: str, cells: pd.DataFrame, title_count: int
) -> tuple[pd.DataFrame, list[str]]:
    """Name the columns after the first row. Also return descriptions of what is dropped."""
    cells = cells.fillna("").apply(map_distinct, transform=lambda text: text.str.strip())
    header, rows = cells.iloc[0], cells.iloc[1:]
    names = header[header != ""]
    if len(repeated := names[names.map(normalize_column_name).duplicated()]):
        raise LadgnnError(
            f"{path}, line {cells.index[0]}: two columns are named {repeated.iloc[0]}. Rename one."
        )
    is_filled = rows != ""
    ignored = [f"{title_count} line(s) above the header"] if title_count else []
    ignored += [
        f"column {index + 1}, which has no name"
        for index in header.index.difference(names.index)
        if is_filled[index].any()
    ]
    if not is_filled.any(axis=None):
        raise LadgnnError(f"{path}: has no rows below its header.")
    if len(names) > 1:  # in a table with one column, an empty line is an empty cell
        rows = rows[is_filled.any(axis=1)]
    rows = rows[names.index].set_axis(list(names), axis=1)
    return rows, [f"{Path(path).name}: {description}" for description in ignored]
