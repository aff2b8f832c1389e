"""All that training may know of one fold, and the batches made from it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ladgnn.data.features import Features
from ladgnn.data.graphs import Dataset, Graphs, split_by_size
from ladgnn.data.splits import Split
from ladgnn.nn.backbones.base import Task
from ladgnn.nn.batch import Batch, Segments, on_device
from ladgnn.nn.ops.collate import Collator

EVALUATION_NODES = {"cpu": 2048, "cuda": 65536}  # per batch: what fits the cache, or fills a GPU
MAX_BATCH_ENTRIES = 2**25  # of x, which limits the batches of very wide inputs


def without_test_labels(dataset: Dataset, split: Split) -> np.ndarray:
    """The labels of the training and validation graphs, and -1 for every other graph."""
    labels = np.full_like(dataset.labels, -1)
    for known in (split.train, split.validation):
        labels[known] = dataset.labels[known]
    return labels


@dataclass
class Fold:
    graphs: Graphs
    features: Features
    split: Split
    labels: np.ndarray  # from without_test_labels
    classes: int
    device: torch.device

    @property
    def task(self) -> Task:
        return Task(
            self.features.table.shape[1],
            self.classes,
            self.graphs.sizes[self.split.train],
            len(self.graphs.type_labels),
            self.features.recipe.label_channels,
            self.features.recipe.vocabularies,
        )

    @cached_property
    def _collate(self) -> Collator:
        return Collator(self.graphs, self.device)

    @cached_property
    def _inputs(self) -> tuple[Tensor, Tensor]:
        return on_device(self.features.table, self.device), on_device(
            self.features.rows, self.device
        )

    def batch(self, graph_ids: np.ndarray) -> Batch:
        node_ids, adjacency = self._collate(graph_ids)
        if self.features.is_sparse:
            x = on_device(self.features.gather_rows(self.graphs.nodes_of(graph_ids)), self.device)
        else:
            table, rows = self._inputs
            x = table.index_select(0, rows.index_select(0, node_ids))
        return Batch(
            x=x,
            adjacency=adjacency,
            graphs=Segments(self.graphs.sizes[graph_ids], self.device),
            node_ids=node_ids,
            graph_ids=on_device(graph_ids, self.device),
            y=on_device(self.labels[graph_ids], self.device),
        )

    def batches(self, graph_ids: np.ndarray) -> Iterator[Batch]:
        """The graphs in order, in batches sized for evaluation."""
        budget = EVALUATION_NODES.get(self.device.type, EVALUATION_NODES["cpu"])
        budget = min(budget, MAX_BATCH_ENTRIES // self.features.table.shape[1] + 1)
        return map(self.batch, split_by_size(graph_ids, self.graphs.sizes[graph_ids], budget))

    def shuffled_batches(self, batch_size: int, rng: np.random.Generator) -> Iterator[Batch]:
        """The training graphs, pass after pass."""
        while True:
            order = rng.permutation(self.split.train)
            for start in range(0, len(order), batch_size):
                yield self.batch(order[start : start + batch_size])

    @torch.no_grad()
    def tabulate(
        self,
        function: Callable[[Batch], Tensor],
        graph_ids: np.ndarray,
        channels: int,
        per_node: bool = False,
    ) -> Tensor:
        """A row for each graph or node of the dataset. Only those of `graph_ids` are filled."""
        rows = len(self.graphs.degrees) if per_node else len(self.graphs)
        table = self.batch(graph_ids[:1]).x.new_empty(rows, channels)
        for batch in self.batches(graph_ids):
            table.index_copy_(0, batch.node_ids if per_node else batch.graph_ids, function(batch))
        return table
