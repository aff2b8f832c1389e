"""Find and read the label column and the split column of a table."""

import re
from collections.abc import Collection

import numpy as np

from ladgnn.data.identifiers import is_identifier
from ladgnn.data.labels import encode_labels, name_classes, normalize_labels
from ladgnn.data.table import Table
from ladgnn.errors import LadgnnError

EXPLICIT_LABEL_NAMES = ("label", "graph_label")
LABEL_NAMES = (*EXPLICIT_LABEL_NAMES, "class", "y", "target")
OUTCOME_PATTERN = re.compile(
    r"activ|toxic|outcome|result|response|label|class|affinity|potency|[iel][cd]50|\bp?k[id]\b",
    re.IGNORECASE,
)
MAX_CLASSES = 200
MAX_CANDIDATE_CLASSES = 20  # an unnamed column with more values is not taken for the labels
PARTS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
PARTS |= dict.fromkeys(["validation", "valid", "val", "dev"], "validation")


def find_label_column(table: Table, name: str | None, excluded: Collection[str | None]) -> str:
    """Return the column `name`, or else the only plausible label column, or "" if there is none."""
    if name:
        return table.get_column_name([name], "the labels")
    columns = [
        column
        for column in table.get_unused_columns(excluded)
        if len(cells := table.get_present_cells(column)) and not cells.str.lower().isin(PARTS).all()
    ]
    named = [column for column in table.find_columns(LABEL_NAMES) if column in columns]
    outcomes = [column for column in columns if OUTCOME_PATTERN.search(column)]
    categorical = [column for column in columns if _is_categorical(table, column)]
    if named and set(named) <= set(table.find_columns(EXPLICIT_LABEL_NAMES)) & set(categorical):
        candidates = {*named, *(set(outcomes) & set(categorical))}
    elif named or set(outcomes) & set(categorical):
        candidates = {*named, *outcomes, *categorical}
    else:  # the outcome may be a measurement, and the categorical column a batch or a source
        columns = [column for column in columns if not is_identifier(table, column)]
        numeric = [column for column in columns if table.parse_numbers(column).notna().mean() > 0.5]
        candidates = {*outcomes, *categorical, *numeric} if categorical else set(columns)
    if len(candidates) > 1:
        listed = " or ".join(column for column in table.rows if column in candidates)
        raise LadgnnError(
            f"{table.path}: the labels could be in {listed}. Name their column with --label-column."
        )
    return candidates.pop() if candidates else ""


def _is_categorical(table: Table, column: str) -> bool:
    value_count = normalize_labels(table.get_present_cells(column).drop_duplicates()).nunique()
    return 1 < value_count <= min(MAX_CANDIDATE_CLASSES, max(2, len(table.rows) / 2))


def read_labels(table: Table, column: str) -> tuple[np.ndarray, list[str]]:
    """Return each row's class index, or -1 if its label is missing, and the class names."""
    if not column:
        return np.full(len(table.rows), -1), []
    cells, numbers = table.rows[column], table.parse_numbers(column)
    labels = encode_labels(
        cells, numbers, lambda line, cause: table.make_error(line, column, cause)
    )
    class_count, is_fraction = labels.max() + 1, numbers % 1 > 0
    if class_count > MAX_CLASSES or (is_fraction.any() and class_count > 2):
        line = is_fraction.idxmax() if is_fraction.any() else cells.index[labels >= 0][0]
        raise table.make_error(
            line,
            column,
            f"{cells[line]} is one of {class_count} different values, which look continuous. "
            f"Labels are words or whole numbers, in at most {MAX_CLASSES} classes",
        )
    return labels, name_classes(cells.str.normalize("NFC"), labels)


def read_parts(table: Table, column: str | None) -> list[str]:
    """Return each row's part (train, validation or test), or its fold if the column is numeric."""
    if column is None:
        return []
    cells, numbers = table.get_required_cells(column), table.parse_numbers(column)
    if numbers.notna().all():
        return [f"{number:g}" for number in numbers]
    parts = cells.str.lower().map(PARTS)
    if parts.isna().any():
        line = parts.isna().idxmax()
        cause = f"expected train, validation or test, found {cells[line]!r}"
        raise table.make_error(line, column, cause)
    return list(parts)
