"""Computes equal rows once.

Two nodes are twins after a GIN layer if they and their neighbours, taken together, held the same
inputs to it. This is colour refinement, run on each batch. It is exact for layers without dropout.
"""

from typing import Any

import numpy as np
from torch import Tensor

from ladgnn.nn.batch import Adjacency, Segments
from ladgnn.nn.ops.bridge import MAX_WIDTH, array, has_kernel
from ladgnn.nn.ops.gather import gather_sum
from ladgnn.nn.ops.kernel_cache import kernel
from ladgnn.nn.ops.neighbours import neighbour_sum
from ladgnn.nn.ops.pooling import mean_pool
from ladgnn.nn.ops.product import NOTHING


class Rows:
    """The rows that a layer computes: here, one for every node."""

    repeats = NOTHING  # how many nodes each row stands for; empty means one

    def __init__(self, adjacency: Adjacency) -> None:
        self.adjacency = adjacency

    def sum(self, x: Tensor) -> Tensor:
        """(A + I) x, from the rows of the layer before to this layer's."""
        return neighbour_sum(x, self.adjacency, self_loops=True)

    def to_nodes(self, x: Tensor) -> Tensor:
        return x

    def mean(self, x: Tensor, graphs: Segments) -> Tensor:
        return mean_pool(x, graphs)


class Twins(Rows):
    """One row for each set of twins."""

    def __init__(self, row_of: Any, repeats: Any, ptr: Any, summed: Any) -> None:
        self.row_of, self.repeats, self.ptr, self.summed = row_of, repeats, ptr, summed

    def sum(self, x: Tensor) -> Tensor:
        return gather_sum(x, self.ptr, self.summed)

    def to_nodes(self, x: Tensor) -> Tensor:
        return gather_sum(x, np.arange(len(self.row_of) + 1), self.row_of)

    def mean(self, x: Tensor, graphs: Segments) -> Tensor:
        return gather_sum(x, graphs.ptr, self.row_of, graphs.shares)


def rows_by_layer(x: Tensor, adjacency: Adjacency, layers: int, width: int) -> list[Rows]:
    """Twins, unless arcs have weights, there is no kernel, or each input needs its own gradient."""
    if x.requires_grad or adjacency.weights is not None or not has_kernel(x) or width > MAX_WIDTH:
        return [Rows(adjacency)] * layers
    colours = row_colours(array(x))
    row_of, found = np.arange(len(x), dtype=np.int32), []
    for _ in range(layers):
        colours, row_of, *others = _refine(colours, row_of, *adjacency.arrays)
        found.append(Twins(row_of, *others))
    return [*found]


@kernel
def mixed(value: Any) -> Any:
    """SplitMix64's finaliser. Two of a batch's colours collide about once in 10^12 batches."""
    value = value + np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def row_colours(x: Any) -> Any:
    bits = x.view(np.int32)
    colours = np.empty(len(bits), np.uint64)
    for i in range(len(bits)):
        colour = np.uint64(0)
        for c in range(bits.shape[1]):
            colour += mixed(np.uint64(np.uint32(bits[i, c])) | np.uint64(c) << np.uint64(32))
        colours[i] = mixed(colour)
    return colours


@kernel
def _refine(colours: Any, row_before: Any, arc_ptr: Any, ends: Any) -> Any:
    """The next colours, each node's row, each row's repeats, and the rows before that it sums."""
    nodes, slots = len(colours), 4
    while slots < 4 * nodes:
        slots *= 2
    table = np.full(slots, -1, np.int32)  # open addressing, from a colour to its first node
    refined, row_of = np.empty(nodes, np.uint64), np.empty(nodes, np.int32)
    repeats, ptr = np.zeros(nodes, np.float32), np.zeros(nodes + 1, np.int64)
    summed = np.empty(nodes + len(ends), np.int32)
    rows = 0
    for i in range(nodes):
        first, last = np.uint64(arc_ptr[i]), np.uint64(arc_ptr[i + 1])
        colour = colours[i]
        for arc in range(first, last):
            colour += colours[np.uint32(ends[arc])]
        refined[i] = mixed(colour)
        slot = np.int64(refined[i] >> np.uint64(1)) & (slots - 1)
        while table[slot] >= 0 and refined[table[slot]] != refined[i]:
            slot = (slot + 1) & (slots - 1)
        if table[slot] < 0:
            table[slot], row_of[i] = i, rows
            at = np.uint64(ptr[rows])
            summed[at] = row_before[i]
            for arc in range(first, last):
                at += np.uint64(1)
                summed[at] = row_before[np.uint32(ends[arc])]
            rows += 1
            ptr[rows] = np.int64(at) + 1
        row_of[i] = row_of[table[slot]]
        repeats[row_of[i]] += 1
    return refined, row_of, repeats[:rows], ptr[: rows + 1], summed
