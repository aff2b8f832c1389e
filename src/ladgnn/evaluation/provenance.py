"""What the results were computed from."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import pandas as pd

from ladgnn.cells import Cell
from ladgnn.data.splits import read_splits
from ladgnn.evaluation.scores import CHECKSUMS
from ladgnn.evaluation.stored import Row, rows_of
from ladgnn.files import fingerprint
from ladgnn.runs import FoldResult

SOURCES = [*CHECKSUMS, "device", "platform", "versions"]


def trainings(cells: list[Cell]) -> pd.DataFrame:
    """A row per cell and run, the settings that were not chosen included. Cells can share a run."""
    return rows_of(list({cell.recipe: cell for cell in cells}.values()), _runs)


def _runs(cells: list[Cell]) -> Iterator[Row]:
    folds = cache(lambda path: len(read_splits(Path(path))))
    described = cache(_described)
    for cell in cells:
        for run in filter(None, [*cell.runs, cell.teacher]):
            yield cell.key | {"recipe": cell.recipe} | described(run, folds(cell.splits))


def _described(run: str, folds: int) -> Row:
    records = [FoldResult(run, k).record for k in range(folds)]
    for record in records:
        record["versions"] = ", ".join(map(" ".join, record["versions"].items()))
    return {
        "run": Path(run).name,
        "code": records[0]["run"]["code"],
        "trainings": folds,
        "seconds": sum(record["seconds"] for record in records),
        "finished": max(record["finished"] for record in records),
        **{name: _distinct(record[name] for record in records) for name in SOURCES},
    }


def _distinct(values: Iterable[str]) -> str:
    return "; ".join(sorted({part for value in values for part in value.split("; ")}))


def summary(cells: list[Cell]) -> pd.DataFrame:
    """Per dataset and set of folds."""
    runs = trainings(cells).drop_duplicates("run")
    return runs.groupby(["dataset", *CHECKSUMS], sort=False, as_index=False).agg(
        code=("code", lambda hashes: fingerprint(_distinct(hashes))),
        trainings=("trainings", "sum"),
        seconds=("seconds", "sum"),
        device=("device", _distinct),
        platform=("platform", _distinct),
        versions=("versions", _distinct),
        finished=("finished", "max"),
    )
