"""Recognize row counters and identifiers, which reveal the label in a file sorted by class."""

import re

import numpy as np

from ladgnn.data.table import Table

INDEX_NAME_PATTERN = re.compile(
    r"unnamed: ?\d+(\.\d+)?|level_\d+|\.\.\.\d+|#|index|idx|row([ _.-]?(id|index|no|num|number))?",
    re.IGNORECASE,
)
ID_NAME_PATTERN = re.compile(
    r"(?i:(.*[\W_])?(id|idx|index|uid|uuid|no|num|number|serial|key))|.*[a-z]I[Dd]"
)
MIN_ROW_COUNT = 10  # in fewer rows, values are distinct or sorted by chance


def is_identifier(table: Table, column: str, graph_indices: np.ndarray | None = None) -> bool:
    """Return whether `column` counts or names the rows.

    Args:
        graph_indices: Each row's graph. A counter may restart in each graph.
    """
    if INDEX_NAME_PATTERN.fullmatch(column):
        return True
    cells, numbers = table.rows[column], table.parse_numbers(column)
    if len(cells) < MIN_ROW_COUNT:
        return cells.is_unique and bool(ID_NAME_PATTERN.fullmatch(column))
    if numbers.isna().mean() > 0.5:
        return cells.is_unique
    if not (numbers % 1 == 0).all():
        return False
    steps = (numbers if graph_indices is None else numbers.groupby(graph_indices)).diff().dropna()
    if len(steps) and (steps == 1).all():
        return True
    is_sorted = numbers.is_monotonic_increasing or numbers.is_monotonic_decreasing
    is_dense = np.ptp(numbers) < 2 * len(numbers)  # a shuffled index, perhaps with rows removed
    return numbers.is_unique and bool(is_sorted or is_dense or ID_NAME_PATTERN.fullmatch(column))
