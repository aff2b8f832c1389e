"""MTRL's Figs. 4 and 5: training curves by alpha."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ladgnn.catalog import title
from ladgnn.figures.style import RED, grid


def draw(numbers: pd.DataFrame) -> Figure:
    places = numbers.groupby(["backbone", "dataset"], sort=False)
    figure, axes = grid(2, len(places), width=2.6, sharex="col")
    alphas = np.unique(numbers["alpha"][numbers["alpha"] > 0])
    shades = colormaps["viridis"](np.linspace(0, 0.85, len(alphas)))
    colours = {0: RED} | dict(zip(alphas, shades, strict=True))
    for (above, below), ((backbone, dataset), part) in zip(axes.T, places, strict=True):
        for alpha, curve in part.groupby("alpha"):
            look = {"color": colours[alpha], "linewidth": 0.8 if alpha else 1.2}
            look |= {"linestyle": "-" if alpha else "--", "zorder": 2 if alpha else 3}
            above.plot(curve["epoch"], curve["graph_loss"], label=f"α = {alpha:g}", **look)
            below.plot(curve["epoch"], 100 * curve["validation_accuracy"], **look)
        above.set(title=f"{dataset}, {title(backbone)}", ylabel="Training graph loss", yscale="log")
        _label_plainly(above)
        below.set(xlabel="Epoch", ylabel="Validation accuracy (%)")
    handles = axes[0, 0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside upper center", ncols=len(colours))
    return figure


def _label_plainly(axes: Axes) -> None:
    """Plain numbers on the logarithmic axis, and fewer per decade where it spans many."""
    low, high = axes.get_ylim()
    digits = "1235" if high < 100 * low else "13"
    for set_formatter in (axes.yaxis.set_major_formatter, axes.yaxis.set_minor_formatter):
        set_formatter(lambda value, _: f"{value:g}" if f"{value:e}"[0] in digits else "")
