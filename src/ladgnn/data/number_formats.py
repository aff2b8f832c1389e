"""Parse numbers as spreadsheets format them: with decimal commas and thousands separators."""

import re

import pandas as pd

GROUP_MARKS = " '\u2019\u00a0\u202f"
# Valid under both conventions, with values that differ by a factor of 1000.
AMBIGUOUS_PATTERN = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"


def parse_numbers(cells: pd.Series, separator: str) -> pd.Series:
    """Parse `cells` with the decimal mark that fits most of them. Other cells become NaN.

    If both marks fit equally well, a table with the `separator` ";" has decimal commas.
    """
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    if numbers.notna().all():
        return numbers
    text = cells.str.replace("\u2212", "-")
    point, comma = _parse_with_mark(text, ".", ","), _parse_with_mark(text, ",", ".")
    prefers_comma = separator == ";" and text.str.contains(",").any()
    return comma if comma.count() + prefers_comma > point.count() else point


def find_ambiguous_numbers(cells: pd.Series, separator: str) -> pd.Series:
    """Return the cells such as `1,904`, unless another cell or `separator` settles the mark."""
    marked = cells[cells.str.contains(",", regex=False)]
    if separator == ";" or not marked.str.fullmatch(AMBIGUOUS_PATTERN).all():
        return cells.iloc[:0]
    dotted = cells[cells.str.contains(".", regex=False)]
    return marked if dotted.str.fullmatch(AMBIGUOUS_PATTERN).all() else cells.iloc[:0]


def _parse_with_mark(text: pd.Series, decimal_mark: str, group_mark: str) -> pd.Series:
    group = f"[{group_mark}{GROUP_MARKS}]"
    pattern = rf"[-+]?[1-9]\d{{0,2}}(?:{group}\d{{3}})+(?:{re.escape(decimal_mark)}\d*)?"
    text = text.mask(text.str.fullmatch(pattern), text.str.replace(group, "", regex=True))
    text = text.mask(text.str.contains(group_mark, regex=False), "")
    return pd.to_numeric(text.str.replace(decimal_mark, "."), errors="coerce").astype(float)
