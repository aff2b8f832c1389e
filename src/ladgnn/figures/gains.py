"""Each method's paired gain over plain training, on a user's data."""

import pandas as pd
from matplotlib.figure import Figure

from ladgnn.catalog import has_backbone, title
from ladgnn.figures.forest import forest


def draw(numbers: pd.DataFrame) -> Figure:
    lines = []
    for dataset, part in numbers.groupby("dataset", sort=False):
        rows = part.assign(printed_gain=float("nan"), verdict=part["outcome"])
        metric = "AUC" if part["metric"].iloc[0] == "auc" else "accuracy"
        lines.append((f"{dataset}: {metric}", None))
        lines += [
            (_format_label(r.backbone, r.method), r)
            for r in rows.dropna(subset="gain").itertuples()
        ]
    return forest(lines, "Gain over plain training (points)")


def _format_label(backbone: str, method: str) -> str:
    if has_backbone(method):
        return f"{title(backbone)}, {title(method)}"
    return f"{title(method)}, against {title(backbone)}"
