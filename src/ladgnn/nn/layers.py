"""Graph convolutions, each equal to its PyG namesake. All map [N, in] to [N, out]."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn

from ladgnn.nn.batch import Adjacency, Segments
from ladgnn.nn.ops.activation import relu_dropout
from ladgnn.nn.ops.batch_norm import NormReLU
from ladgnn.nn.ops.bridge import fused
from ladgnn.nn.ops.edge_attention import attend_to_neighbours
from ladgnn.nn.ops.linear import linear
from ladgnn.nn.ops.neighbours import neighbour_sum
from ladgnn.nn.ops.pooling import mean_pool
from ladgnn.nn.ops.twins import Rows


def glorot(*shape: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(shape)))


def propagate(
    x: Tensor,
    aggregate: Callable[[Tensor], Tensor],
    weight: Tensor,
    addend: Tensor | None = None,
    relu: bool = False,
    dropout: float = 0,
) -> Tensor:
    """linear(aggregate(x), ...). A W that narrows x much is applied first, which gives the same."""
    if relu or x.shape[1] <= 2 * weight.shape[0]:
        return linear(aggregate(x), weight, addend, relu, dropout)
    out = aggregate(linear(x, weight))
    return out if addend is None else out + addend


class Linear(nn.Linear):
    """x W^T + b."""

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


class LinearReLU(nn.Linear):
    """Dropout(ReLU(x W^T + b))."""

    def __init__(self, in_channels: int, out_channels: int, dropout: float = 0.0) -> None:
        super().__init__(in_channels, out_channels)
        self.dropout = dropout

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias, True, self.dropout * self.training)


class MLP(nn.Sequential):
    """Linear maps through `widths`, with ReLU between them and dropout after the first."""

    def __init__(self, *widths: int, dropout: float = 0.0) -> None:
        *hidden, last = pairwise(widths)
        first = [LinearReLU(*pair, 0 if depth else dropout) for depth, pair in enumerate(hidden)]
        super().__init__(*first, Linear(*last))

    @fused
    def forward(self, x: Tensor) -> Tensor:
        for layer in self:
            x = layer.forward(x)
        return x


class Conv(nn.Module):
    """Called as conv(x, adjacency, relu, dropout): with `relu`, Dropout(ReLU(.)) follows."""

    def __init__(self, out_channels: int) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.zeros(out_channels))

    def mean(self, x: Tensor, adjacency: Adjacency, graphs: Segments) -> Tensor:
        """Each graph's mean output, [B, out]. A linear layer can pool first, and do far less."""
        return mean_pool(self(x, adjacency), graphs)


class GCNConv(Conv):
    """D^-1/2 (A + I) D^-1/2 X W^T + b, with D the degrees of A + I (Kipf and Welling 2017)."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__(out_channels)
        self.weight = glorot(out_channels, in_channels)

    def forward(
        self, x: Tensor, adjacency: Adjacency, relu: bool = False, dropout: float = 0
    ) -> Tensor:
        scale = adjacency.symmetric_scale
        aggregate = partial(
            neighbour_sum, adjacency=adjacency, self_loops=True, before=scale, after=scale
        )
        return propagate(x, aggregate, self.weight, self.bias, relu, dropout)

    def mean(self, x: Tensor, adjacency: Adjacency, graphs: Segments) -> Tensor:
        scale = adjacency.symmetric_scale
        column_sums = neighbour_sum(scale[:, None], adjacency, self_loops=True, after=scale)
        return linear(mean_pool(x, graphs, column_sums), self.weight, self.bias)


class SAGEConv(Conv):
    """W_own x_i + W_others mean_{j in N(i)} x_j + b (Hamilton et al. 2017)."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__(out_channels)
        self.own = nn.Linear(in_channels, out_channels, bias=False).weight
        self.others = nn.Linear(in_channels, out_channels, bias=False).weight

    def forward(
        self, x: Tensor, adjacency: Adjacency, relu: bool = False, dropout: float = 0
    ) -> Tensor:
        mean = partial(neighbour_sum, adjacency=adjacency, after=adjacency.mean_scale)
        return propagate(x, mean, self.others, linear(x, self.own, self.bias), relu, dropout)

    def mean(self, x: Tensor, adjacency: Adjacency, graphs: Segments) -> Tensor:
        column_sums = neighbour_sum(adjacency.mean_scale[:, None], adjacency)
        own = linear(mean_pool(x, graphs), self.own, self.bias)
        return linear(mean_pool(x, graphs, column_sums), self.others, own)


class GATConv(Conv):
    """Per head, sum_j softmax_j(LeakyReLU(a_s . W x_j + a_t . W x_i)) W x_j over N(i) and i.

    The heads are concatenated, each out_channels / heads wide (Velickovic et al. 2018).
    """

    def __init__(self, in_channels: int, out_channels: int, heads: int) -> None:
        super().__init__(out_channels)
        self.weight = glorot(out_channels, in_channels)
        self.source = glorot(heads, out_channels // heads)
        self.target = glorot(heads, out_channels // heads)

    def attend(self, x: Tensor, adjacency: Adjacency) -> Tensor:
        return attend_to_neighbours(linear(x, self.weight), self.source, self.target, adjacency)

    def forward(
        self, x: Tensor, adjacency: Adjacency, relu: bool = False, dropout: float = 0
    ) -> Tensor:
        x = self.attend(x, adjacency)
        return relu_dropout(x, self.bias, dropout) if relu else x + self.bias

    def mean(self, x: Tensor, adjacency: Adjacency, graphs: Segments) -> Tensor:
        return mean_pool(self.attend(x, adjacency), graphs) + self.bias


class GINConv(nn.Module):
    """ReLU(BN(W_2 ReLU(BN(W_1 (A + I) x)))): GIN-0 of Xu et al. (2019), with its closing BN.

    The linear maps have no bias, because batch normalisation would remove it.
    """

    def __init__(self, in_channels: int, out_channels: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.first = nn.Linear(in_channels, out_channels, bias=False).weight
        self.first_norm = NormReLU(out_channels, dropout)
        self.second = nn.Linear(out_channels, out_channels, bias=False).weight
        self.second_norm = NormReLU(out_channels, dropout)

    def forward(self, x: Tensor, rows: Rows) -> Tensor:
        x = self.first_norm(propagate(x, rows.sum, self.first), rows.repeats)
        return self.second_norm(linear(x, self.second), rows.repeats)
