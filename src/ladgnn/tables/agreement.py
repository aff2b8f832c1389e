"""A run beside a snapshot."""

from typing import Any

import pandas as pd

from ladgnn.catalog import title
from ladgnn.tables.text import Section, interval, percent, place, section

HEADINGS = {
    "tables/scores": "Main protocol",
    "tables/sensitivity_scores": "Sensitivity",
    "tables/errica_scores": "Errica's folds",
    "tables/mtrl_scores": "MTRL's experiment",
    "audit/scores": "Audit (invalid protocols)",
}
RULE = (
    "A cell agrees if the 95% interval of its difference holds zero, and differs if p < 0.05 after "
    "Holm's correction. Between the two it is borderline, as up to one cell in twenty is by chance."
)


def lay_out(numbers: pd.DataFrame) -> list[Section]:
    sections = []
    for sheet, part in numbers.groupby("sheet", sort=False):
        sections += section(HEADINGS[sheet], map(_row, part.itertuples()))
    counts = ", ".join(f"{word}: {n}" for word, n in numbers["outcome"].value_counts().items())
    return [*sections, Section("", note=f"Cells compared: {len(numbers)} ({counts}). {RULE}")]


def _row(row: Any) -> dict[str, str]:
    remark = "" if row.same_settings else "other settings"
    return place(row) | {
        "Method": title(row.method),
        "Arm": row.arm,
        "Yours": percent(row.accuracy),
        "Snapshot": percent(row.stored_accuracy),
        "Difference [95% interval]": interval(row),
        "Outcome": row.outcome,
        "Remark": remark if row.paired else "other graphs or folds, so unpaired",
    }
