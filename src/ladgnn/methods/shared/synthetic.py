"""Graphs that a method makes up."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ladgnn.data.features import Recipe
from ladgnn.data.graphs import Graphs, concatenated_ranges, pack
from ladgnn.nn.batch import Adjacency, Batch, Segments, on_device
from ladgnn.nn.ops.neighbours import neighbour_sum
from ladgnn.training.fold import Fold

MAX_NODES = 100  # a generated graph has a value for every pair of its nodes


class CompleteGraphs:
    """Graphs of given sizes in which each of the P pairs of nodes may become an edge."""

    def __init__(self, sizes: np.ndarray, device: torch.device) -> None:
        self.segments = Segments(sizes, device)
        nodes = np.arange(sizes.sum())
        later = self.segments.ptr[1:].repeat(sizes) - nodes - 1
        i, j = nodes.repeat(later), concatenated_ranges(nodes + 1, later)
        self.keys, self.pairs = i * len(nodes) + j, on_device(np.stack([i, j]), device)
        self.graph_of_pair = self.segments.index[self.pairs[0]]
        sources, ends = np.concatenate([j, i]), np.concatenate([i, j])
        order = np.lexsort((ends, sources))
        self.pair_of_arc = on_device(np.tile(np.arange(len(i), dtype=np.int32), 2)[order], device)
        self.arc_ptr = on_device(np.searchsorted(sources[order], np.arange(len(nodes) + 1)), device)
        self.neighbours = on_device(ends[order].astype(np.int32), device)

    def uniform(self) -> Tensor:
        return torch.rand(len(self.keys), device=self.segments.device)

    def adjacency(self, present: Tensor) -> Adjacency:
        """With the weights present [P]."""
        return Adjacency(self.arc_ptr, self.neighbours, present.index_select(0, self.pair_of_arc))

    def batch(self, x: Tensor, present: Tensor) -> Batch:
        unknown = self.arc_ptr[:0]
        return Batch(x, self.adjacency(present), self.segments, unknown, unknown, unknown)

    def pack(self, present: Tensor) -> Graphs:
        return pack(self.segments.sizes, self.keys[present.numpy(force=True)])


def straight_through(hard: Tensor, soft: Tensor) -> Tensor:
    """The value of `hard`, with the gradient of `soft`."""
    return hard + (soft - soft.detach())


def node_inputs(
    recipe: Recipe, free: Tensor, graphs: CompleteGraphs, present: Tensor, hard: bool = False
) -> Tensor:
    """Inputs like the dataset's, from free values [N, channels].

    Each one-hot block is a softmax, or its argmax if `hard`. Degree inputs follow from the edges.
    """
    if recipe.degree_cap is not None:
        degrees = neighbour_sum(free.new_ones(len(free), 1), graphs.adjacency(present.detach()))
        return on_device(recipe.degree_table(MAX_NODES), free.device)[degrees[:, 0].long()]
    *blocks, attributes = free.split([*map(len, recipe.vocabularies), len(recipe.means)], dim=1)
    blocks = [block.softmax(dim=1) for block in blocks]
    if hard:
        blocks = [straight_through(b == b.amax(dim=1, keepdim=True), b) for b in blocks]
    return torch.cat([*blocks, attributes], dim=1)


def with_graphs(fold: Fold, new: Graphs, inputs: np.ndarray, real: np.ndarray) -> Fold:
    """The fold, training on the graphs `real` and on `new`, which are numbered after its own."""
    old, features = fold.graphs, fold.features
    if features.recipe.degree_cap is not None:
        inputs = features.recipe.degree_table(new.degrees.max())[new.degrees]
    graphs = replace(
        old,
        node_ptr=np.append(old.node_ptr, old.node_ptr[-1] + new.node_ptr[1:]),
        arc_ptr=np.append(old.arc_ptr, old.arc_ptr[-1] + new.arc_ptr[1:]),
        neighbours=np.append(old.neighbours, new.neighbours),
    )
    return replace(
        fold,
        graphs=graphs,
        features=features.append_rows(inputs),
        split=replace(fold.split, train=np.append(real, len(old) + np.arange(len(new)))),
        labels=np.append(fold.labels, np.full(len(new), -1)),
    )
