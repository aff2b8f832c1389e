"""Encode graph labels as classes. Tables and the Python interface share these rules."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ladgnn.data.table import MISSING_VALUES, map_distinct
from ladgnn.errors import LadgnnError

DASHES = ("-", "--", "\u2013", "\u2014", "\u2212")
MISSING_LABELS = (*MISSING_VALUES, *DASHES, "?", ".")
# These mean "missing" among numbers. Among words they could also be a class.
AMBIGUOUS_LABELS = (
    *("none", "nil", "missing", "unknown", "undefined", "unlabeled", "unlabelled"),
    *("nd", "n.d.", "n/d", "n.a.", "tbd", "not tested", "not determined", "not available"),
)
SPREADSHEET_ERROR = r"#\S+[!?]"
BOOLEANS = {"false": 0.0, "true": 1.0}
MIN_WORD_FRACTION = 0.05  # below it, a label such as "3+" among numbers counts as a typing error


def normalize_labels(cells: pd.Series) -> pd.Series:
    """Remove differences of Unicode form, letter case, spacing and invisible characters."""
    visible = cells.str.normalize("NFKC").str.replace("[\u200b-\u200d\ufeff]", "", regex=True)
    return visible.str.casefold().str.replace(r"\s+", " ", regex=True).str.strip()


def encode_labels(
    cells: pd.Series, numbers: pd.Series, make_error: Callable[[int, str], LadgnnError]
) -> np.ndarray:
    """Return each cell's class index, or -1 if its label is missing.

    Args:
        cells: The labels as text.
        numbers: The same labels as floats, with NaN for words.
        make_error: Builds the exception from a cell's index in `cells` and the cause.
    """
    keys = map_distinct(cells, normalize_labels)
    numbers = numbers.where(np.isfinite(numbers)).fillna(keys.map(BOOLEANS))
    is_present = ~keys.isin(MISSING_LABELS)
    if (keys == "+").any():  # the classes are + and -
        keys = keys.mask(keys.isin(set(DASHES) - {"--"}), "-")
        is_present |= keys.isin(DASHES)
    is_ambiguous = keys.isin(AMBIGUOUS_LABELS)
    is_word = is_present & numbers.isna() & ~is_ambiguous
    if not is_word.any() and numbers.nunique() > 1:
        is_present &= ~is_ambiguous
    else:
        is_spreadsheet_error = keys.str.fullmatch(SPREADSHEET_ERROR) & numbers.isna().all()
        is_suspect = is_present & (is_ambiguous | is_spreadsheet_error)
        if is_suspect.any():
            index = is_suspect.idxmax()
            raise make_error(
                index,
                f"{cells[index]!r} could be a class or a missing label. Clear such labels if they "
                "are missing, or rename the class",
            )
        _check_words_among_numbers(cells[is_word], numbers.count(), make_error)
    values = numbers
    if is_word.any():
        values = keys.str.rstrip(".").where(numbers.isna(), numbers.map("{:g}".format))
    labels = np.full(len(cells), -1)
    labels[is_present] = pd.factorize(values[is_present], sort=True)[0]
    return labels


def _check_words_among_numbers(
    words: pd.Series, number_count: int, make_error: Callable[[int, str], LadgnnError]
) -> None:
    if len(words) >= MIN_WORD_FRACTION * (len(words) + number_count):
        words = words[~words.str.contains(r"\d") | words.str.fullmatch(SPREADSHEET_ERROR)]
    if number_count and len(words):
        raise make_error(
            words.index[0],
            f"found {words.iloc[0]!r} among labels that are numbers. Use numbers or words "
            "throughout, and clear the labels that are missing",
        )


def name_classes(values: pd.Series, labels: np.ndarray) -> list:
    """Return the most frequent spelling of each class."""
    is_present = labels >= 0
    spellings = values[is_present].groupby(labels[is_present])
    return [
        group.value_counts().sort_index(key=lambda i: i.map(str)).idxmax() for _, group in spellings
    ]
