"""The claims in the MTRL paper's text, each as a paired difference with a rule."""

import numpy as np
import pandas as pd

from ladgnn.cells import Cell
from ladgnn.evaluation.mtrl import SHUFFLED, fold_scores
from ladgnn.evaluation.pairing import (
    PLACE,
    by_fold,
    compare_with,
    differences,
    estimates,
    judged,
    mean_gain,
)
from ladgnn.evaluation.statistics import SIGNIFICANCE, holm

NOISY = "too noisy to test"
SLIGHT, CLOSE = 0.02, 0.05


def claims(cells: list[Cell]) -> pd.DataFrame:
    everything = fold_scores(cells)
    shuffled, scores = (
        everything[everything["arm"] == SHUFFLED],
        everything[everything["arm"] != SHUFFLED],
    )
    gain = differences(scores, "mtrl", "mtrl-control")
    single, multi = (scores[scores["method"] == name] for name in ("mtrl-control", "mtrl"))
    named = multi[multi["dataset"].isin(["ENZYMES", "NCI1"])]
    by_order = everything[everything["method"] == "mtrl"]
    by_order = by_order.assign(method=by_order["arm"], arm="")
    parts = {
        "Multi-task models beat their base model: gain in accuracy": _positive(gain),
        "The gain on MUTAG is slight: within 2 points of zero": _within(
            gain[gain["dataset"] == "MUTAG"], -SLIGHT, SLIGHT
        ),
        "They converge faster: drop in the graph loss, averaged over all epochs": _positive(
            differences(scores, "mtrl-control", "mtrl", "mean_training_loss")
        ).assign(unit="nats"),
        "Single-task node accuracy is near chance: at most 5 points over the majority": _within(
            _between(single, "node_accuracy", "node_majority_rate"), -1, CLOSE
        ),
        "Node accuracy on training and test graphs is close: within 5 points": _within(
            _between(named, "train_node_accuracy", "node_accuracy"), -CLOSE, CLOSE
        ),
        "Our control: single-task node accuracy stays near chance with a linear probe": _within(
            _between(single, "probe_accuracy", "node_majority_rate"), -1, CLOSE
        ),
        "Our control: the gain in accuracy survives shuffling the node order": _positive(
            differences(shuffled, "mtrl", "mtrl-control")
        ),
        "Our control: node accuracy drops when the node order is shuffled": _positive(
            differences(by_order, "adjacency", SHUFFLED, "node_accuracy")
        ),
    }
    table = pd.concat(rows.assign(claim=claim) for claim, rows in parts.items() if len(rows))
    columns = ["claim", "dataset", "backbone", "gain", "low", "high", "unit", "verdict"]
    return table[columns].fillna({"unit": "points"})


def _between(scores: pd.DataFrame, first: str, second: str) -> pd.DataFrame:
    """The difference of two node-level scores, which have no resolution to speak of."""
    scores = scores.assign(difference=scores[first] - scores[second], resolution_variance=0.0)
    return by_fold(scores, PLACE).reset_index()


def _positive(folds: pd.DataFrame) -> pd.DataFrame:
    """The mean over datasets, then each cell with Holm's correction."""
    rows = judged(estimates(folds))
    if rows["dataset"].nunique() > 1:
        mean = pd.DataFrame([mean_gain(folds)._asdict() | {"dataset": "Mean"}])
        rows = pd.concat([judged(mean), rows])
    words = {"gain": "holds", "loss": "fails", "no clear difference": NOISY}
    return rows.assign(verdict=rows["outcome"].map(words))


def _within(folds: pd.DataFrame, lowest: float, highest: float) -> pd.DataFrame:
    """Test both bounds. Each verdict needs p < 0.05 after Holm's correction across the cells."""
    rows = estimates(folds)
    if rows.empty:
        return rows
    lower, upper = (compare_with(folds, bound) for bound in (lowest, highest))
    is_inside = (lower["gain"] > 0) & (upper["gain"] < 0)
    p_outside = np.where(upper["gain"] >= 0, upper["p"], lower["p"])
    is_clear = (
        holm(np.where(is_inside, np.maximum(lower["p"], upper["p"]), p_outside)) < SIGNIFICANCE
    )
    return rows.assign(verdict=np.where(is_clear, np.where(is_inside, "holds", "fails"), NOISY))
