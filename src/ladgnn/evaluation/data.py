"""What was found in a user's data."""

from pathlib import Path

import pandas as pd

from ladgnn.cells import Cell
from ladgnn.data.graphs import load_dataset
from ladgnn.data.reading import load_notes
from ladgnn.data.splits import read_splits
from ladgnn.data.summary import compute_copy_fraction, list_entries, summarise, summarize_splits


def findings(cells: list[Cell]) -> pd.DataFrame:
    """The summary of `ladgnn inspect`, then each graph that was left out."""
    rows = []
    for name, cell in {cell.dataset: cell for cell in cells if cell.graphs}.items():
        notes, splits = load_notes(Path(cell.graphs)), read_splits(Path(cell.splits))
        summary = summarise(load_dataset(Path(cell.graphs)), notes)
        summary |= summarize_splits(notes, splits, cell.split_origin)
        rows += [(name, "statistic", key, text) for key, text in list_entries(summary)]
        rows += [
            (name, "skipped", row["place"], row["reason"]) for row in summary["skipped_graphs"]
        ]
    return pd.DataFrame(rows, columns=["dataset", "kind", "item", "finding"])


def count_copies(cells: list[Cell]) -> pd.DataFrame:
    """Per dataset, the duplicates and the fraction of test graphs with a copy in training."""
    rows = []
    for cell in cells:
        notes = load_notes(Path(cell.graphs))
        summary = summarise(load_dataset(Path(cell.graphs)), notes)
        counts = {key: summary[key] for key in ("graphs", "duplicates", "conflicting_labels")}
        fraction = compute_copy_fraction(notes, read_splits(Path(cell.splits)))
        rows.append({"dataset": cell.dataset} | counts | {"copy_fraction": fraction})
    return pd.DataFrame(rows)
