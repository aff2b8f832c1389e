"""LAD-GNN's printed gains against ours: on average, then cell by cell."""

from typing import Any

import numpy as np
import pandas as pd

from ladgnn.cells import Cell
from ladgnn.evaluation.comparison import compared
from ladgnn.evaluation.pairing import (
    PLACE,
    compare_with,
    dataset_means,
    differences,
    judged,
    mean_gain,
)
from ladgnn.evaluation.printed import printed
from ladgnn.evaluation.scores import fold_scores
from ladgnn.evaluation.statistics import SIGNIFICANCE, holm

# The last pair asks whether the label matters, and has no printed counterpart.
PAIRS = [
    ("lad", "plain"),
    ("lad-pooled", "plain"),
    ("lad-constant", "plain"),
    ("lad", "lad-constant"),
]
COLUMNS = "scope method baseline dataset backbone cells printed_gain gain low high p_holm outcome"


def verdicts(cells: list[Cell]) -> pd.DataFrame:
    scores = fold_scores(cells)
    means, singles = [], []
    for method, baseline in PAIRS:
        folds = differences(scores, method, baseline)
        if folds.empty:
            continue
        means.append(_mean_row(folds.assign(baseline=baseline)).assign(method=method))
        rows = compared([c for c in cells if c.method == method], scores, [(method, baseline)])
        rows = rows[(rows["refusal"] != "") | rows["gain"].notna()].assign(baseline=baseline)
        rows = rows.merge(_test_printed_gains(folds.assign(baseline=baseline)), "left", PLACE)
        singles.append(rows.assign(scope="cell", cells=1, printed_gain=_printed_gain(rows)))
    table = pd.concat([*means, *singles], ignore_index=True)
    table["verdict"] = [verdict(row) for row in table.itertuples()]
    return table[[*COLUMNS.split(), "verdict", "refusal", "p_holm_printed"]]


def _printed_gain(rows: pd.DataFrame) -> pd.Series:
    return printed(rows, "lad") - printed(rows, rows["baseline"])


def _test_printed_gains(folds: pd.DataFrame) -> pd.DataFrame:
    """Per cell, the p-value of the gain being the printed one, with Holm's correction."""
    rows = compare_with(folds, _printed_gain(folds)).dropna(subset="gain")
    return rows[PLACE].assign(p_holm_printed=holm(rows["p"]))


def _mean_row(folds: pd.DataFrame) -> pd.DataFrame:
    """Over the cells that the paper prints, or over all if it prints none of them."""
    folds = folds.assign(printed_gain=_printed_gain(folds))
    if folds["printed_gain"].notna().any():
        folds = folds.dropna(subset="printed_gain")
    row = mean_gain(folds)._asdict() | {
        "scope": "mean",
        "baseline": folds["baseline"].iloc[0],
        "cells": len(folds.groupby(["dataset", "backbone"])),
        "printed_gain": dataset_means(folds, "printed_gain").mean(),
    }
    shortfall = mean_gain(folds.assign(difference=folds["difference"] - folds["printed_gain"]))
    row["p_holm_printed"] = shortfall.p if pd.notna(row["printed_gain"]) else np.nan
    return judged(pd.DataFrame([row]))


def verdict(row: Any) -> str:
    """The rule that the table's caption states."""
    if np.isnan(row.gain):
        return ""
    if np.isnan(row.printed_gain):
        return row.outcome
    if row.outcome == "loss":
        return "loss"
    is_below_printed = row.gain < row.printed_gain and row.p_holm_printed < SIGNIFICANCE
    if row.outcome == "gain":
        return "smaller gain" if is_below_printed else "holds"
    if is_below_printed:
        return "printed gain ruled out"
    return "gain not certain" if row.low > 0 else "too noisy to test"
