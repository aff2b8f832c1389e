"""IGSD (Zhang et al. 2023), reconstructed: self-distillation across a graph and its diffusion."""

import copy
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ladgnn.data.graphs import Graphs
from ladgnn.methods.base import Losses, Method
from ladgnn.methods.shared.contrastive import Pretext, Pretrained
from ladgnn.nn.backbones.base import Backbone, Task
from ladgnn.nn.batch import Adjacency, Batch, on_device
from ladgnn.nn.layers import MLP, Linear
from ladgnn.training.fold import Fold

KEPT = 16  # entries per row of the diffusion
PROJECTED, HIDDEN, DECAY, STUDENT_SHARE = 256, 512, 0.99, 0.5


def diffuse(graphs: Graphs, graph_ids: np.ndarray, teleport: float) -> tuple[Tensor, Tensor]:
    """The largest entries of each row of a (I - (1 - a) D^-1/2 (A + I) D^-1/2)^-1, both [N, KEPT].

    The first holds each entry's column less its row, and the second its value.
    """
    offsets = torch.zeros(len(graphs.degrees), KEPT, dtype=torch.int32)
    values = torch.zeros(offsets.shape)
    for g in graph_ids:
        first, size = graphs.node_ptr[g], int(graphs.sizes[g])
        a = torch.eye(size).index_put_(tuple(torch.from_numpy(graphs.arcs_of(g))), torch.ones(()))
        scale = a.sum(dim=1).rsqrt()
        s = teleport * torch.linalg.inv(
            torch.eye(size) - (1 - teleport) * scale[:, None] * a * scale
        )
        top = s.topk(min(KEPT, size))
        offsets[first : first + size, :size] = top.indices - torch.arange(size)[:, None]
        values[first : first + size, :size] = top.values
    return offsets, values


class SelfDistillation(Pretext):
    """Cross-entropy on the logits -L_ij, L_ij = d(h(z(G_i)), z'(G'_j)) + d(h(z(G'_i)), z'(G_j)).

    d = 2 - 2 cos, G' is the diffusion, and z' comes from the moving average of the student.
    """

    def __init__(self, model: IGSD) -> None:
        super().__init__(model)
        self.head = MLP(model.backbone.graph_channels, PROJECTED, PROJECTED)
        self.predictor = nn.Sequential(
            Linear(PROJECTED, HIDDEN), nn.PReLU(), Linear(HIDDEN, PROJECTED)
        )
        self.slow_head = copy.deepcopy(self.head).requires_grad_(False)
        self.slow = model.slow
        self.fast_parameters: list[Tensor] = [*model.backbone.parameters(), *self.head.parameters()]
        self.slow_parameters: list[Tensor] = [*self.slow.parameters(), *self.slow_head.parameters()]

    def prepare(self, fold: Fold) -> None:
        tables = diffuse(fold.graphs, fold.split.train, self.model.setting)
        self.offsets, self.values = (table.to(fold.device) for table in tables)

    def diffused(self, batch: Batch) -> Batch:
        rows = on_device(np.arange(len(batch.x) + 1), self.device)
        ends = self.offsets.index_select(0, batch.node_ids) + rows[:-1, None].int()
        weights = self.values.index_select(0, batch.node_ids).flatten()
        return replace(batch, adjacency=Adjacency(rows * KEPT, ends.flatten(), weights))

    def losses(self, batch: Batch) -> Losses:
        both = batch, self.diffused(batch)
        with torch.no_grad():
            torch._foreach_lerp_(self.slow_parameters, self.fast_parameters, 1 - DECAY)
            targets = [functional.normalize(self.slow_head(self.slow.embed(b)[1])) for b in both]
        guesses = [functional.normalize(self.predictor(self.head(self.vectors(b)))) for b in both]
        logits = 2 * (guesses[0] @ targets[1].T + guesses[1] @ targets[0].T) - 4
        return {"contrastive": -logits.log_softmax(dim=1).diagonal().mean()}


class IGSD(Pretrained):
    """`setting` is PageRank's teleport chance. The classifier reads both encoders' mean."""

    pretext, epochs, batch_size = SelfDistillation, 100, 64

    def __init__(self, backbone: Backbone, task: Task, teleport: float) -> None:
        super().__init__(backbone, task, teleport)
        self.slow = Method(copy.deepcopy(backbone), task).requires_grad_(False)

    def frozen_vectors(self, batch: Batch) -> Tensor:
        return torch.lerp(self.slow.embed(batch)[1], self.embed(batch)[1], STUDENT_SHARE)
