"""CSV files in which text stays text, even in a spreadsheet."""

from pathlib import Path

import pandas as pd

from ladgnn.files import write_text

# What a spreadsheet would run as a formula, less plain numbers such as the class name -1.
_FORMULA = r"'*(?![-+]?\d+\.?\d*$)[-+=@\t\r]"


def as_csv(frame: pd.DataFrame) -> str:
    """A leading apostrophe marks a would-be formula as text."""
    guarded = frame.replace(f"^(?={_FORMULA})", "'", regex=True)
    return guarded.to_csv(index=False, lineterminator="\n", float_format="%.6g")


def write_sheet(frame: pd.DataFrame, path: Path) -> None:
    write_text(path, as_csv(frame))


def read_sheet(path: Path) -> pd.DataFrame:
    """The inverse of `write_sheet`. Names stay text, even those that look like numbers or NA."""
    names = [
        "dataset",
        "backbone",
        "method",
        "label",
        "predicted",
        "finding",
        "arm",
        "refusal",
        "outcome",
        "verdict",
        "notice",
        "recipe",
        "code",
        "data_checksum",
        "split_checksum",
    ]
    converters = dict.fromkeys(names, str)
    frame = pd.read_csv(path, converters=converters, keep_default_na=False, na_values=[""])
    for name in frame.columns.intersection(names):
        frame[name] = frame[name].astype(object).fillna("")
    return frame.replace(f"^'(?={_FORMULA})", "", regex=True)
