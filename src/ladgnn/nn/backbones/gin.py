"""GIN-0 (Xu et al. 2019), laid out as in its authors' code."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from ladgnn.nn.backbones.base import MeanBackbone, Task
from ladgnn.nn.batch import Batch
from ladgnn.nn.layers import GINConv
from ladgnn.nn.ops.bridge import fused
from ladgnn.nn.ops.gather import join
from ladgnn.nn.ops.pooling import mean_pool
from ladgnn.nn.ops.twins import Rows, rows_by_layer


class LayerwiseHead(nn.Module):
    """sum_k Dropout(W_k z_k + b_k), where z [B, sum(widths)] joins one block z_k per layer."""

    blocks: Tensor

    def __init__(self, widths: list[int], classes: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        parts = [nn.Linear(width, classes) for width in widths]
        self.weight = nn.Parameter(torch.cat([part.weight.data for part in parts], dim=1))
        self.bias = nn.Parameter(torch.cat([part.bias.data for part in parts]))
        blocks = torch.block_diag(*(torch.ones(width) for width in widths))
        self.register_buffer("blocks", blocks[:, None], persistent=False)

    def forward(self, z: Tensor) -> Tensor:
        # One block-diagonal product costs less than one product per layer.
        logits = functional.linear(z, (self.blocks * self.weight).flatten(0, 1), self.bias)
        logits = functional.dropout(logits, self.dropout, self.training)
        return logits.view(len(z), len(self.blocks), -1).sum(dim=1)


class GIN(MeanBackbone):
    """H joins the outputs of all layers. z joins the sums of the input and of H."""

    def __init__(self, task: Task, width: int, layers: int, dropout: float) -> None:
        super().__init__(width, layers * width, task.in_channels + layers * width)
        widths = [task.in_channels] + [width] * layers
        self.convs = nn.ModuleList(GINConv(channels, width) for channels in widths[:-1])
        self.head = LayerwiseHead(widths, task.classes, dropout)

    @fused
    def encode(self, batch: Batch) -> Tensor:
        return join([rows.to_nodes(x) for x, rows in self._layers(batch)])

    @fused
    def means(self, batch: Batch) -> Tensor:
        return join([rows.mean(x, batch.graphs) for x, rows in self._layers(batch)])

    def from_means(self, means: Tensor, batch: Batch) -> Tensor:
        return torch.cat([mean_pool(batch.x, batch.graphs), means], dim=1) * batch.graphs.counts

    def _layers(self, batch: Batch) -> Iterator[tuple[Tensor, Rows]]:
        x = batch.x
        plan = rows_by_layer(x, batch.adjacency, len(self.convs), self.width)
        for conv, rows in zip(self.convs, plan, strict=True):
            x = conv(x, rows)
            yield x, rows
