"""Describe a dataset and its split, for `ladgnn inspect`, `ladgnn compare` and the report."""

from typing import Any

import numpy as np

from ladgnn.data.graphs import Dataset
from ladgnn.data.reading import Notes
from ladgnn.data.splits import Split

MAX_LISTED_GRAPHS = 20


def summarise(dataset: Dataset, notes: Notes) -> dict[str, Any]:
    graphs = dataset.graphs
    usable = dataset.labels >= 0 if dataset.classes else graphs.sizes > 0
    degrees = graphs.degrees[usable.repeat(graphs.sizes)]
    count, nodes, edges = int(usable.sum()), len(degrees), int(degrees.sum()) // 2
    class_sizes = np.bincount(dataset.labels[dataset.labels >= 0]).tolist()
    summary = {
        "graphs": count,
        "skipped": len(graphs) - count,
        "classes": len(dataset.classes),
        "nodes": nodes,
        "edges": edges,
        "self_loops": dataset.self_loops,
        "mean_nodes": round(nodes / max(count, 1), 2),
        "mean_edges": round(edges / max(count, 1), 2),
        "max_nodes": int(graphs.sizes[usable].max(initial=0)),
        "max_degree": int(degrees.max(initial=0)),
        "isolated_nodes": int((degrees == 0).sum()),
        "node_labels": len(graphs.type_labels) if graphs.has_node_labels else 0,
        "attributes": graphs.attributes.shape[1],
        **_count_duplicates(dataset, notes, usable),
        "label_column": notes.label_column or None,
        "class_sizes": dict(zip(dataset.classes, class_sizes, strict=True)),
    }
    if notes.columns.kind == "tables":
        summary["node_label_columns"] = notes.columns.labels
        summary["attribute_columns"] = notes.columns.attributes
    if notes.columns.kind in ("tables", "smiles"):
        summary["ignored_columns"] = notes.ignored_columns
    if "cp1252" in notes.encodings:  # any other 8-bit encoding also decodes as this one
        summary["encoding"] = "Windows-1252; if names look wrong, save the file as UTF-8"
    summary["ignored"] = notes.ignored
    summary["skipped_graphs"] = [
        {"graph": index, "place": location, "reason": reason}
        for index, location, reason in notes.skipped
    ]
    return summary


def _count_duplicates(dataset: Dataset, notes: Notes, usable: np.ndarray) -> dict[str, int]:
    """Count the graphs that repeat an earlier one, and the graphs that have several labels."""
    if not notes.duplicate_of:
        return {}
    rows = np.column_stack([notes.duplicate_of, dataset.labels])[usable]
    label_counts = np.unique(np.unique(rows, axis=0)[:, 0], return_counts=True)[1]
    return {
        "duplicates": len(rows) - len(label_counts),
        "conflicting_labels": int((label_counts > 1).sum()),
    }


def compute_copy_fraction(notes: Notes, splits: list[Split]) -> float:
    """Return the fraction of test graphs, over all folds, with a copy in their training part."""
    duplicate_of = np.array(notes.duplicate_of)
    has_copy = [np.isin(duplicate_of[split.test], duplicate_of[split.train]) for split in splits]
    return float(np.concatenate(has_copy).mean())


def summarize_splits(notes: Notes, splits: list[Split], origin: str) -> dict[str, Any]:
    """`origin` is from `describe_split_origin`."""
    grouped = "copies and salt forms" if notes.columns.kind == "smiles" else "copies"
    stratified = "stratified by class" + (f", with {grouped} in one fold" if notes.groups else "")
    part_sizes = {
        part: sorted({len(getattr(split, part)) for split in splits})
        for part in ("train", "validation", "test")
    }
    return {
        "split": origin or stratified,
        "folds": len(splits),
        "part_sizes": {
            part: sizes[0] if len(sizes) == 1 else f"{sizes[0]} to {sizes[-1]}"
            for part, sizes in part_sizes.items()
        },
        "test_graphs_with_a_copy_in_training": f"{compute_copy_fraction(notes, splits):.1%}",
    }


def format_value(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}: {count}" for name, count in value.items()) or "none"
    if isinstance(value, list):
        return ", ".join(value) or "none"
    return "none" if value is None else str(value)


def list_entries(summary: dict[str, Any]) -> list[tuple[str, str]]:
    """Return (key, text) pairs, with one pair per ignored item and without the skipped graphs."""
    entries = []
    for key, value in summary.items():
        if key == "ignored":
            entries += [(key, item) for item in value]
        elif key != "skipped_graphs":
            entries.append((key, format_value(value)))
    return entries


def format_summary(summary: dict[str, Any]) -> str:
    lines = [f"{key.replace('_', ' '):19} {text}" for key, text in list_entries(summary)]
    skipped = summary.get("skipped_graphs", [])
    lines += [f"Skipped {row['place']}: {row['reason']}" for row in skipped[:MAX_LISTED_GRAPHS]]
    if len(skipped) > MAX_LISTED_GRAPHS:
        remaining = len(skipped) - MAX_LISTED_GRAPHS
        lines.append(f"... and {remaining} more, which `ladgnn inspect --json` lists")
    return "\n".join(lines)
