"""The answer of `ladgnn compare`: whether a method helps, and which model to keep."""

from pathlib import Path

import numpy as np
import pandas as pd

from ladgnn.cells import KEY, Cell
from ladgnn.data.graphs import load_dataset
from ladgnn.errors import LadgnnError
from ladgnn.evaluation.comparison import METRICS, compared
from ladgnn.evaluation.pairing import by_fold
from ladgnn.evaluation.scores import fold_scores

IMBALANCED = 2  # times as many graphs in the largest class as in the smallest
BEST = "best"  # the backbone and method of the row that is chosen within each fold


def comparison(cells: list[Cell]) -> pd.DataFrame:
    datasets = dict.fromkeys(cell.dataset for cell in cells)
    return pd.concat(_compare([c for c in cells if c.dataset == name]) for name in datasets)


def _compare(cells: list[Cell]) -> pd.DataFrame:
    if not (stores := [cell.graphs for cell in cells if cell.runs]):
        raise LadgnnError(f"{cells[0].dataset}: nothing can run: {cells[0].refusal}.")
    labels = load_dataset(Path(stores[0])).labels
    counts = np.bincount(labels[labels >= 0])
    metric = "auc" if counts.max() > IMBALANCED * counts.min() else "accuracy"
    scores = fold_scores(cells)
    scores["one_class"] = scores["classes_predicted"] == 1
    extras = scores.groupby(KEY, as_index=False)[["validation_loss", "one_class"]].mean()
    rows = compared(cells, scores, metric=metric).merge(extras, "left", KEY)
    rows["recommended"] = rows.index == rows["validation_loss"].idxmin()

    # The winner's own test score would flatter it, so each fold picks its own on validation.
    folds = by_fold(scores, KEY).reset_index()
    chosen = folds.loc[folds.groupby("fold")["validation_loss"].idxmin()]
    best = {"dataset": cells[0].dataset, "backbone": BEST, "method": BEST, "recommended": False}
    best |= dict(chosen[METRICS].mean()) | {"deviation": chosen["accuracy"].std()}
    return pd.concat([rows, pd.DataFrame([best])]).assign(metric=metric)
