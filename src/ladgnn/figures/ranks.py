"""Table 2 as a diagram of mean ranks."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ladgnn.catalog import title
from ladgnn.figures.style import BLUE, grid


def draw(numbers: pd.DataFrame) -> Figure:
    figure, ((ax,),) = grid(1, 1, width=4.6, height=0.8 + 0.2 * len(numbers))
    rows, first = range(len(numbers)), numbers.iloc[0]
    reach = min(first["mean_rank"] + first["critical_difference"], len(numbers) + 0.5)
    label = f"Within the critical difference ({first['critical_difference']:.1f}) of the best"
    ax.axvspan(first["mean_rank"], reach, color="0.92", label=label)
    ax.hlines(rows, numbers["min_rank"], numbers["max_rank"], BLUE, linewidth=0.7, label="Range")
    ax.plot(numbers["mean_rank"], rows, "o", color=BLUE, markersize=5, label="Mean")
    ax.set_yticks(rows, numbers["method"].map(title))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlim=(0.5, len(numbers) + 0.5), ylim=(len(numbers) - 0.5, -0.5))
    datasets = "one dataset" if first["datasets"] == 1 else f"{first['datasets']} datasets"
    ax.set_xlabel(f"Rank in test accuracy on {datasets}; 1 is best")
    figure.legend(loc="outside upper center", ncols=3)
    return figure
