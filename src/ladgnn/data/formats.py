"""Select the reader for a dataset's files, and apply the steps that all formats share."""

import importlib.util
import tempfile
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from ladgnn.data.archive import list_unused_parts, part_checksums
from ladgnn.data.containers import (
    TABLE_SUFFIXES,
    compute_checksum,
    is_container,
    list_files,
    split_file_name,
)
from ladgnn.data.graphs import compute_dataset_checksum, load_dataset, stored_checksum
from ladgnn.data.known import BENCHMARK_CHECKSUMS
from ladgnn.data.reading import Reading, Request, load_notes
from ladgnn.errors import LadgnnError
from ladgnn.files import file_checksum

# By name, so that each format's libraries load, and its code counts, only where it is used.
READERS = {
    "tu": "ladgnn.data.tu:read",
    "smiles": "ladgnn.data.smiles:read",
    "tables": "ladgnn.data.node_tables:read",
    "packed": "ladgnn.data.formats:read_packed",
}
# The formats that each option applies to, and their description.
OPTION_FORMATS = {
    "scaffold_split": (["smiles"], "molecules"),
    "smiles_column": (["smiles"], "molecules"),
    "edges": (["tables"], "a table of nodes"),
    "labels": (["tables"], "tables of nodes and edges"),
    **dict.fromkeys(
        ["label_column", "id_column", "split_column"], (["smiles", "tables"], "tables")
    ),
}


def identify(request: Request) -> tuple[str, Request]:
    """Return the format, and `request` with the path of each table filled in."""
    paths = {key: getattr(request, key) for key in ("path", "edges", "labels")}
    expanded = {key: str(Path(path).expanduser()) for key, path in paths.items() if path}
    for file in expanded.values():
        if not Path(file).exists():
            raise LadgnnError(f"{file}: No such file or directory.")
    request = replace(request, **expanded)  # type: ignore[arg-type]
    path = Path(request.path)
    if not is_container(path):
        return "tables" if request.edges else "smiles", request
    if (path / "node_ptr.npy").exists():
        return "packed", request
    tables = [file for file in list_files(path) if split_file_name(file)[1] in TABLE_SUFFIXES]
    nodes, edges = _find_table(tables, "nodes"), request.edges or _find_table(tables, "edges")
    if nodes and edges:
        labels = request.labels or _find_table(tables, "labels", "graphs")
        return "tables", replace(request, path=nodes, edges=edges, labels=labels)
    tables = [file for file in tables if split_file_name(file)[1] != ".txt"]
    if not tables or any(file.lower().endswith("_a.txt") for file in list_files(path)):
        return "tu", request
    if len(tables) > 1 or nodes or edges:
        raise LadgnnError(
            f"{path}: holds {', '.join(Path(file).name for file in tables[:5])}. Expected one "
            "table of molecules, or tables named nodes and edges. Name the file to read."
        )
    return "smiles", replace(request, path=tables[0])


def _find_table(files: list[str], *endings: str) -> str | None:
    matches = [file for file in files if split_file_name(file)[0].lower().endswith(endings)]
    if len(matches) > 1:
        raise LadgnnError(f"both {matches[0]} and {matches[1]} could be the {endings[0]}.")
    return matches[0] if matches else None


def checksums(request: Request) -> object:
    kind, request = identify(request)
    path = Path(request.path)
    if kind == "tu":
        return part_checksums(path)
    if kind == "packed":
        return [stored_checksum(path), file_checksum(path / "about.json")]
    return [compute_checksum(file) for file in (str(path), request.edges, request.labels) if file]


def list_unused_files(request: Request) -> list[str]:
    """Name the data files in a directory or zip archive that the reader does not open."""
    kind, resolved = identify(request)
    path = Path(request.path).expanduser()
    if kind == "tu":
        return list_unused_parts(path)
    if kind == "packed" or not is_container(path):
        return []
    return [
        Path(file).name
        for file in list_files(path)
        if split_file_name(file)[1] in TABLE_SUFFIXES
        and file not in (resolved.path, resolved.edges, resolved.labels)
    ]


def check_options(request: Request, kind: str, name: str) -> None:
    """Raise if `request` sets an option that does not apply to the format `kind`."""
    for option, (kinds, description) in OPTION_FORMATS.items():
        if getattr(request, option) and kind not in kinds:
            flag = option.replace("_", "-")
            raise LadgnnError(f"{name}: --{flag} applies only to {description}.")


def read(request: Request, require_labels: bool = True) -> Reading:
    """Read a dataset. Unless it is read for a model, also find its duplicates and fold groups."""
    kind, resolved = identify(request)
    check_options(request, kind, request.path)
    if kind == "smiles" and importlib.util.find_spec("rdkit") is None:
        raise LadgnnError(f"{request.path}: molecules need RDKit: pip install rdkit")
    dataset, notes = resolve_name(READERS[kind])(resolved)
    if request.for_model:
        return dataset, notes
    unused_files = [f"file {name}" for name in list_unused_files(request)]
    reading = dataset, replace(notes, ignored=unused_files + notes.ignored)
    if notes.label_column or dataset.classes:
        reading = _drop_small_classes(reading, request)
    elif require_labels:
        raise LadgnnError(
            f"{resolved.labels or resolved.path}: no column holds labels. Name their column with "
            "--label-column."
        )
    return group_graphs(reading, request.group_duplicates)


def read_packed(request: Request) -> Reading:
    return load_dataset(Path(request.path)), load_notes(Path(request.path))


def is_name(data: str) -> bool:
    """Whether a command line's DATA names a TU dataset, and not a path."""
    return not Path(data).expanduser().exists() and Path(data).stem == data


def read_named(request: Request, require_labels: bool = True) -> Reading:
    """As `read`, but downloads a TU dataset that is given by name."""
    if not is_name(request.path):
        return read(request, require_labels)
    from ladgnn.data.download import download_dataset  # slow to import

    with tempfile.TemporaryDirectory() as directory:
        download_dataset(request.path, archive := Path(directory, f"{request.path}.zip"))
        return read(replace(request, path=str(archive)))


def group_graphs(reading: Reading, group_duplicates: bool | None) -> Reading:
    """Fill in `duplicate_of`, and add the duplicates to the groups that share a fold.

    If `group_duplicates` is None, it is true for all but the papers' benchmark datasets.
    """
    from ladgnn.data.duplicates import find_duplicates, merge_groups  # imports pandas

    dataset, notes = reading
    duplicate_of = find_duplicates(dataset.graphs)
    if group_duplicates is None:
        group_duplicates = compute_dataset_checksum(dataset) not in BENCHMARK_CHECKSUMS
    groups = notes.groups
    if group_duplicates and (duplicate_of != np.arange(len(duplicate_of))).any():
        groupings = [duplicate_of, np.array(groups)] if groups else [duplicate_of]
        groups = merge_groups(groupings).tolist()
    return dataset, replace(notes, duplicate_of=duplicate_of.tolist(), groups=groups)


def _drop_small_classes(reading: Reading, request: Request) -> Reading:
    dataset, notes = reading
    labels = np.where(dataset.graphs.sizes > 0, dataset.labels, -1)
    counts = np.bincount(labels[labels >= 0], minlength=len(dataset.classes))
    kept = counts >= request.min_class_size
    classes = [name for name, keep in zip(dataset.classes, kept, strict=True) if keep]
    if len(classes) < 2:
        found = f"every usable graph has the label {classes[0]}" if classes else "no class is left"
        raise LadgnnError(
            f"{request.path}: {found} in {notes.label_column or 'y'}; classification needs at "
            "least two classes."
        )
    new_labels = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)[labels]
    dropped = [
        (g, f"graph {notes.ids[g]}", f"its class has fewer than {request.min_class_size} graphs")
        for g in np.flatnonzero((labels >= 0) & (new_labels < 0)).tolist()
    ]
    notes = replace(notes, skipped=sorted([*notes.skipped, *dropped], key=lambda row: row[0]))
    return replace(dataset, labels=new_labels, classes=classes), notes
