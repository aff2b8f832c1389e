"""The packed store: all graphs of a dataset in a few flat arrays that jobs memory-map."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from ladgnn.errors import LadgnnError
from ladgnn.files import FORMAT_VERSION, atomic, check_format


@dataclass(frozen=True)
class Graphs:
    """G undirected graphs with N nodes and E arcs (two per edge), without their labels.

    A graph's index is its position in the input, so graphs without nodes keep their place.
    """

    node_ptr: np.ndarray  # [G + 1] graph g owns the nodes node_ptr[g]:node_ptr[g + 1]
    arc_ptr: np.ndarray  # [N + 1] node i owns the arcs arc_ptr[i]:arc_ptr[i + 1]
    neighbours: np.ndarray  # [E] each arc's other end, counted from its graph's first node
    node_types: np.ndarray  # [N] rows of type_labels
    type_labels: np.ndarray  # [T, columns] the distinct node labels; no columns if there are none
    attributes: np.ndarray  # [N, A]

    def __len__(self) -> int:
        return len(self.node_ptr) - 1

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.node_ptr)

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.diff(self.arc_ptr)

    @property
    def has_node_labels(self) -> bool:
        return self.type_labels.shape[1] > 0

    def nodes_of(self, graph_ids: np.ndarray) -> np.ndarray:
        return concatenated_ranges(self.node_ptr[graph_ids], self.sizes[graph_ids])

    def arcs_of(self, graph: int) -> np.ndarray:
        """[2, arcs] of one graph, in its own node numbers."""
        first, last = self.node_ptr[graph : graph + 2]
        sources = np.repeat(np.arange(last - first), self.degrees[first:last])
        return np.stack([sources, self.neighbours[self.arc_ptr[first] : self.arc_ptr[last]]])


@dataclass(frozen=True)
class Dataset:
    graphs: Graphs
    labels: np.ndarray  # [G] indices into classes; -1 for a graph that is left out
    classes: list[str]
    self_loops: int = 0  # found in the input and left out


def concatenated_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """range(start, start + length) for each pair, end to end."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def pointers(counts: np.ndarray) -> np.ndarray:
    """Where each of several consecutive runs starts, and where the last one ends."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=starts[1:])
    return starts


def split_by_size(items: np.ndarray, sizes: np.ndarray, chunk_size: int) -> list[np.ndarray]:
    """Split `items` into consecutive chunks whose `sizes` sum to about `chunk_size`."""
    chunk_indices = np.cumsum(sizes) // chunk_size
    return np.split(items, np.flatnonzero(np.diff(chunk_indices)) + 1)


@dataclass(frozen=True)
class MergedEdges:
    keys: np.ndarray  # as `pack` takes them
    self_loop_count: int
    ignored: list[str]  # descriptions of what merging has dropped


def merge_edges(chunks: Iterable[np.ndarray], node_count: int) -> MergedEdges:
    """Merge chunks [2, n] of directed edges into distinct undirected edges without self-loops."""
    blocks, row_count = [np.zeros(0, np.int64)], 0
    for i, j in chunks:  # the lowest bit of a key is the direction
        blocks.append(_distinct((np.minimum(i, j) * node_count + np.maximum(i, j)) * 2 + (i > j)))
        row_count += len(i)
    directed = np.concatenate(blocks)
    blocks.clear()
    directed = _distinct(directed)
    directed_count = len(directed)
    directed >>= 1
    keys = _distinct(directed)
    is_loop = keys % (node_count + 1) == 0
    loop_count = int(is_loop.sum())
    counts = {
        "the direction of {} edge(s) that are listed one way only": (
            2 * len(keys) - directed_count - loop_count
        ),
        "{} repeated edge(s)": row_count - directed_count,
        "{} self-loop(s)": loop_count,
    }
    ignored = [template.format(count) for template, count in counts.items() if count]
    return MergedEdges(keys[~is_loop], loop_count, ignored)


def _distinct(keys: np.ndarray) -> np.ndarray:
    """np.unique hashes, which is several times slower on millions of integers."""
    keys.sort()
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    return keys[is_first]


def _distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """np.unique(axis=0, return_inverse=True), which is slow, done column by column."""
    codes = first = np.zeros(len(rows), np.int64)
    for column in rows.T:
        values, ranks = np.unique(column, return_inverse=True)
        _, first, codes = np.unique(
            codes * len(values) + ranks, return_index=True, return_inverse=True
        )
    return rows[first], codes


def pack(
    sizes: np.ndarray,
    edge_keys: np.ndarray,
    node_labels: np.ndarray | None = None,
    attributes: np.ndarray | None = None,
) -> Graphs:
    """Pack graphs whose nodes are numbered graph by graph.

    `edge_keys` holds i * N + j, with i < j, once for each edge.
    """
    node_ptr = pointers(sizes)
    nodes = int(node_ptr[-1])
    arcs = np.concatenate([edge_keys, edge_keys % nodes * nodes + edge_keys // nodes])
    arcs.sort()
    arc_ptr = np.searchsorted(arcs, np.arange(nodes + 1) * nodes)
    arcs %= nodes
    arcs -= np.repeat(node_ptr[:-1], np.diff(arc_ptr[node_ptr]))
    if node_labels is None:
        type_labels, node_types = np.zeros((1, 0), np.int64), np.zeros(nodes, np.int64)
    else:
        type_labels, node_types = _distinct_rows(node_labels)
    if attributes is None:
        attributes = np.zeros((nodes, 0))
    return Graphs(
        node_ptr,
        arc_ptr,
        arcs.astype(np.int32),
        node_types,
        type_labels,
        np.ascontiguousarray(attributes, np.float32),
    )


def _get_arrays(dataset: Dataset) -> dict[str, np.ndarray]:
    arrays = {field.name: getattr(dataset.graphs, field.name) for field in fields(Graphs)}
    return arrays | {"labels": dataset.labels}


def compute_dataset_checksum(dataset: Dataset) -> str:
    checksum = hashlib.sha256()
    for array in _get_arrays(dataset).values():
        checksum.update(np.ascontiguousarray(array).data)
    return checksum.hexdigest()


def save_dataset(dataset: Dataset, folder: Path, notes: str = "{}") -> None:
    with atomic(folder) as scratch:
        scratch.mkdir()
        for name, array in _get_arrays(dataset).items():
            np.save(scratch / f"{name}.npy", array)
        about = {
            "format": FORMAT_VERSION,
            "checksum": compute_dataset_checksum(dataset),
            "classes": dataset.classes,
            "self_loops": dataset.self_loops,
        }
        (scratch / "about.json").write_text(json.dumps(about, indent=1))
        (scratch / "notes.json").write_text(notes)


def stored_checksum(folder: Path) -> str:
    return json.loads((folder / "about.json").read_bytes())["checksum"]


def load_dataset(folder: Path) -> Dataset:
    def mapped(name: str) -> np.ndarray:
        # Copy-on-write, because torch wraps writable arrays only.
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c"))

    try:
        about = json.loads((folder / "about.json").read_bytes())
        check_format(folder, about["format"])
        graphs = Graphs(*(mapped(field.name) for field in fields(Graphs)))
        return Dataset(graphs, mapped("labels"), about["classes"], about["self_loops"])
    except (OSError, ValueError, EOFError) as error:
        raise LadgnnError(f"{folder}: is damaged ({error}). Delete it and run again.") from error
