"""Levels and paired gains, from a frame of fold scores. Seeds are averaged within each fold."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ladgnn.cells import KEY
from ladgnn.errors import LadgnnError
from ladgnn.evaluation.statistics import SIGNIFICANCE, Estimate, estimate, holm

PLACE = ["dataset", "backbone", "arm"]
GRAPH_METRICS = ("accuracy", "auc", "balanced_accuracy")


def by_fold(scores: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Average over seeds. `resolution_variance` is the variance that a finite test set implies.

    A score on n graphs moves in steps of 1/n, which gives a difference of two a variance of
    2 (1/n)^2 / 12. Without this lower bound, folds with equal differences would give p = 0.
    """
    if "resolution_variance" not in scores:
        test_counts = scores.get("test_graphs", np.inf)
        scores = scores.assign(resolution_variance=1 / (6 * test_counts**2))
    groups = scores.groupby([*keys, "fold"], sort=False)
    means = groups.mean(numeric_only=True)
    means["resolution_variance"] /= groups.size()
    return means


def levels(scores: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """Per place and method, the mean of each metric and the first one's deviation over folds."""
    folds = by_fold(scores, KEY).groupby(KEY, sort=False)
    return folds[list(metrics)].mean().assign(deviation=folds[metrics[0]].std()).reset_index()


def differences(
    scores: pd.DataFrame, method: str, baseline: str, metric: str = "accuracy"
) -> pd.DataFrame:
    """A row per fold, in each place that has both methods."""
    ours, theirs = (by_fold(scores[scores["method"] == name], PLACE) for name in (method, baseline))
    shared = ours.index.droplevel("fold").intersection(theirs.index.droplevel("fold"))
    ours, theirs = (part[part.index.droplevel("fold").isin(shared)] for part in (ours, theirs))
    if len(unpaired := ours.index.symmetric_difference(theirs.index)):
        raise LadgnnError(f"{method} and {baseline} do not both have this fold: {unpaired[0]}.")
    if metric not in GRAPH_METRICS:
        ours = ours.assign(resolution_variance=0.0)
    return ours.assign(difference=ours[metric] - theirs[metric]).reset_index()


def fold_estimate(folds: pd.DataFrame) -> Estimate:
    return estimate(folds["difference"], overlap(folds), folds["resolution_variance"].mean())


def overlap(folds: pd.DataFrame) -> float:
    return folds["test_graphs"].sum() / folds["train_graphs"].sum()


def estimates(folds: pd.DataFrame) -> pd.DataFrame:
    """Per place, the mean difference with its corrected interval."""
    rows = [(*place, *fold_estimate(part)) for place, part in folds.groupby(PLACE, sort=False)]
    return pd.DataFrame(rows, columns=[*PLACE, *Estimate._fields])


def gains(
    scores: pd.DataFrame, pairs: Sequence[tuple[str, str]], metric: str = "accuracy"
) -> pd.DataFrame:
    """Each (method, baseline) pair in each place, with Holm's correction across them all."""
    parts = [
        estimates(differences(scores, method, base, metric)).assign(method=method, baseline=base)
        for method, base in pairs
    ]
    columns = [*PLACE, "method", "baseline", *Estimate._fields]
    filled = [part for part in parts if len(part)]
    return judged(pd.concat(filled or [pd.DataFrame(columns=columns)], ignore_index=True)[columns])


def judged(rows: pd.DataFrame) -> pd.DataFrame:
    adjusted = holm(rows["p"])
    direction = np.where(rows["gain"] > 0, "gain", "loss")
    outcome = np.where(adjusted < SIGNIFICANCE, direction, "no clear difference")
    return rows.assign(p_holm=adjusted, outcome=outcome)


def compare_with(folds: pd.DataFrame, reference: float | pd.Series) -> pd.DataFrame:
    """Per dataset, backbone and arm, the mean difference minus `reference`, with its p-value."""
    return estimates(folds.assign(difference=folds["difference"] - reference))


def mean_gain(folds: pd.DataFrame) -> Estimate:
    """Datasets are the units, and backbones are averaged first. One dataset has only its folds."""
    per_fold = by_fold(folds, ["dataset"]).reset_index()
    units = dataset_means(per_fold, "difference")
    if len(units) > 1:
        return estimate(units)
    return fold_estimate(by_fold(per_fold, []))


def dataset_means(rows: pd.DataFrame, column: str) -> pd.Series:
    """PTC_MR and PTC_FM hold nearly the same molecules, so they count as one dataset."""
    return rows.groupby("dataset")[column].mean().groupby(printed_name).mean()


def printed_name(dataset: str) -> str:
    return "PTC" if dataset in ("PTC_MR", "PTC_FM") else dataset
