"""Hierarchical SAGPool (Lee et al. 2019), as in its authors' code."""

import numpy as np
from torch import Tensor, nn

from ladgnn.nn.backbones.base import Backbone, Task
from ladgnn.nn.batch import Adjacency, Batch, Segments
from ladgnn.nn.layers import MLP, GCNConv
from ladgnn.nn.ops.bridge import fused, has_kernel
from ladgnn.nn.ops.gather import take
from ladgnn.nn.ops.pooling import max_and_mean_pool
from ladgnn.nn.ops.selection import masked_subgraph, subgraph, top_nodes


class SAGPool(Backbone):
    """Each block: H = ReLU(GCN(H)), s = GCN'(H), keep the top ceil(ratio n) rows of H * tanh(s).

    z sums each block's maximum and mean. Only the first convolution sees every node, so it is H.
    """

    def __init__(self, task: Task, width: int, layers: int, dropout: float, ratio: float) -> None:
        super().__init__(width, node_channels=width, graph_channels=2 * width)
        self.ratio = ratio
        self.first = GCNConv(task.in_channels, width)
        self.convs = nn.ModuleList(GCNConv(width, width) for _ in range(layers - 1))
        self.scorers = nn.ModuleList(GCNConv(width, 1) for _ in range(layers))
        self.head = MLP(2 * width, width, width // 2, task.classes, dropout=dropout)

    @fused
    def encode(self, batch: Batch) -> Tensor:
        return self.first(batch.x, batch.adjacency, relu=True)

    def readout(self, h: Tensor, batch: Batch) -> tuple[Tensor, None]:
        return self._summarise(h, batch.adjacency, batch.graphs), None

    @fused
    def _summarise(self, h: Tensor, adjacency: Adjacency, graphs: Segments) -> Tensor:
        summaries = []
        for scorer, conv in zip(self.scorers, [*self.convs, None], strict=True):
            scores = scorer(h, adjacency)
            sizes = np.ceil(self.ratio * graphs.sizes).astype(np.int64)
            kept = top_nodes(scores, graphs, sizes)
            h = take(h, kept, take(scores, kept).tanh())
            graphs = Segments(sizes, h.device)
            summaries.append(max_and_mean_pool(h, graphs))
            if conv is not None:
                adjacency = (subgraph if has_kernel(h) else masked_subgraph)(adjacency, kept)
                h = conv(h, adjacency, relu=True)
        return sum(summaries[1:], summaries[0])
