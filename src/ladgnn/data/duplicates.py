"""Detect copies of a graph with a Weisfeiler-Lehman (WL) hash, and group them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ladgnn.data.graphs import Graphs, concatenated_ranges, pointers, split_by_size

MAX_ITERATIONS = 64
CHUNK_SIZE = 2**20  # nodes plus edges that are refined at once, which bounds the memory


def find_duplicates(graphs: Graphs) -> np.ndarray:
    """Return, for each graph, the index of the first graph with the same WL hash.

    The hash covers edges, node labels and attributes, and is invariant to node order. Isomorphic
    graphs always match. So do the few others that message passing cannot distinguish.
    """
    colors = _splitmix64(graphs.node_types.astype(np.uint64))
    for column in graphs.attributes.T:
        colors = _splitmix64(colors + (column + np.float32(0)).view(np.uint32))  # -0.0 becomes 0.0
    hashes = _sum_segments(colors, graphs.sizes)
    color_counts = np.zeros(len(graphs), np.int64)
    edge_counts = np.diff(graphs.arc_ptr[graphs.node_ptr])
    active = np.flatnonzero(graphs.sizes)
    for _ in range(MAX_ITERATIONS):
        active = active[pd.Index(hashes[active]).duplicated(keep=False)]  # a unique hash is final
        if not len(active):
            break
        previous_counts = color_counts[active]
        for chunk in split_by_size(active, graphs.sizes[active] + edge_counts[active], CHUNK_SIZE):
            hashes[chunk], color_counts[chunk] = _refine_colors(graphs, chunk, colors)
        active = active[color_counts[active] > previous_counts]  # so is a stable coloring
    return find_first_indices(hashes)


def _refine_colors(
    graphs: Graphs, graph_ids: np.ndarray, colors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Update `colors` by one WL iteration. Return each graph's hash and number of colors."""
    sizes, nodes = graphs.sizes[graph_ids], graphs.nodes_of(graph_ids)
    degrees = graphs.degrees[nodes]
    neighbors = graphs.neighbours[concatenated_ranges(graphs.arc_ptr[nodes], degrees)]
    offsets = graphs.node_ptr[graph_ids].repeat(sizes).repeat(degrees)
    neighbor_sums = _sum_segments(colors[neighbors + offsets], degrees)
    colors[nodes] = refined = _splitmix64(_splitmix64(colors[nodes]) + neighbor_sums)
    graph_indices = np.arange(len(sizes)).repeat(sizes)
    is_first = ~pd.Index(refined + graph_indices.astype(np.uint64)).duplicated()
    return _sum_segments(refined, sizes), np.bincount(graph_indices[is_first])


def _sum_segments(values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Sum consecutive segments modulo 2^64."""
    return np.diff(np.append(np.uint64(0), values.cumsum())[pointers(lengths)])


def _splitmix64(values: np.ndarray) -> np.ndarray:
    return pd.util.hash_array(values + np.uint64(1))  # the offset keeps 0 from mapping to 0


def find_first_indices(values: ArrayLike) -> np.ndarray:
    """Return, for each value, the index of its first occurrence."""
    codes = pd.factorize(pd.Series(values))[0]
    return np.unique(codes, return_index=True)[1][codes]


def merge_groups(groupings: Sequence[np.ndarray]) -> np.ndarray:
    """Join the groups that overlap. A grouping maps each graph to its group's first graph."""
    if len(groupings) == 1:
        return groupings[0]
    from scipy.sparse import coo_array, csgraph  # slow to import

    count = len(groupings[0])
    edges = np.tile(np.arange(count), len(groupings)), np.concatenate(groupings)
    adjacency = coo_array((np.ones(len(edges[0])), edges), shape=(count, count))
    return find_first_indices(csgraph.connected_components(adjacency, directed=False)[1])
