"""The MTRL paper's tables."""

from pathlib import Path
from typing import Any

import pandas as pd

from ladgnn.cells import Cell
from ladgnn.data.graphs import load_dataset
from ladgnn.data.reading import load_notes
from ladgnn.data.summary import summarise
from ladgnn.evaluation.comparison import compared
from ladgnn.evaluation.folds import TestedFold, tested_folds
from ladgnn.evaluation.scores import majority_rate, score_fold
from ladgnn.evaluation.stored import rows_of

SHUFFLED = "shuffled-adjacency"
NODE_METRICS = ["node_accuracy", "train_node_accuracy", "probe_accuracy", "node_majority_rate"]
STATISTICS = ["graphs", "classes", "mean_nodes", "mean_edges", "max_nodes", "node_labels"]


def datasets(cells: list[Cell]) -> pd.DataFrame:
    rows = [
        {"dataset": c.dataset} | summarise(load_dataset(Path(c.graphs)), load_notes(Path(c.graphs)))
        for c in cells
    ]
    return pd.DataFrame(rows)[["dataset", *STATISTICS, "attributes"]]


def fold_scores(cells: list[Cell]) -> pd.DataFrame:
    return rows_of(
        cells, lambda trained: (score_fold(f) | _node_scores(f) for f in tested_folds(trained))
    )


def _node_scores(fold: TestedFold) -> dict[str, Any]:
    graphs, result = fold.dataset.graphs, fold.result
    train, test = (
        graphs.node_types[graphs.nodes_of(p)] for p in (fold.split.train, fold.split.test)
    )
    probed = result.arrays("probed_test_nodes")
    return {
        "node_accuracy": (result["test_nodes"] == test).mean(),
        "train_node_accuracy": (result["train_nodes"] == train).mean(),
        "probe_accuracy": (probed[""] == test).mean() if probed else float("nan"),
        "node_majority_rate": majority_rate(train, test),
        "mean_training_loss": result["curves/graph loss"].mean(),
    }


def accuracies(cells: list[Cell]) -> pd.DataFrame:
    """The shuffled control is a Holm family of its own, as it is among the claims."""
    pairs, metrics = [("mtrl", "mtrl-control")], ["accuracy", *NODE_METRICS]
    families = [[c for c in cells if (c.arm == SHUFFLED) == shuffled] for shuffled in (False, True)]
    tables = (
        compared(part, fold_scores(part), pairs, metrics=metrics) for part in families if part
    )
    return pd.concat(tables, ignore_index=True)
