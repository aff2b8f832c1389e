"""Lets the rows of a snapshot stand in for runs."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from ladgnn.cells import KEY, Cell
from ladgnn.errors import LadgnnError
from ladgnn.runs import input_checksums
from ladgnn.sheets import read_sheet

Row = dict[str, Any]
MARKS = ["notice", "from_snapshot"]


def rows_of(cells: list[Cell], from_runs: Callable[[list[Cell]], Iterable[Row]]) -> pd.DataFrame:
    """The rows of each cell in order, from its snapshot if it has one and otherwise computed."""
    sheets, checksums = cache(_by_recipe), cache(input_checksums)
    rows: list[Row] = []
    for sheet, part in groupby(cells, lambda cell: cell.stored):
        if not sheet:
            rows += from_runs(list(part))
            continue
        for cell in part:
            stored = sheets(sheet)[cell.recipe]
            here = checksums(cell.graphs, cell.splits) if cell.graphs else {}
            if any(not here.items() <= row.items() for row in stored):
                raise LadgnnError(
                    f"{sheet}: its scores on {cell.dataset} come from other graphs or folds than "
                    f"{cell.graphs} and {cell.splits}, so they cannot be paired with yours. Set "
                    "snapshot: false to train them here."
                )
            rows += [row | cell.key for row in stored]
    return pd.DataFrame(rows)


def _by_recipe(sheet: str) -> dict[str, list[Row]]:
    """Arms can share their runs, so only the first cell with each recipe counts."""
    rows = read_sheet(Path(sheet)).drop(columns=MARKS, errors="ignore")
    first = (rows[KEY] == rows.groupby("recipe")[KEY].transform("first")).all(axis=1)
    found: dict[str, list[Row]] = {}
    for row in rows[first].to_dict("records"):
        found.setdefault(row["recipe"], []).append(row)
    return found


def marked(numbers: pd.DataFrame, cells: list[Cell]) -> pd.DataFrame:
    """Says which numbers were not trained here."""
    stored = {tuple(cell.key.values()) for cell in cells if cell.stored}
    if not stored:
        return numbers
    scored = {tuple(cell.key.values()) for cell in cells if cell.recipe}
    if set(KEY) <= set(numbers):
        numbers = numbers.assign(from_snapshot=pd.MultiIndex.from_frame(numbers[KEY]).isin(stored))
    notice = f"{len(stored)} of {len(scored)} cells come from a snapshot (†), not from this run"
    return numbers.assign(
        notice=numbers["notice"] + f". {notice}" if "notice" in numbers else notice
    )
