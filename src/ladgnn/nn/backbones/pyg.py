"""Adapt a module that is written against PyG's `x, edge_index` to the `Backbone` interface."""

import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from ladgnn.data.features import RARE_LABEL
from ladgnn.errors import LadgnnError
from ladgnn.nn.backbones.base import MeanBackbone, Task
from ladgnn.nn.batch import Batch
from ladgnn.nn.layers import MLP
from ladgnn.nn.ops.pooling import mean_pool

WIDTH, DROPOUT = 64, 0.5


class PyGBackbone(MeanBackbone):
    """H = make(in_channels, **settings)(x, edge_index), with GCN's mean readout and head.

    If `forward` names them, it also gets `batch` [N] and the integer `node_labels` [N, columns].
    """

    label_values: Tensor  # [label_channels]: the label that each one-hot column stands for

    def __init__(self, task: Task, make: Callable[..., nn.Module], **settings: Any) -> None:
        super().__init__(WIDTH, node_channels=0)
        self.module = make(task.in_channels, **settings).eval()
        name = type(self.module).__name__
        parameters = inspect.signature(self.module.forward).parameters
        self.takes_batch, self.takes_node_labels = (
            "batch" in parameters,
            "node_labels" in parameters,
        )
        self.block_sizes = list(map(len, task.vocabularies))
        values = [0 if v == RARE_LABEL else v for block in task.vocabularies for v in block]
        self.register_buffer("label_values", torch.tensor(values).long(), persistent=False)
        if self.takes_node_labels and not values:
            raise LadgnnError(f"{name}: forward takes node_labels, but these inputs have none.")

        triangle = torch.tensor([[1, 2, 0, 2, 0, 1], [0, 0, 1, 1, 2, 2]])
        try:
            with torch.no_grad():  # this also gives lazy layers their sizes
                h = self._run_module(
                    torch.zeros(3, task.in_channels), triangle, triangle[1, :3] * 0
                )
        except RuntimeError as error:
            if "'indices'" not in str(error):
                raise
            raise LadgnnError(
                f"{name}: uses x as indices, but x is a float matrix with one-hot node labels. For "
                "the integer labels, add a parameter `node_labels` to forward."
            ) from error
        if not isinstance(h, Tensor) or h.ndim != 2 or len(h) != 3:
            raise LadgnnError(f"{name}: forward(x, edge_index) must return one row per node.")
        self.node_channels = self.graph_channels = h.shape[1]
        self.module.train()
        self.head = MLP(h.shape[1], WIDTH, task.classes, dropout=DROPOUT)

    def encode(self, batch: Batch) -> Tensor:
        graph_index = batch.graphs.index if self.takes_batch else None
        return self._run_module(batch.x, batch.adjacency.edge_index, graph_index)

    def means(self, batch: Batch) -> Tensor:
        return mean_pool(self.encode(batch), batch.graphs)

    def _run_module(self, x: Tensor, edge_index: Tensor, graph_index: Tensor | None) -> Tensor:
        arguments = {"batch": graph_index} if self.takes_batch else {}
        if self.takes_node_labels:
            arguments["node_labels"] = self._decode_labels(x)
        return self.module(x, edge_index, **arguments)

    def _decode_labels(self, x: Tensor) -> Tensor:
        """Invert the one-hot encoding. A label that MTRL has masked in x stays masked, as 0."""
        blocks = x[:, : len(self.label_values)].split(self.block_sizes, dim=1)
        columns = [
            values[block.argmax(dim=1)] * (block.amax(dim=1) > 0)
            for block, values in zip(blocks, self.label_values.split(self.block_sizes), strict=True)
        ]
        return torch.stack(columns, dim=1)
