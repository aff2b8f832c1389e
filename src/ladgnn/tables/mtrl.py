"""The MTRL paper's tables, and its claims."""

import pandas as pd

from ladgnn.tables.text import Section, interval, level, percent, place, section


def datasets(numbers: pd.DataFrame) -> list[Section]:
    shown = numbers.drop(columns="notice", errors="ignore")
    named = shown.rename(columns=lambda name: name.replace("_", " ").capitalize())
    return section("Datasets", named.to_dict("records"))


def accuracies(numbers: pd.DataFrame) -> list[Section]:
    graph_rows, node_rows = [], []
    for _, part in numbers.groupby(["dataset", "backbone", "arm"], sort=False):
        single, multi = part.set_index("method").loc[["mtrl-control", "mtrl"]].itertuples()
        where = place(multi) | {"Inputs": multi.arm}
        graph_scores = {
            "Single-task": level(single),
            "Multi-task": level(multi),
            "Gain [95% interval]": interval(multi),
            "Outcome": multi.outcome,
        }
        node_scores = {
            "Majority class": percent(multi.node_majority_rate),
            "Single-task": percent(single.node_accuracy),
            "Single-task, probed": percent(single.probe_accuracy),
            "Multi-task": percent(multi.node_accuracy),
            "Multi-task, on training graphs": percent(multi.train_node_accuracy),
        }
        graph_rows.append(where | graph_scores)
        if pd.notna(multi.node_accuracy):
            node_rows.append(where | node_scores)
    return section("Graph accuracy", graph_rows) + section("Node accuracy", node_rows)


def claims(numbers: pd.DataFrame) -> list[Section]:
    sections = []
    for (claim, unit), part in numbers.groupby(["claim", "unit"], sort=False):
        scale, digits = (100, 1) if unit == "points" else (1, 3)
        rows = [
            place(row)
            | {f"Difference in {unit}": interval(row, scale, digits), "Verdict": row.verdict}
            for row in part.itertuples()
        ]
        sections += section(claim, rows)
    return sections
