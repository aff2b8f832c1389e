"""What the results were computed from."""

import pandas as pd

from ladgnn.tables.text import Section, section

SHOWN_DIGITS = 12


def lay_out(numbers: pd.DataFrame) -> list[Section]:
    inputs = [
        {
            "Dataset": row.dataset,
            "Data SHA-256": row.data_checksum[:SHOWN_DIGITS],
            "Split SHA-256": row.split_checksum[:SHOWN_DIGITS],
            "Code": row.code,
            "Trainings": row.trainings,
            "Hours": f"{row.seconds / 3600:.2f}",
            "Finished": row.finished,
        }
        for row in numbers.itertuples()
    ]
    machines = [
        {"What": name.capitalize(), "Used": value}
        for name in ("device", "platform", "versions")
        for value in numbers[name].str.split("; ").explode().unique()
    ]
    return section("Data, code and cost", inputs) + section("Machines", machines)
