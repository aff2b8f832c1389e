"""MEWISPool's discrete steps. They are sequential, so every device hands them to the host."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ladgnn.nn.batch import Adjacency, Segments, on_device
from ladgnn.nn.ops.bridge import array
from ladgnn.nn.ops.kernel_cache import kernel

SLACK = 1e-6  # a change of zero, up to rounding, passes the test


def pool_independent_set(
    order: Tensor, z: Tensor, weights: Tensor, adjacency: Adjacency, graphs: Segments
) -> tuple[Tensor, Adjacency, Segments]:
    """Round z [N] to an independent set, and join its nodes that lie two or three steps apart.

    With L(s) = sum(w) - w.s + s.A s and s = z at first, nodes are visited in `order`. A node is
    taken, and its neighbours excluded, if setting s to 1 there and to 0 around it leaves its
    graph's L(s) <= L(z). Returns the nodes taken, their adjacency and their graphs.
    """
    arcs = adjacency.arrays
    taken = _decode(array(order), array(z.double()), array(weights.double()), *arcs, graphs.ptr)
    kept = np.flatnonzero(taken)
    sizes = np.add.reduceat(taken, graphs.ptr[:-1])
    arc_ptr, neighbours = _reconnect(kept, *arcs, int(sizes @ sizes))
    device: torch.device = z.device
    pooled = Adjacency(on_device(arc_ptr, device), on_device(neighbours, device))
    return on_device(kept, device), pooled, Segments(sizes, device)


@kernel
def _decode(order: Any, z: Any, weights: Any, arc_ptr: Any, ends: Any, graph_ptr: Any) -> Any:
    s, trial = z.copy(), z.copy()
    taken, excluded = np.zeros(len(z), np.int64), np.zeros(len(z), np.bool_)
    for g in range(len(graph_ptr) - 1):
        excess = 0.0  # L(s) - L(z)
        count = 0
        for i in order[graph_ptr[g] : graph_ptr[g + 1]]:
            if excluded[i]:
                continue
            around = ends[arc_ptr[i] : arc_ptr[i + 1]]
            # L is linear in each entry of s, so the changes can be added up one at a time.
            change = 0.0
            for j in around:
                if trial[j] != 0:
                    slope = -weights[j]
                    for k in ends[arc_ptr[j] : arc_ptr[j + 1]]:
                        slope += 2 * trial[np.uint32(k)]
                    change -= trial[j] * slope
                    trial[j] = 0
            if len(around):
                change -= (1 - s[i]) * weights[i]
            if excess + change <= SLACK:
                excess += change
                s[i] = trial[i] = taken[i] = 1
                count += 1
                for j in around:
                    s[j], excluded[j] = 0, True
            else:
                for j in around:
                    trial[j] = s[j]
        if count == 0:
            taken[order[graph_ptr[g]]] = 1
    return taken


@kernel
def _reconnect(kept: Any, arc_ptr: Any, ends: Any, most_arcs: int) -> Any:
    """A breadth-first search of depth three from each kept node."""
    nodes = len(arc_ptr) - 1
    new_id, reached_from = np.full(nodes, -1, np.int32), np.full(nodes, -1, np.int32)
    for new in range(len(kept)):
        new_id[kept[new]] = new
    new_ptr, new_ends = np.zeros(len(kept) + 1, np.int64), np.empty(most_arcs, np.int32)
    queue = np.empty(nodes, np.int32)
    count = 0
    for new in range(len(kept)):
        queue[0], reached_from[kept[new]] = kept[new], new
        head, tail = 0, 1
        for _ in range(3):
            frontier, head = queue[head:tail], tail
            for i in frontier:
                for j in ends[arc_ptr[i] : arc_ptr[i + 1]]:
                    if reached_from[np.uint32(j)] != new:
                        reached_from[j], queue[tail] = new, j
                        tail += 1
        for i in queue[1:tail]:
            if new_id[i] >= 0:
                new_ends[count] = new_id[i]
                count += 1
        new_ptr[new + 1] = count
    return new_ptr, new_ends[:count]
