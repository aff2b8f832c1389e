"""Confusion matrices."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ladgnn.catalog import has_backbone, title
from ladgnn.figures.style import in_order, panels

COUNTED_CLASSES = 10  # with more, the counts would not fit their cells


def draw(numbers: pd.DataFrame) -> Figure:
    models = numbers.groupby(["dataset", "backbone", "method"], sort=False)
    side = float(np.clip(1.6 + 0.16 * numbers["label"].nunique(), 2.3, 6))
    figure, axes = panels(len(models), min(4, numbers["method"].nunique()), width=side, height=side)
    for ax, ((dataset, backbone, method), part) in zip(axes, models, strict=True):
        classes = in_order([*part["label"], *part["predicted"]])
        counts = part.pivot(index="label", columns="predicted", values="graphs")
        counts = counts.reindex(index=classes, columns=classes).fillna(0).to_numpy()
        shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1e-9)
        image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (i, j), count in np.ndenumerate(counts) if len(classes) <= COUNTED_CLASSES else []:
            colour = "white" if shares[i, j] > 0.55 else "black"
            ax.text(j, i, f"{count:.0f}", ha="center", va="center", color=colour)
        upright = len(classes) <= COUNTED_CLASSES and sum(map(len, classes)) < 24
        ax.set_xticks(range(len(classes)), classes, rotation=0 if upright else 90)
        ax.set_yticks(range(len(classes)), classes)
        model = f"{title(backbone)}, {title(method)}" if has_backbone(method) else title(method)
        ax.set(
            title=f"{dataset}\n{model}",
            xlabel="Predicted",
            ylabel="True",
        )
    figure.colorbar(image, ax=axes, label="Share of the true class", shrink=0.7)
    return figure
