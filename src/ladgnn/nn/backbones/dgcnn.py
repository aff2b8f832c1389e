"""DGCNN with SortPooling (Zhang et al. 2018)."""

from functools import partial
from itertools import pairwise

import numpy as np
from torch import Tensor, nn

from ladgnn.nn.backbones.base import Backbone, Task
from ladgnn.nn.batch import Adjacency, Batch, Segments
from ladgnn.nn.layers import MLP, LinearReLU, propagate
from ladgnn.nn.ops.activation import relu_dropout, scaled_tanh
from ladgnn.nn.ops.bridge import fused
from ladgnn.nn.ops.gather import join
from ladgnn.nn.ops.linear import linear
from ladgnn.nn.ops.neighbours import neighbour_sum
from ladgnn.nn.ops.selection import top_nodes
from ladgnn.nn.ops.sequences import pair_maxima, windows

ROW_CHANNELS, WINDOW, WINDOW_CHANNELS, HIDDEN = 16, 5, 32, 128


class DGCNNConv(nn.Module):
    """tanh(((A + I) X W^T + b) / (degree + 1)), [N, in] -> [N, out]."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Linear(in_channels, out_channels).parameters()

    def forward(self, x: Tensor, adjacency: Adjacency) -> Tensor:
        aggregate = partial(neighbour_sum, adjacency=adjacency, self_loops=True)
        return scaled_tanh(propagate(x, aggregate, self.weight), self.bias, adjacency.closed_scale)


class DGCNN(Backbone):
    """H joins all layers, the last being one channel wide. That channel sorts the nodes.

    The top k rows pass a linear map, a maximum over pairs and a convolution along the ranking.
    k is the `quantile` of the training graphs' sizes, and at least 10.
    """

    def __init__(
        self, task: Task, width: int, layers: int, dropout: float, quantile: float
    ) -> None:
        super().__init__(width, node_channels=layers * width + 1)
        self.k = max(
            2 * WINDOW, int(np.quantile(task.graph_sizes, quantile, method="inverted_cdf"))
        )
        widths = [task.in_channels, *[width] * layers, 1]
        self.convs = nn.ModuleList(DGCNNConv(*pair) for pair in pairwise(widths))
        self.per_row = nn.Linear(self.node_channels, ROW_CHANNELS)
        self.per_window = LinearReLU(WINDOW * ROW_CHANNELS, WINDOW_CHANNELS)
        self.graph_channels = (self.k // 2 - WINDOW + 1) * WINDOW_CHANNELS
        self.head = MLP(self.graph_channels, HIDDEN, task.classes, dropout=dropout)

    @fused
    def encode(self, batch: Batch) -> Tensor:
        outputs = [batch.x]
        for conv in self.convs:
            outputs.append(conv(outputs[-1], batch.adjacency))
        return join(outputs[1:])

    def readout(self, h: Tensor, batch: Batch) -> tuple[Tensor, None]:
        length = self.k // 2 * 2  # an odd last row would have no partner
        top = Segments(np.minimum(batch.graphs.sizes, length), h.device)
        kept = top_nodes(h.detach()[:, -1:], batch.graphs, top.sizes)
        return self._convolve(h, kept, top, length).view(len(top), -1), None

    @fused
    def _convolve(self, h: Tensor, kept: Tensor, top: Segments, length: int) -> Tensor:
        # The linear map comes first, so that 16 channels are sorted and padded instead of 97.
        pairs = pair_maxima(linear(h, self.per_row.weight), kept, top, length)
        return self.per_window(windows(relu_dropout(pairs, self.per_row.bias), len(top), WINDOW))
