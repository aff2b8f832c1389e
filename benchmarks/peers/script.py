"""A PyG training script, as a competent user writes it or tuned as far as stock PyG allows."""

import copy
import math
import random
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric import nn as gnn
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.utils import softmax

from benchmarks.peers import convolutional, pooling
from ladgnn.methods.mtrl import HIDDEN_SHARE
from ladgnn.training.fold import Fold
from ladgnn.training.schedule import Schedule

PEERS: dict[str, Any] = {
    "gcn": convolutional.GCN,
    "gat": convolutional.GAT,
    "sage": convolutional.GraphSAGE,
    "gin": convolutional.GIN,
    "dgcnn": pooling.DGCNN,
    "sagpool": pooling.SAGPool,
    "mewispool": pooling.MEWISPool,
    "diffpool": pooling.DiffPool,
}


class LabelAttention(nn.Module):
    def __init__(self, channels: int, width: int, classes: int, tau: float) -> None:
        super().__init__()
        self.classes, self.sharpness = classes, tau / math.sqrt(width)
        self.label_encoder = pooling.mlp(classes, width, width)
        self.label_norm, self.node_norm = nn.LayerNorm(width), nn.LayerNorm(channels)
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(channels, width, bias=False)
        self.value = nn.Linear(channels, channels, bias=False)
        self.mixed_norm = nn.LayerNorm(channels)
        self.feed_forward = pooling.mlp(channels, width, channels)

    def forward(self, h: Tensor, y: Tensor, batch: Tensor) -> Tensor:
        label = self.label_encoder(functional.one_hot(y, self.classes).to(h.dtype))
        query, nodes = self.query(self.label_norm(label)), self.node_norm(h)
        scores = (self.key(nodes) * query[batch]).sum(dim=1, keepdim=True) * self.sharpness
        weighted = softmax(scores, batch, num_nodes=len(y)) * self.value(nodes)
        attended = gnn.global_add_pool(weighted, batch, len(y))[batch]
        return self.feed_forward(self.mixed_norm(attended + h)) + attended


class Net(nn.Module):
    def __init__(self, backbone: convolutional.Peer) -> None:
        super().__init__()
        self.backbone = backbone
        self.attention: nn.Module | None = None
        self.node_head: nn.Module | None = None

    def forward(self, x: Tensor, edges: Any, batch: Tensor, y: Tensor) -> tuple[Any, ...]:
        h = self.encode(x, edges, batch, y)
        z, pooling_loss = self.backbone.readout(h, x, edges, batch)
        return h, self.backbone.head(z), pooling_loss

    def encode(self, x: Tensor, edges: Any, batch: Tensor, y: Tensor) -> Tensor:
        h = self.backbone.encode(x, edges)
        return self.attention(h, y, batch) if self.attention else h


def as_data(fold: Fold, graph_ids: np.ndarray) -> list[Data]:
    graphs, features = fold.graphs, fold.features
    spans = (slice(*graphs.node_ptr[g : g + 2]) for g in graph_ids)
    return [
        Data(
            x=torch.from_numpy(features.gather_rows(span)),
            edge_index=torch.from_numpy(graphs.arcs_of(g)),
            y=torch.tensor([fold.labels[g]]),
            types=torch.from_numpy(graphs.node_types[span]),
        )
        for g, span in zip(graph_ids, spans, strict=True)
    ]


@dataclass(frozen=True)
class Tuning:
    """Batches collated once, fused Adam and cached teacher targets, and perhaps these two."""

    csr: bool
    compiled: bool


class Script:
    def __init__(
        self, fold: Fold, backbone: str, architecture: dict[str, Any], tuning: Tuning | None
    ) -> None:
        self.fold, self.tuning = fold, tuning
        self.make_backbone = lambda: PEERS[backbone](fold.task, **architecture)
        self.parts = {name: as_data(fold, ids) for name, ids in vars(fold.split).items()}

    def build(self, method: str, setting: float, teacher: Net | None) -> Net:
        net, fold = Net(self.make_backbone()), self.fold
        channels = net.backbone.node_channels
        if method == "teacher":
            net.attention = LabelAttention(channels, net.backbone.width, fold.classes, setting)
        if method == "mtrl":
            net.node_head = nn.Linear(channels, len(fold.graphs.type_labels))
        if teacher:
            net.backbone.head.load_state_dict(teacher.backbone.head.state_dict())
        if self.tuning and self.tuning.compiled:
            net.compile(dynamic=True)
        return net.to(fold.device)

    def loaders(self, net: Net, batch_size: int) -> dict[str, Any]:
        loaders: dict[str, Any] = {
            name: DataLoader(graphs, batch_size, shuffle=name == "train")
            for name, graphs in self.parts.items()
        }
        if self.tuning:
            for name, loader in loaders.items():
                loaders[name] = [data.to(self.fold.device) for data in loader]
                for data in loaders[name]:
                    data.edges = net.backbone.precompute(
                        data.edge_index, len(data.x), self.tuning.csr
                    )
        return loaders

    def inputs(self, data: Data) -> list[Any]:
        if not self.tuning:
            data.edges = data.to(self.fold.device).edge_index
        return [data.x, data.edges, data.batch, data.y]

    def fit(
        self,
        net: Net,
        loaders: dict[str, Any],
        schedule: Schedule,
        rate: float,
        weight: float,
        teacher: Net | None,
    ) -> np.ndarray:
        """Returns the test classes of the best epoch, whose weights it keeps."""
        options = {"weight_decay": schedule.weight_decay, "fused": bool(self.tuning) or None}
        optimiser = torch.optim.Adam(net.parameters(), rate, **options)  # type: ignore[arg-type]
        if teacher and self.tuning:
            for data in loaders["train"]:
                data.target = self.target(teacher, data)
        best_loss = math.inf
        for _ in range(schedule.epochs):
            net.train()
            if self.tuning:
                random.shuffle(loaders["train"])
            for data in loaders["train"]:
                optimiser.zero_grad()
                self.loss(net, data, weight, teacher).backward()
                optimiser.step()
            logits, labels = self.predict(net, loaders["validation"])
            loss = functional.cross_entropy(logits, labels).item()
            classes = logits[:0] if net.attention else self.predict(net, loaders["test"])[0]
            if loss < best_loss:
                best_loss, best, weights = loss, classes, copy.deepcopy(net.state_dict())
        net.load_state_dict(weights)
        return best.argmax(dim=1).numpy(force=True)

    def loss(self, net: Net, data: Data, weight: float, teacher: Net | None) -> Tensor:
        x, *others = self.inputs(data)
        if net.node_head:
            hidden = torch.randperm(len(x))[: math.ceil(HIDDEN_SHARE * len(x))]
            x = x.clone()
            x[hidden, : self.fold.task.label_channels] = 0
        h, logits, pooling_loss = net(x, *others)
        loss = functional.cross_entropy(logits, data.y)
        if pooling_loss is not None:
            loss = loss + pooling_loss
        if net.node_head:
            loss = loss + weight * functional.cross_entropy(
                net.node_head(h[hidden]), data.types[hidden]
            )
        if teacher:
            target = data.target if self.tuning else self.target(teacher, data)
            loss = loss + weight * functional.mse_loss(h, target)
        return loss

    @torch.no_grad()
    def target(self, teacher: Net, data: Data) -> Tensor:
        return teacher.encode(*self.inputs(data))

    @torch.no_grad()
    def predict(self, net: Net, loader: Any) -> tuple[Tensor, Tensor]:
        net.eval()
        logits, labels = zip(
            *((net(*self.inputs(data))[1], data.y) for data in loader), strict=True
        )
        return torch.cat(logits), torch.cat(labels)
