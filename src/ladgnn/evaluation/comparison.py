"""Tables that set methods beside plain training."""

import pandas as pd

from ladgnn.cells import KEY, Cell
from ladgnn.evaluation.pairing import gains, levels
from ladgnn.evaluation.printed import printed
from ladgnn.evaluation.scores import fold_scores

METRICS = ["accuracy", "auc", "balanced_accuracy", "majority_rate", "best_test_epoch_accuracy"]
HEAD_TO_HEAD = [
    ("lad", "plain"),
    ("mtrl", "plain"),
    ("mtrl-control", "plain"),
    ("mtrl", "mtrl-control"),
    ("lad", "mtrl"),
]


def compared(
    cells: list[Cell],
    scores: pd.DataFrame,
    pairs: list[tuple[str, str]] | None = None,
    metric: str = "accuracy",
    metrics: list[str] = METRICS,
) -> pd.DataFrame:
    """A row per cell and baseline, refused cells too. By default the baseline is plain training."""
    rows = pd.DataFrame(cell.key | {"refusal": cell.refusal} for cell in cells).drop_duplicates()
    pairs = pairs or [(method, "plain") for method in rows["method"].unique() if method != "plain"]
    if scores.empty:
        scores = pd.DataFrame(columns=[*KEY, "fold", *metrics]).astype(
            dict.fromkeys(metrics, float)
        )
    rows = rows.merge(levels(scores, metrics), how="left", on=KEY)
    return rows.merge(gains(scores, pairs, metric), how="left", on=KEY)


def table1(cells: list[Cell]) -> pd.DataFrame:
    return with_printed(compared(cells, fold_scores(cells)), "table1")


def errica(cells: list[Cell]) -> pd.DataFrame:
    return with_printed(compared(cells, fold_scores(cells)), "errica")


def with_printed(rows: pd.DataFrame, table: str) -> pd.DataFrame:
    rows["printed"] = printed(rows, rows["method"], table)
    rows["printed_gain"] = rows["printed"] - printed(rows, rows["baseline"], table)
    return rows


def head_to_head(cells: list[Cell]) -> pd.DataFrame:
    return compared(cells, fold_scores(cells), HEAD_TO_HEAD)
