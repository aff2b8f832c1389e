"""Table 1 and the head-to-head."""

from typing import Any

import pandas as pd

from ladgnn.catalog import get_backbone_title, title
from ladgnn.tables.text import Section, interval, level, percent, place, refusals, section, signed


def lay_out(numbers: pd.DataFrame) -> list[Section]:
    return accuracy_grid(numbers) + paired_gains(numbers) + refusals(numbers)


def accuracy_grid(numbers: pd.DataFrame) -> list[Section]:
    """The paper's layout: a row per backbone and method, and a column per dataset."""

    def entry(row: Any) -> str:
        printed = percent(getattr(row, "printed", float("nan")))
        return f"{level(row)} ({printed})" if printed else level(row)

    rows = [
        {"Backbone": get_backbone_title(backbone, method), "Method": title(method)}
        | {row.dataset: entry(row) for row in part.itertuples()}
        for (backbone, method), part in numbers.groupby(["backbone", "method"], sort=False)
    ]
    has_printed = "printed" in numbers and numbers["printed"].notna().any()
    return section("Accuracy: ours (printed)" if has_printed else "Accuracy", rows)


def paired_gains(numbers: pd.DataFrame) -> list[Section]:
    rows = [
        place(row)
        | {
            "Method": title(row.method),
            "Over": title(row.baseline),
            "Gain [95% interval]": interval(row),
            "Printed gain": signed(getattr(row, "printed_gain", float("nan"))),
            "Outcome": row.outcome,
        }
        for row in numbers.dropna(subset="gain").itertuples()
    ]
    return section("Paired gains", rows)
