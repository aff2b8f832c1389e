"""What a reader is asked for, and what it returns."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ladgnn.data.graphs import Dataset, save_dataset


@dataclass(frozen=True)
class Columns:
    """What describes a node. A model keeps this, and refuses inputs that differ."""

    kind: str  # tu, smiles, tables or pyg
    labels: list[str]
    attributes: list[str]


@dataclass(frozen=True)
class Request:
    """A dataset's files and how to read them. Its entry under `sources` has the same keys."""

    path: str
    edges: str | None = None
    labels: str | None = None
    label_column: str | None = None
    smiles_column: str | None = None
    id_column: str | None = None
    split_column: str | None = None
    scaffold_split: bool = False
    min_class_size: int = 1
    group_duplicates: bool | None = None  # None is true, except for the benchmark datasets
    for_model: Columns | None = None  # set when predicting, which needs no labels


@dataclass(frozen=True)
class Notes:
    """Metadata that training does not use.

    `ids`, `duplicate_of`, `groups` and `parts` have one entry per input graph, or are empty.
    """

    columns: Columns
    ids: list[str]
    skipped: list[tuple[int, str, str]] = field(default_factory=list)  # position, place, reason
    duplicate_of: list[int] = field(default_factory=list)  # index of the first copy
    groups: list[int] = field(default_factory=list)  # graphs of one group share a fold
    parts: list[str] = field(default_factory=list)  # the split column
    ignored_columns: list[str] = field(default_factory=list)  # of the molecule or node table
    label_column: str = ""
    ignored: list[str] = field(default_factory=list)  # descriptions of all other unused input
    encodings: list[str] = field(default_factory=list)  # per table
    class_values: dict[str, Any] = field(default_factory=dict)  # Python labels by class name


Reading = tuple[Dataset, Notes]
NO_NODES, NO_LABEL = "has no nodes", "has no label"


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number + 1}" for number in range(count)]


def empty_graphs(sizes: np.ndarray, ids: list[str]) -> list[tuple[int, str, str]]:
    return [(g, f"graph {ids[g]}", NO_NODES) for g in np.flatnonzero(sizes == 0).tolist()]


def save_reading(reading: Reading, store: Path) -> None:
    dataset, notes = reading
    save_dataset(dataset, store, json.dumps(vars(notes) | {"columns": asdict(notes.columns)}))


def load_notes(store: Path) -> Notes:
    stored = json.loads((store / "notes.json").read_bytes())
    return Notes(**stored | {"columns": Columns(**stored["columns"])})
