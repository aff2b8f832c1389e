"""DiffPool (Ying et al. 2018), in the shape that the MTRL paper describes."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from ladgnn.nn.backbones.base import Backbone, Task
from ladgnn.nn.batch import Adjacency, Batch, Segments
from ladgnn.nn.layers import MLP, SAGEConv
from ladgnn.nn.ops.batch_norm import NormReLU
from ladgnn.nn.ops.bridge import fused
from ladgnn.nn.ops.linear import linear
from ladgnn.nn.ops.neighbours import neighbour_sum
from ladgnn.nn.ops.pooling import max_and_mean_pool, mean_pool, outer_pool
from ladgnn.nn.ops.row_norms import unit_rows

COARSE_LAYERS = 3


class Layer(nn.Module):
    """ReLU(BN(v / |v|)) of each row v of a GraphSAGE layer."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__()
        self.conv = SAGEConv(in_channels, out_channels)
        self.norm = NormReLU(out_channels)

    def forward(self, x: Tensor, adjacency: Adjacency) -> Tensor:
        return self.norm(unit_rows(self.conv(x, adjacency)))

    def dense(self, x: Tensor, neighbours: Tensor) -> Tensor:
        """The same, given each row's mean over its neighbours."""
        own = linear(x, self.conv.own, self.conv.bias)
        return self.norm(unit_rows(linear(neighbours, self.conv.others, own)))


class DiffPool(Backbone):
    """Two layers give H. S = softmax(GNN(X)) [n, K] pools it: X' = S^T H, A' = S^T A S.

    Three layers follow on the K = ceil(ratio * largest training graph) clusters, and z joins the
    maxima over nodes and over clusters. The loss is the mean over graphs of |A - S S^T| / n^2 plus
    the mean entropy of S's rows.
    """

    def __init__(self, task: Task, width: int, ratio: float) -> None:
        super().__init__(width, node_channels=width, graph_channels=2 * width)
        clusters = math.ceil(ratio * task.graph_sizes.max())
        self.embed = nn.ModuleList([Layer(task.in_channels, width), Layer(width, width)])
        self.assign_hidden = Layer(task.in_channels, width)
        self.assign = SAGEConv(width, clusters)
        self.coarse = nn.ModuleList(Layer(width, width) for _ in range(COARSE_LAYERS))
        self.head = MLP(2 * width, width, task.classes)

    @fused
    def encode(self, batch: Batch) -> Tensor:
        return self.embed[1](self.embed[0](batch.x, batch.adjacency), batch.adjacency)

    @fused
    def _assign(self, x: Tensor, adjacency: Adjacency) -> Tensor:
        return self.assign(self.assign_hidden(x, adjacency), adjacency)

    @fused
    def _coarse(self, x: Tensor, mean: Tensor, clusters: Segments) -> Tensor:
        """x [B * K, width]. In each graph's block of `mean` [B * K, K], column i averages for i."""
        for layer in self.coarse:
            x = layer.dense(x, outer_pool(mean, x, clusters))  # type: ignore[operator]
        return max_and_mean_pool(x, clusters)

    def readout(self, h: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        adjacency, graphs = batch.adjacency, batch.graphs
        # torch's softmax is several times faster down long columns than along short rows.
        log_s = self._assign(batch.x, adjacency).T.log_softmax(dim=0).T.contiguous()
        s, k = log_s.exp(), log_s.shape[1]
        overlap, links = (
            outer_pool(s, x, graphs).view(-1, k, k) for x in (s, neighbour_sum(s, adjacency))
        )
        mean = (links / links.sum(dim=1, keepdim=True).clamp(min=1)).flatten(0, 1)
        coarse = self._coarse(
            outer_pool(s, h, graphs), mean, Segments(np.full(len(graphs), k), h.device)
        )
        z = torch.cat(
            [pools[:, : self.width] for pools in (max_and_mean_pool(h, graphs), coarse)], dim=1
        )

        # |A - S S^T|^2 = arcs - 2 tr(S^T A S) + |S^T S|^2, which needs no n x n matrix.
        sizes = graphs.counts[:, 0]
        arcs = mean_pool(adjacency.degrees[:, None].to(s.dtype), graphs)[:, 0] * sizes
        trace = links.diagonal(dim1=1, dim2=2).sum(dim=1)
        squared = arcs - 2 * trace + overlap.square().sum(dim=(1, 2))
        entropy = -mean_pool(s * log_s, graphs).sum(dim=1)
        return z, (squared.clamp(min=1e-12).sqrt() / sizes.square() + entropy).mean()
