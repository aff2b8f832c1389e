"""How tables spell their numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ladgnn.catalog import title


@dataclass(frozen=True)
class Section:
    heading: str
    rows: pd.DataFrame | None = None  # of text
    note: str = ""


def section(heading: str, rows: Iterable[dict[str, Any]], note: str = "") -> list[Section]:
    """One section, or none if it has no rows. Columns that are blank throughout are left out."""
    frame = pd.DataFrame(rows, dtype=object).fillna("").astype(str)
    return [Section(heading, frame.loc[:, (frame != "").any()], note)] if len(frame) else []


def percent(share: float) -> str:
    return "" if pd.isna(share) else f"{100 * share:.1f}"


def signed(value: float, scale: float = 100, digits: int = 1) -> str:
    """A value that would round to zero gets up to two more digits, so that its sign shows."""
    if pd.isna(value):
        return ""
    shown = next((n for n in range(digits, digits + 3) if round(scale * value, n)), digits)
    return f"{scale * value:+z.{shown}f}"


def level(row: Any) -> str:
    """Mean ± deviation of the accuracy."""
    if pd.isna(row.accuracy):
        return "not run"
    text = " ± ".join(filter(None, [percent(row.accuracy), percent(row.deviation)]))
    return f"{text} †" if getattr(row, "from_snapshot", False) else text


def interval(row: Any, scale: float = 100, digits: int = 1) -> str:
    gain, low, high = (signed(value, scale, digits) for value in (row.gain, row.low, row.high))
    return f"{gain} [{low}, {high}]" if low else gain


def place(row: Any) -> dict[str, str]:
    return {"Dataset": row.dataset, "Backbone": title(row.backbone)}


def refusals(numbers: pd.DataFrame) -> list[Section]:
    """Cells that lack the same methods for the same reason share a row."""
    rows = numbers.loc[numbers["refusal"] != "", ["dataset", "backbone", "method", "refusal"]]
    if rows.empty:
        return []
    rows = rows.assign(backbone=rows["backbone"].map(title), method=rows["method"].map(title))
    for column in ("method", "backbone", "dataset"):
        others = list(rows.columns.drop(column))
        joined = rows.drop_duplicates().groupby(others, sort=False, as_index=False).agg(", ".join)
        rows = joined[rows.columns]
    rows = rows.set_axis(["Datasets", "Backbones", "Methods", "Reason"], axis=1)
    return section("Not run", rows.to_dict("records"))
