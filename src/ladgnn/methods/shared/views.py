"""Random changes to a batch. Their discrete steps run on the host, whatever the device."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ladgnn.nn.batch import Adjacency, Batch, Segments, on_device
from ladgnn.nn.ops.bridge import array
from ladgnn.nn.ops.kernel_cache import kernel
from ladgnn.nn.ops.selection import subgraph, top_nodes
from ladgnn.nn.ops.twins import mixed


def side_stream() -> np.random.Generator:
    """Random numbers that follow from the fold's seed, and leave torch's own stream as it was."""
    return np.random.default_rng(torch.initial_seed())


def drop_edges(adjacency: Adjacency, share: float, rng: np.random.Generator) -> Adjacency:
    """Each edge goes with the chance `share`, both of its directions together."""
    return _thinned(adjacency, np.ones(len(adjacency.degrees), bool), share, rng.integers(2**63))


def isolate(adjacency: Adjacency, kept: Tensor) -> Adjacency:
    """Without the edges of each node for which kept [N] is false."""
    return _thinned(adjacency, array(kept), 0, 0)


def drop_nodes(batch: Batch, share: float, rng: np.random.Generator) -> Batch:
    return _keep_best(batch, rng.random(len(batch.x), np.float32), share)


def grow_subgraphs(batch: Batch, share: float, rng: np.random.Generator) -> Batch:
    """In each graph, grows a random connected part until only `share` is left out."""
    times = _growth_times(*batch.adjacency.arrays, batch.graphs.ptr, rng.random(len(batch.x)))
    return _keep_best(batch, -times, share)


def mask_inputs(batch: Batch, share: float, rng: np.random.Generator) -> Batch:
    """Replaces the inputs of a share of the nodes by Normal(0.5, 0.5) noise."""
    rows = rng.permutation(len(batch.x))[: int(share * len(batch.x))]
    noise = 0.5 + 0.5 * torch.randn_like(batch.x[: len(rows)])
    return replace(batch, x=batch.x.index_copy(0, on_device(rows, batch.x.device), noise))


def _keep_best(batch: Batch, scores: np.ndarray, share: float) -> Batch:
    sizes, device = batch.graphs.sizes - (share * batch.graphs.sizes).astype(int), batch.x.device
    kept = top_nodes(on_device(scores[:, None], device), batch.graphs, sizes)
    return replace(
        batch,
        x=batch.x.index_select(0, kept),
        adjacency=subgraph(batch.adjacency, kept),
        graphs=Segments(sizes, device),
        node_ids=batch.node_ids.index_select(0, kept),
    )


def _thinned(adjacency: Adjacency, kept: np.ndarray, share: float, seed: Any) -> Adjacency:
    arrays = _thin(*adjacency.arrays, kept, np.uint64(share * 2**32), np.uint64(seed))
    return Adjacency(*(on_device(values, adjacency.arc_ptr.device) for values in arrays))


@kernel
def _thin(arc_ptr: Any, ends: Any, kept: Any, threshold: Any, seed: Any) -> Any:
    """An edge's random number is a hash of its two ends, so that both arcs draw the same."""
    marks = mixed(np.arange(len(kept)).astype(np.uint64) + seed)
    new_ptr, new_ends, count = np.zeros_like(arc_ptr), np.empty(len(ends) + 1, np.int32), 0
    for i in range(len(kept)):
        for arc in range(np.uint64(arc_ptr[i]), np.uint64(arc_ptr[i + 1])):
            j = np.uint32(ends[arc])
            new_ends[np.uint64(count)] = j
            count += kept[i] & kept[j] & (marks[i] * marks[j] >> np.uint64(32) >= threshold)
        new_ptr[i + 1] = count
    return new_ptr, new_ends[:count]


@kernel
def _growth_times(arc_ptr: Any, ends: Any, graph_ptr: Any, draws: Any) -> Any:
    """When each node joins, if each step takes a random node of the frontier. Others come last."""
    times = np.full(len(draws), len(draws), np.float32)
    frontier, reached = np.empty(len(draws), np.int64), np.zeros(len(draws), np.bool_)
    for g in range(len(graph_ptr) - 1):
        first, size = graph_ptr[g], graph_ptr[g + 1] - graph_ptr[g]
        frontier[0], waiting, step = first + int(draws[first] * size), 1, 0
        reached[frontier[0]] = True
        while waiting:
            pick = int(draws[first + step] * waiting)
            i, waiting = frontier[pick], waiting - 1
            frontier[pick], times[i], step = frontier[waiting], step, step + 1
            for j in ends[arc_ptr[i] : arc_ptr[i + 1]]:
                if not reached[j]:
                    reached[j], frontier[waiting], waiting = True, j, waiting + 1
    return times
