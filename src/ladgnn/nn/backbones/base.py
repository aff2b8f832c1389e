"""What every method may assume of a backbone."""

from dataclasses import dataclass, field

import numpy as np
from torch import Tensor, nn

from ladgnn.nn.batch import Batch
from ladgnn.nn.ops.pooling import mean_pool


@dataclass(frozen=True)
class Task:
    """All that an architecture learns of the data before training."""

    in_channels: int
    classes: int
    graph_sizes: np.ndarray  # of the training graphs
    node_types: int  # distinct node labels
    label_channels: int  # the leading inputs, which are one-hot node labels
    vocabularies: list[list[int]] = field(default_factory=list)  # the label of each such input


class Backbone(nn.Module):
    """batch -encode-> H [N, node_channels] -readout-> z [B, graph_channels] -head-> logits."""

    head: nn.Module

    def __init__(self, width: int, node_channels: int, graph_channels: int | None = None) -> None:
        super().__init__()
        self.width = width
        self.node_channels = node_channels
        self.graph_channels = graph_channels or node_channels

    def encode(self, batch: Batch) -> Tensor:
        """One row per input node, before any pooling."""
        raise NotImplementedError

    def readout(self, h: Tensor, batch: Batch) -> tuple[Tensor, Tensor | None]:
        """One row per graph, and the pooling's own loss if it has one."""
        raise NotImplementedError


class MeanBackbone(Backbone):
    """Its readout needs only each graph's mean of H, which can be had for less than H."""

    def means(self, batch: Batch) -> Tensor:
        """mean_pool(encode(batch)), [B, node_channels]."""
        raise NotImplementedError

    def from_means(self, means: Tensor, batch: Batch) -> Tensor:
        return means

    def readout(self, h: Tensor, batch: Batch) -> tuple[Tensor, None]:
        return self.from_means(mean_pool(h, batch.graphs), batch), None
