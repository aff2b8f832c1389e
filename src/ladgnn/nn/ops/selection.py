"""Ranks the nodes of each graph, and keeps some of them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ladgnn.nn.batch import Adjacency, Segments, on_device
from ladgnn.nn.ops.bridge import array
from ladgnn.nn.ops.kernel_cache import kernel

TIE = 1e-6


def rank_nodes(scores: Tensor, graphs: Segments) -> Tensor:
    """[N, 1] -> [N] node positions, graph by graph, by descending score. Ties go by position.

    Symmetric nodes tie in exact arithmetic, but rounding, which varies with the batch, would pick
    a winner. So a score within TIE * (1 + |score|) of the one above it ties with it.
    """
    if scores.is_cpu and scores.dtype is torch.float32:
        # NumPy sorts integers fastest, so each key holds a sort value and then a position.
        values = array(scores).ravel()
        keys = _tier_keys(np.sort(_score_keys(values.view(np.int32))), values, graphs.ptr)
        return torch.from_numpy(np.sort(keys) & 0xFFFFFFFF)
    scores = scores.detach()[:, 0]
    order = scores.argsort(descending=True, stable=True)
    order = order[graphs.index[order].argsort(stable=True)]
    ranked = scores[order]
    lower = ranked[:-1] - ranked[1:] > TIE * (1 + ranked[1:].abs())
    tier = torch.nn.functional.pad(lower.cumsum(0), (1, 0)) + graphs.index
    return order[(tier * len(order) + order).argsort()]


def top_nodes(scores: Tensor, graphs: Segments, counts: np.ndarray) -> Tensor:
    """The first counts[g] of each graph g in that order."""
    return rank_nodes(scores, graphs).index_select(0, graphs.leading(counts))


def subgraph(adjacency: Adjacency, kept: Tensor) -> Adjacency:
    """The arcs among the nodes `kept`, which are renumbered in that order. Runs on the host."""
    arrays = _subgraph(*adjacency.arrays, array(kept))
    return Adjacency(*(on_device(values, kept.device) for values in arrays))


def masked_subgraph(adjacency: Adjacency, kept: Tensor) -> Adjacency:
    """The same for neighbour sums, without a GPU having to tell the host how many arcs are left.

    The arcs that go stay at the end of the last row, with the weight 0.
    """
    nodes = torch.arange(len(kept) + 1, device=kept.device)
    new_id = torch.full_like(adjacency.degrees, -1).index_copy_(0, kept, nodes[:-1])
    sources, targets = new_id[adjacency.edge_index]
    gone = (sources < 0) | (targets < 0)
    if adjacency.weights is not None:
        gone |= adjacency.weights == 0
    targets, order = targets.masked_fill(gone, len(kept)).sort(stable=True)
    starts = torch.searchsorted(targets, nodes)
    arc_ptr = starts.masked_fill(nodes == len(kept), len(targets))
    masked = Adjacency(arc_ptr, sources[order].clamp(min=0).int(), (~gone[order]).float())
    masked.degrees = starts.diff()
    return masked


@kernel
def _score_keys(bits: Any) -> Any:
    keys = np.empty(len(bits), np.int64)
    for i in range(len(bits)):
        magnitude = np.int64(bits[i] & 0x7FFFFFFF)
        keys[i] = (magnitude if bits[i] < 0 else -magnitude) << 32 | i
    return keys


@kernel
def _tier_keys(descending: Any, scores: Any, ptr: Any) -> Any:
    graph_of, keys = np.empty(len(scores), np.int64), np.empty(len(scores), np.int64)
    for g in range(len(ptr) - 1):
        graph_of[ptr[g] : ptr[g + 1]] = g
    tier, above = ptr[:-1] - 1, np.full(len(ptr) - 1, np.inf, np.float32)
    for key in descending:
        i = key & 0xFFFFFFFF
        g = graph_of[i]
        tier[g] += not above[g] - scores[i] <= TIE * (1 + abs(scores[i]))
        above[g], keys[i] = scores[i], tier[g] << 32 | i
    return keys


@kernel
def _subgraph(arc_ptr: Any, ends: Any, kept: Any) -> Any:
    new_id = np.full(len(arc_ptr) - 1, -1, np.int32)
    for new in range(len(kept)):
        new_id[kept[new]] = new
    new_ptr = np.zeros(len(kept) + 1, np.int64)
    new_ends = np.empty(len(ends) + 1, np.int32)
    count = 0
    for new in range(len(kept)):
        for arc in range(np.uint64(arc_ptr[kept[new]]), np.uint64(arc_ptr[kept[new] + 1])):
            end = new_id[np.uint32(ends[arc])]
            new_ends[np.uint64(count)] = end
            count += end >= 0  # no branch to mispredict
        new_ptr[new + 1] = count
    return new_ptr, new_ends[:count]
