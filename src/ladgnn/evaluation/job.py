"""The workflow's evaluation step: the numbers behind one table or figure."""

from pathlib import Path
from pkgutil import resolve_name

import pandas as pd

from ladgnn.cells import Cell
from ladgnn.evaluation.stored import marked
from ladgnn.logs import log
from ladgnn.sheets import write_sheet

DEMO_NOTICE = "Demo with cut folds, grids and epochs: no verdict"


def compute(function: str, cells: list[Cell], embeddings: list[Path], demo: bool) -> pd.DataFrame:
    numbers = resolve_name(f"ladgnn.evaluation.{function}")(cells, *embeddings)
    if demo:
        numbers["notice"] = DEMO_NOTICE
        for column in numbers.columns.intersection(["outcome", "verdict"]):
            numbers.loc[numbers[column].fillna("") != "", column] = "no verdict"
    return numbers


def save_numbers(
    function: str, cells: list[Cell], embeddings: list[Path], demo: bool, out: Path
) -> None:
    numbers = marked(compute(function, cells, embeddings, demo), cells)
    write_sheet(numbers, out)
    log.info("%s: %d rows", out, len(numbers))
