"""LAD-GNN's Table 2, with every row on one backbone and the same folds."""

import math

import pandas as pd
from scipy.stats import studentized_range

from ladgnn.cells import Cell
from ladgnn.evaluation.comparison import METRICS, compared, with_printed
from ladgnn.evaluation.pairing import PLACE, levels
from ladgnn.evaluation.scores import fold_scores
from ladgnn.evaluation.statistics import SIGNIFICANCE


def table2(cells: list[Cell]) -> pd.DataFrame:
    """`seconds` is one fold's cost: every value in the method's grid, and LAD's teacher."""
    rows = compared(cells, fold_scores(cells), metrics=[*METRICS, "seconds"])
    return with_printed(rows, "table2")


def mean_ranks(cells: list[Cell]) -> pd.DataFrame:
    """Over the datasets with the most methods, with Nemenyi's critical difference."""
    accuracies = levels(fold_scores(cells), ["accuracy"])
    counts = accuracies.groupby("dataset")["method"].transform("size")
    accuracies = accuracies[counts == counts.max()]
    table = accuracies.pivot(index=PLACE, columns="method", values="accuracy").dropna(axis=1)
    ranks = table.round(5).rank(axis=1, ascending=False)
    datasets, methods = ranks.shape
    q = studentized_range.ppf(1 - SIGNIFICANCE, methods, math.inf) / math.sqrt(2)
    rows = ranks.agg(["mean", "min", "max"]).T.add_suffix("_rank").sort_values("mean_rank")
    difference = q * math.sqrt(methods * (methods + 1) / (6 * datasets))
    return rows.reset_index().assign(datasets=datasets, critical_difference=difference)
