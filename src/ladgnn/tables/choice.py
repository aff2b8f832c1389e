"""The table that `ladgnn compare` prints, with its verdict."""

from typing import Any

import pandas as pd

from ladgnn.catalog import get_backbone_title, get_model_name, has_backbone, title
from ladgnn.tables.text import Section, interval, level, percent, refusals, section, signed

METRICS = {"accuracy": "accuracy", "auc": "AUC"}


def lay_out(numbers: pd.DataFrame) -> list[Section]:
    sections = []
    for dataset, part in numbers.groupby("dataset", sort=False):
        *_, best = part.itertuples()
        ran, metric = part[:-1].dropna(subset="accuracy"), METRICS[best.metric]
        rows = [_row(row, metric) for row in ran.itertuples()]
        baseline = f"Always predicting the largest class gives {percent(best.majority_rate)}%."
        if best.metric == "auc":
            baseline += " The classes are imbalanced, so the verdict rests on AUC."
        for row in ran[~ran["method"].map(has_backbone)].itertuples():
            baseline += f" {title(row.method)} is compared with plain {title(row.backbone)}."
        sections += section(dataset, rows, baseline) + refusals(part)
        (kept,) = ran[ran["recommended"]].itertuples()
        advice = (
            f"Recommended model: {get_model_name(kept.backbone, kept.method)}.npz, with the lowest "
            f"validation loss. Choosing that way within each fold scores "
            f"{percent(best.accuracy)}% accuracy and {percent(best.auc)}% AUC on test graphs."
        )
        sections += [Section("", note=f"Verdict: {verdict(ran, metric)}"), Section("", note=advice)]
    return sections


def _row(row: Any, metric: str) -> dict[str, str]:
    folds = "every fold" if row.one_class == 1 else f"{row.one_class:.0%} of its folds"
    return {
        "Backbone": get_backbone_title(row.backbone, row.method),
        "Method": title(row.method),
        "Accuracy": level(row),
        "AUC": percent(row.auc),
        "Balanced": percent(row.balanced_accuracy),
        f"Gain in {metric} [95%]": interval(row),
        "Outcome": row.outcome,
        "Warning": f"predicts one class only in {folds}" if row.one_class else "",
    }


def verdict(rows: pd.DataFrame, metric: str) -> str:
    """One sentence."""
    paired = rows.dropna(subset="gain")
    if paired.empty:
        return "only plain training ran, so there is nothing to compare."
    if paired["low"].isna().all():
        return "a single split gives no interval, so no difference can be called real."
    if (paired["outcome"] == "no verdict").all():
        return "none, because this is a demo."
    findings = []
    for outcome, side in [("gain", "above"), ("loss", "below")]:
        for row in paired[paired["outcome"] == outcome].itertuples():
            gap = f"{percent(abs(row.gain))} points of {metric} {side} plain {title(row.backbone)}"
            findings.append(f"{title(row.method)} is {gap}")
    if not findings:
        return (
            f"no method clearly differs from plain training in {metric}; the intervals allow "
            f"anything from {signed(paired['low'].min())} to {signed(paired['high'].max())} points."
        )
    rest = "; no other difference is clear" if len(findings) < len(paired) else ""
    return f"{', '.join(findings)}{rest}."
