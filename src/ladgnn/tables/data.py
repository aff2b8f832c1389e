"""What was found in a user's data."""

import pandas as pd

from ladgnn.tables.text import Section, percent, section

LISTED = 1000


def lay_out(numbers: pd.DataFrame) -> list[Section]:
    sections = []
    for dataset, part in numbers.groupby("dataset", sort=False):
        facts, skipped = (part[part["kind"] == kind] for kind in ("statistic", "skipped"))
        named = facts.assign(item=facts["item"].str.replace("_", " "))
        sections += section(
            dataset, ({"Statistic": r.item, "Value": r.finding} for r in named.itertuples())
        )
        rows = ({"Place": r.item, "Reason": r.finding} for r in skipped[:LISTED].itertuples())
        more = f"data.csv lists all {len(skipped)}." if len(skipped) > LISTED else ""
        sections += section(f"Left out of {dataset}", rows, more)
    return sections


def format_copies(numbers: pd.DataFrame) -> list[Section]:
    rows = (
        {
            "Dataset": row.dataset,
            "Graphs": row.graphs,
            "Duplicates": row.duplicates,
            "With conflicting labels": row.conflicting_labels,
            "Test graphs with a copy in training (%)": percent(row.copy_fraction),
        }
        for row in numbers.itertuples()
    )
    return section("Copies of test graphs", rows)
