"""Node inputs. Vocabularies, widths and scales are fitted on a fold's training graphs alone."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from ladgnn.data.graphs import Graphs

DEGREE_CAP = 62  # with degree 0 and the logarithm, at most 64 columns
MAX_LABEL_CHANNELS = 5000
RARE_LABEL = -(2**63)  # in a vocabulary, the column that all labels past that limit share
MAX_DENSE_ENTRIES = 2**24


@dataclass(frozen=True)
class Recipe:
    """How inputs are made, in plain values, so that a saved model can carry it."""

    vocabularies: list[list[int]] = field(default_factory=list)  # per column of node labels
    means: list[float] = field(default_factory=list)  # per attribute
    spreads: list[float] = field(default_factory=list)
    degree_cap: int | None = None
    adjacency_width: int | None = None
    shuffled: bool = False

    @property
    def label_channels(self) -> int:
        """The leading columns, which give away the node's label."""
        return sum(map(len, self.vocabularies))

    def apply(self, graphs: Graphs) -> Features:
        if self.degree_cap is not None:
            return Features(self.degree_table(graphs.degrees.max(initial=0)), graphs.degrees, self)
        every_node = np.arange(len(graphs.degrees))
        if self.adjacency_width:
            return Features(self._adjacency_rows(graphs, self.adjacency_width), every_node, self)
        table, rows = self._encode_labels(graphs.type_labels), graphs.node_types
        if self.means:
            scaled = (graphs.attributes - np.array(self.means)) / np.array(self.spreads)
            blocks = [table[rows], sparse.csr_array(scaled)]
            table, rows = sparse.hstack(blocks, format="csr", dtype=np.float32), every_node
        is_small = math.prod(table.shape) <= max(MAX_DENSE_ENTRIES, 8 * table.nnz)
        return Features(table.toarray() if is_small else table, rows, self)

    def _encode_labels(self, labels: np.ndarray) -> Any:
        """Return sparse one-hot rows. An unknown label takes the rare column, or else all zeros."""
        blocks = [sparse.csr_array((len(labels), 0), dtype=np.float32)]
        for values, vocabulary in zip(labels.T, self.vocabularies, strict=False):
            is_known = np.isin(values, vocabulary)
            rows = np.flatnonzero(is_known | (vocabulary[0] == RARE_LABEL))
            columns = np.where(is_known, np.searchsorted(vocabulary, values), 0)[rows]
            entries = np.ones(len(rows), np.float32), (rows, columns)
            blocks.append(sparse.csr_array(entries, shape=(len(labels), len(vocabulary))))
        return sparse.hstack(blocks, format="csr")

    def degree_table(self, largest: int) -> np.ndarray:
        """Row d is one-hot min(d, cap), then log(1 + d), which tells degrees past the cap apart."""
        degrees, cap = np.arange(largest + 1), self.degree_cap or 0
        one_hot = np.eye(cap + 1, dtype=np.float32)[np.minimum(degrees, cap)]
        return np.column_stack([one_hot, np.log1p(degrees).astype(np.float32)])

    def _adjacency_rows(self, graphs: Graphs, width: int) -> np.ndarray:
        """[N, width]. Neighbours numbered past the largest training graph have no column."""
        nodes = len(graphs.degrees)
        sources = np.repeat(np.arange(nodes), graphs.degrees)
        columns = graphs.neighbours
        if self.shuffled:
            first = np.repeat(graphs.node_ptr[:-1], graphs.sizes)
            new_number = np.lexsort((np.random.default_rng(0).random(nodes), first)) - first
            columns = new_number[columns + first[sources]]
        table = np.zeros((nodes, width), np.float32)
        table[sources[columns < width], columns[columns < width]] = 1
        return table


@dataclass(frozen=True)
class Features:
    """Node i has the input table[rows[i]]. Equal inputs share a row, which keeps big sets small."""

    table: Any  # [R, channels] float32; a SciPy CSR array if it is large and mostly zeros
    rows: np.ndarray  # [N]
    recipe: Recipe

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.table)

    def gather_rows(self, node_ids: np.ndarray | slice) -> np.ndarray:
        """Return the dense inputs [len(node_ids), channels]."""
        inputs = self.table[self.rows[node_ids]]
        return inputs.toarray() if self.is_sparse else inputs

    def append_rows(self, inputs: np.ndarray) -> Features:
        """Return the features with further nodes, whose inputs are `inputs` [n, channels]."""
        stack = partial(sparse.vstack, format="csr") if self.is_sparse else np.vstack
        table = stack([self.table, inputs], dtype=self.table.dtype)
        rows = np.append(self.rows, self.table.shape[0] + np.arange(len(inputs)))
        return Features(table, rows, self.recipe)


def build_features(graphs: Graphs, train: np.ndarray, kind: str) -> Features:
    """The inputs of all nodes, of one kind.

    standard: one-hot node labels and scaled attributes; degree if there are neither
    adjacency: the padded adjacency row
    shuffled-adjacency: the same, after renumbering each graph's nodes at random
    attributes: scaled attributes alone
    """
    nodes = graphs.nodes_of(train)
    if kind.endswith("adjacency"):
        recipe = Recipe(
            adjacency_width=int(graphs.sizes[train].max()), shuffled=kind != "adjacency"
        )
    elif graphs.has_node_labels or graphs.attributes.shape[1]:
        values = graphs.attributes[nodes].astype(np.float64)
        recipe = Recipe(
            _fit_vocabularies(graphs, nodes) if kind == "standard" else [],
            values.mean(axis=0).tolist(),
            np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1).tolist(),
        )
    else:
        recipe = Recipe(degree_cap=int(min(DEGREE_CAP, graphs.degrees[nodes].max())))
    return recipe.apply(graphs)


def _fit_vocabularies(graphs: Graphs, node_ids: np.ndarray) -> list[list[int]]:
    """Return each label column's sorted values. At most `MAX_LABEL_CHANNELS` are kept."""
    type_counts = np.bincount(graphs.node_types[node_ids])
    types = np.flatnonzero(type_counts)
    columns = [np.unique(values, return_inverse=True) for values in graphs.type_labels[types].T]
    if sum(len(values) for values, _ in columns) <= MAX_LABEL_CHANNELS:
        return [values.tolist() for values, _ in columns]
    counts = np.concatenate([np.bincount(codes, type_counts[types]) for _, codes in columns])
    # Labels with equal counts are kept or dropped together, so their numbering has no effect.
    is_kept = counts > np.sort(counts)[-MAX_LABEL_CHANNELS - 1]
    masks = np.split(is_kept, np.cumsum([len(values) for values, _ in columns])[:-1])
    return [
        values.tolist() if mask.all() else [RARE_LABEL, *values[mask].tolist()]
        for (values, _), mask in zip(columns, masks, strict=True)
    ]
