"""Read PyTorch Geometric's `Data` objects."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.utils.multiclass import type_of_target
from torch.utils.data import DataLoader, RandomSampler, SequentialSampler, SubsetRandomSampler

from ladgnn.data.graphs import Dataset, merge_edges, pack
from ladgnn.data.labels import encode_labels, name_classes
from ladgnn.data.reading import NO_LABEL, Columns, Notes, Reading, empty_graphs, numbered
from ladgnn.errors import LadgnnError

ONE_HOT = "one-hot"
EDGE_KEYS = ("edge_index", "adj_t", "adj")
USED_KEYS = {"x", "y", "num_nodes", *EDGE_KEYS}


def collect_graphs(data: Any) -> list[Any]:
    """Flatten one graph, a `Batch`, a `DataLoader` or any iterable of those into a list of graphs.

    A loader gives its graphs in the dataset's order, whatever `shuffle` and `drop_last` are.
    """
    if hasattr(data, "to_data_list"):
        return data.to_data_list()
    if hasattr(data, "node_stores"):
        return [data]
    if isinstance(data, DataLoader) and data.batch_size:
        if isinstance(data.sampler, SubsetRandomSampler):
            data = [data.dataset[int(index)] for index in data.sampler.indices]
        elif type(data.sampler) in (RandomSampler, SequentialSampler):
            data = data.dataset
    if not isinstance(data, Iterable) and not hasattr(data, "__getitem__"):
        raise LadgnnError(f"expected PyG graphs, got {type(data).__name__}.")
    graphs: list[Any] = []
    for item in data:
        if not hasattr(item, "node_stores") and not (
            isinstance(item, list) and item and hasattr(item[0], "node_stores")
        ):
            raise LadgnnError(
                f"graph {len(graphs)}: expected a PyG Data object, got {type(item).__name__}."
            )
        graphs += collect_graphs(item)
    return graphs


def read_graphs(data: Any, for_model: Columns | None = None) -> Reading:
    """Read graphs without their labels.

    An integer or one-hot `x` gives node labels, and any other `x` gives attributes.
    """
    sizes, edge_indices, offset = [], [], 0
    features: list[np.ndarray] = []
    ignored: dict[str, None] = {}
    for index, graph in enumerate(collect_graphs(data)):
        try:
            x, edge_index, unused = _read_graph(graph)
            if len(x) and features and x.shape[1] != features[0].shape[1]:
                raise LadgnnError(
                    f"x has {x.shape[1]} columns, but the first graph's has {features[0].shape[1]}."
                )
        except LadgnnError as error:
            raise LadgnnError(f"graph {index}: {error}") from None
        if len(x):
            features.append(x)
        ignored |= dict.fromkeys(unused)
        sizes.append(len(x))
        edge_indices.append(edge_index + offset)
        offset += len(x)
    if not features:
        raise LadgnnError("there is no graph with a node.")

    columns, node_labels, attributes = _interpret_features(np.concatenate(features), for_model)
    edges = merge_edges([np.hstack(edge_indices)], offset)
    graphs = pack(np.array(sizes), edges.keys, node_labels, attributes)
    ids = [*map(str, range(len(sizes)))]
    notes = Notes(columns, ids, empty_graphs(graphs.sizes, ids), ignored=[*ignored, *edges.ignored])
    return Dataset(graphs, np.full(len(sizes), -1), [], edges.self_loop_count), notes


def _read_graph(graph: Any) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Return x [node_count, channels], edge_index [2, edge_count] and what is not used."""
    if hasattr(type(graph), "metadata"):
        raise LadgnnError("HeteroData is not supported. Convert it with to_homogeneous().")
    keys = set(graph.keys())
    unused = sorted(keys - USED_KEYS)
    edge_key = next((key for key in EDGE_KEYS if key in keys), None)
    if edge_key == "edge_index":
        edge_index, node_count = _to_numpy(graph.edge_index), graph.num_nodes or 0
    elif edge_key:
        edge_index, node_count, has_weights = _read_adjacency(graph[edge_key], edge_key)
        if has_weights:
            unused.append(f"the edge weights in {edge_key}")
    else:
        if names := [key for key in unused if key.startswith(("edge", "adj", "face"))]:
            raise LadgnnError(f"has {names[0]}, but no edges in {', '.join(EDGE_KEYS)}.")
        edge_index, node_count = np.zeros((2, 0), np.int64), graph.num_nodes or 0

    x = np.zeros((node_count, 0)) if graph.x is None else _to_numpy(graph.x)
    x = x[:, None] if x.ndim == 1 else x
    if x.ndim != 2 or len(x) != node_count or x.dtype.kind not in "iubf":
        raise LadgnnError(
            f"x must be numeric with shape [{node_count}, channels], got {x.dtype} {[*x.shape]}."
        )
    if not (np.abs(x.astype(np.float64)) <= np.finfo(np.float32).max).all():
        raise LadgnnError("x holds a value that is NaN or infinite.")
    if edge_key == "adj" and "mask" in keys:  # ToDense pads each graph, and marks the real nodes
        x = x[: int(graph.mask.sum())]
        unused.remove("mask")

    if not edge_index.size:
        edge_index = np.zeros((2, 0), np.int64)
    if edge_index.ndim != 2 or len(edge_index) != 2 or (edge_index % 1 != 0).any():
        raise LadgnnError(
            f"edge_index must hold integers with shape [2, edge_count], got {edge_index.dtype} "
            f"{[*edge_index.shape]}. Transpose a list of pairs with .t()."
        )
    if edge_index.size and not 0 <= edge_index.min() <= edge_index.max() < len(x):
        raise LadgnnError(f"edge_index names a node outside 0 to {len(x) - 1}.")
    return x, edge_index.astype(np.int64), unused


def _read_adjacency(matrix: Any, key: str) -> tuple[np.ndarray, int, bool]:
    """Return the edge_index of a dense or sparse matrix, its size, and whether it has weights."""
    if hasattr(matrix, "to_torch_sparse_coo_tensor"):  # torch_sparse.SparseTensor
        matrix = matrix.to_torch_sparse_coo_tensor()
    matrix = torch.as_tensor(matrix)
    if matrix.ndim < 2 or matrix.shape[0] != matrix.shape[1]:
        raise LadgnnError(f"{key} must be a square matrix, got shape {[*matrix.shape]}.")
    entries = matrix.to_sparse_coo() if matrix.layout != torch.strided else matrix.to_sparse(2)
    entries = entries.coalesce()
    values = _to_numpy(entries.values())
    is_edge = (values != 0).any(axis=tuple(range(1, values.ndim)))
    has_weights = bool((values[is_edge] != 1).any())
    return _to_numpy(entries.indices())[:2, is_edge], len(matrix), has_weights


def _interpret_features(
    x: np.ndarray, for_model: Columns | None
) -> tuple[Columns, np.ndarray | None, np.ndarray | None]:
    """Return the schema, node labels and attributes. A model's schema overrides the data type."""
    names = numbered("x", x.shape[1])
    is_one_hot = ((x == 0) | (x == 1)).all() and (x.sum(axis=1) == 1).all()
    is_integer = x.dtype.kind in "iub"
    if for_model:
        expects_one_hot = any(name.startswith(ONE_HOT) for name in for_model.labels)
        is_one_hot = is_one_hot and expects_one_hot
        is_integer = len(for_model.labels) > 0 and not expects_one_hot and (x % 1 == 0).all()
    if is_one_hot:
        return Columns("pyg", [f"{ONE_HOT} x of {x.shape[1]}"], []), x.argmax(axis=1)[:, None], None
    if is_integer:
        return Columns("pyg", names, []), x.astype(np.int64), None
    return Columns("pyg", [], names), None, x


def read_labeled_graphs(data: Any, y: Any = None) -> Reading:
    """Read graphs with the labels `y`, or with each graph's own `y`."""
    graphs = collect_graphs(data)
    dataset, notes = read_graphs(graphs)
    values = get_label_values(graphs, y)
    labels = encode_label_values(values)
    unlabeled = np.flatnonzero((labels < 0) & (dataset.graphs.sizes > 0)).tolist()
    labels[dataset.graphs.sizes == 0] = -1
    # scikit-learn expects the classes in the order of their values, not of their text.
    class_values, class_indices = np.unique(name_classes(values, labels), return_inverse=True)
    if len(class_values) < 2:
        raise LadgnnError(f"y must hold at least two classes, got {class_values.tolist()}.")
    if type_of_target(class_values) == "continuous":
        raise LadgnnError("y holds continuous values. Labels are words or whole numbers.")
    is_labeled = labels >= 0
    labels[is_labeled] = class_indices[np.unique(labels[is_labeled], return_inverse=True)[1]]
    classes = [*map(str, class_values)]
    notes = replace(
        notes,
        skipped=sorted(notes.skipped + [(g, f"graph {g}", NO_LABEL) for g in unlabeled]),
        label_column="y",
        class_values=dict(zip(classes, class_values.tolist(), strict=True)),
    )
    return replace(dataset, labels=labels, classes=classes), notes


def get_label_values(graphs: list[Any], y: Any) -> pd.Series:
    """Return one Python value per graph, from `y` or else from the graphs."""
    if y is None:
        y = [_get_graph_label(graph) for graph in graphs]
    values = []
    for index, label in enumerate(y.to_numpy() if isinstance(y, pd.DataFrame) else y):
        items = _to_numpy(label).ravel().tolist()
        if len(items) != 1:
            raise LadgnnError(f"graph {index}: y must hold one label, but holds {len(items)}.")
        values += items
    if len(values) != len(graphs):
        raise LadgnnError(f"there are {len(graphs)} graphs, but {len(values)} labels.")
    return pd.Series(values, dtype=object)


def _get_graph_label(graph: Any) -> Any:
    if "adj" in graph and "mask" in graph and graph.y is not None and graph.mask.sum() == 1:
        return graph.y[:1]  # ToDense pads the y of a one-node graph as if it were node-level
    return graph.y


def encode_label_values(values: pd.Series) -> np.ndarray:
    """Return class indices, with -1 for None, NaN and the words that mean missing in a table."""
    cells = values.map(str).mask(values.isna(), "").astype(str)
    return encode_labels(
        cells,
        pd.to_numeric(cells, errors="coerce").astype(float),
        lambda index, cause: LadgnnError(f"graph {index}, y: {cause}."),
    )


def _to_numpy(values: Any) -> np.ndarray:
    if not isinstance(values, torch.Tensor):
        return np.asarray(values)
    values = values.to_dense()
    return (values.float() if values.dtype is torch.bfloat16 else values).numpy(force=True)
