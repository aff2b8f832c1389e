"""Cuts the graphs of one batch out of the packed store."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ladgnn.data.graphs import Graphs, pointers
from ladgnn.nn.batch import Adjacency, on_device, owners
from ladgnn.nn.ops.kernel_cache import kernel


class Collator:
    """Keeps a dataset's arcs on the device. Calling it gives a batch's node ids and adjacency."""

    def __init__(self, graphs: Graphs, device: torch.device) -> None:
        self.graphs = graphs
        self.device = device
        self.arc_ptr = on_device(graphs.arc_ptr, device)
        self.neighbours = on_device(graphs.neighbours, device)

    def __call__(self, graph_ids: np.ndarray) -> tuple[Tensor, Adjacency]:
        if self.device.type != "cpu":
            return self.portable(graph_ids)
        graphs = self.graphs
        arrays = _collate(graphs.node_ptr, graphs.arc_ptr, graphs.neighbours, graph_ids)
        node_ids, arc_ptr, neighbours = map(torch.from_numpy, arrays)
        return node_ids, Adjacency(arc_ptr, neighbours)

    def portable(self, graph_ids: np.ndarray) -> tuple[Tensor, Adjacency]:
        graphs = self.graphs
        first_arc = graphs.arc_ptr[graphs.node_ptr[graph_ids]]
        arc_counts = graphs.arc_ptr[graphs.node_ptr[graph_ids + 1]] - first_arc
        node_ptr, arc_starts = pointers(graphs.sizes[graph_ids]), pointers(arc_counts)
        node_shift = graphs.node_ptr[graph_ids] - node_ptr[:-1]
        per_graph = [np.diff(node_ptr), arc_counts, node_ptr[:-1], node_shift]
        sizes, arcs, first_node, node_shifts, arc_shifts = on_device(
            np.stack([*per_graph, first_arc - arc_starts[:-1]]), self.device
        )
        of_node, of_arc = owners(sizes, node_ptr[-1]), owners(arcs, arc_starts[-1])
        node_ids = torch.arange(len(of_node), device=self.device) + node_shifts[of_node]
        arc_ids = torch.arange(len(of_arc), device=self.device) + arc_shifts[of_arc]
        arc_ptr = torch.nn.functional.pad(self.arc_ptr[node_ids + 1] - arc_shifts[of_node], (1, 0))
        return node_ids, Adjacency(arc_ptr, (self.neighbours[arc_ids] + first_node[of_arc]).int())


@kernel
def _collate(node_ptr: Any, arc_ptr: Any, neighbours: Any, graph_ids: Any) -> Any:
    nodes = arcs = 0
    for g in graph_ids:
        nodes += node_ptr[g + 1] - node_ptr[g]
        arcs += arc_ptr[node_ptr[g + 1]] - arc_ptr[node_ptr[g]]
    node_ids = np.empty(nodes, np.int64)
    new_ptr = np.empty(nodes + 1, np.int64)
    new_neighbours = np.empty(arcs, np.int32)
    new_ptr[0] = node = 0
    for g in graph_ids:
        source = neighbours[arc_ptr[node_ptr[g]] : arc_ptr[node_ptr[g + 1]]]
        target = new_neighbours[new_ptr[node] :]
        for arc in range(len(source)):
            target[arc] = source[arc] + node
        for i in range(node_ptr[g], node_ptr[g + 1]):
            node_ids[node] = i
            new_ptr[node + 1] = new_ptr[node] + arc_ptr[i + 1] - arc_ptr[i]
            node += 1
    return node_ids, new_ptr, new_neighbours
