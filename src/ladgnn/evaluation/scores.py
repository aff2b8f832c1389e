"""The scores of each fold."""

from typing import Any

import numpy as np
import pandas as pd

from ladgnn.cells import Cell
from ladgnn.evaluation.folds import TestedFold, tested_folds
from ladgnn.evaluation.stored import rows_of
from ladgnn.runs import FoldResult

COPIED = ("validation_loss", "validation_accuracy", "rate", "best_epoch", "epochs")
CHECKSUMS = ["data_checksum", "split_checksum"]


def fold_scores(cells: list[Cell]) -> pd.DataFrame:
    return rows_of(cells, lambda trained: map(score_fold, tested_folds(trained)))


def score_fold(fold: TestedFold) -> dict[str, Any]:
    labels, result, split = fold.labels, fold.result, fold.split
    probabilities, run = result["probabilities"], result.record["run"]
    predicted = probabilities.argmax(axis=1)
    correct = predicted == labels
    setting, value = next(iter(run["settings"].items()), ("", np.nan))
    # The teacher is told the label, so its accuracy is a diagnostic and never a result.
    teacher = FoldResult(fold.cell.teacher, result.fold).record if fold.cell.teacher else {}
    candidates = [FoldResult(folder, result.fold).record for folder in fold.cell.runs]
    return fold.key | {
        "accuracy": correct.mean(),
        "auc": auc(labels, probabilities),
        "balanced_accuracy": np.mean([correct[labels == c].mean() for c in np.unique(labels)]),
        "majority_rate": majority_rate(fold.dataset.labels[split.train], labels),
        "best_test_epoch_accuracy": (result["epoch_classes"] == labels).mean(axis=1).max(),
        "classes_predicted": len(np.unique(predicted)),
        "setting": setting,
        "value": value,
        **{name: result.record[name] for name in COPIED},
        "teacher_validation_accuracy": teacher.get("validation_accuracy", np.nan),
        "train_graphs": len(split.train),
        "test_graphs": len(split.test),
        "seconds": sum(record.get("seconds", 0) for record in [*candidates, teacher]),
        "recipe": fold.cell.recipe,
        **{name: result.record[name] for name in CHECKSUMS},
    }


def majority_rate(train_labels: np.ndarray, test_labels: np.ndarray) -> float:
    """The accuracy of always predicting the commonest training label."""
    return float((test_labels == np.bincount(train_labels).argmax()).mean())


def one_vs_rest(labels: np.ndarray, probabilities: np.ndarray) -> list[tuple[Any, Any]]:
    """Truth and score for each class among the labels; for the second alone if there are two."""
    present = np.unique(labels)
    if probabilities.shape[1] == 2:
        present = present[1:]
    return [(labels == c, probabilities[:, c]) for c in present]


def auc(labels: np.ndarray, probabilities: np.ndarray) -> float:
    """The mean one-vs-rest area, from the rank sum of the positives."""
    areas = [
        (pd.Series(score).rank()[truth].mean() - (truth.sum() + 1) / 2) / (~truth).sum()
        for truth, score in one_vs_rest(labels, probabilities)
    ]
    return float(np.mean(areas))
