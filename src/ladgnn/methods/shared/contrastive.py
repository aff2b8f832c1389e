"""Pre-training without labels, then a linear classifier on the frozen graph vectors."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ladgnn.logs import log
from ladgnn.methods.base import Method, Objective, Output
from ladgnn.methods.shared.views import side_stream
from ladgnn.nn.backbones.base import Backbone, Task
from ladgnn.nn.batch import Batch
from ladgnn.nn.layers import MLP, Linear
from ladgnn.training.adam import FlatAdam
from ladgnn.training.fold import Fold
from ladgnn.training.loop import finite_values, train_epoch
from ladgnn.training.schedule import Schedule

RATE, PROJECTED = 1e-3, 64
REVIEWED_SHARE = 0.2


def contrastive_loss(u: Tensor, v: Tensor, temperature: float) -> Tensor:
    """mean_i [-s_ii + log sum_{j != i} exp(s_ij)], s_ij = cos(u_i, v_j) / temperature."""
    return _from_similarities(_similarities(u, v) / temperature)


def symmetric_loss(u: Tensor, v: Tensor, temperature: float) -> Tensor:
    s = _similarities(u, v) / temperature
    return (_from_similarities(s) + _from_similarities(s.T)) / 2


def _similarities(u: Tensor, v: Tensor) -> Tensor:
    return functional.normalize(u) @ functional.normalize(v).T


def _from_similarities(s: Tensor) -> Tensor:
    if len(s) < 2:
        return 0 * s.sum()  # one graph has nothing to be told apart from
    others = s.masked_fill(torch.eye(len(s), dtype=torch.bool, device=s.device), -torch.inf)
    return (others.logsumexp(dim=1) - s.diagonal()).mean()


class Pretext(Objective):
    """A task without labels. It holds the encoder, and networks that pre-training alone needs."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model: Method = model
        self.device = next(model.parameters()).device
        self.rng = side_stream()

    def projector(self) -> nn.Module:
        return MLP(self.model.backbone.graph_channels, PROJECTED, PROJECTED)

    def vectors(self, batch: Batch) -> Tensor:
        return self.model.embed(batch)[1]

    def prepare(self, fold: Fold) -> None:
        """Work to do once, before the first epoch."""

    def review(self, batches: Iterable[Batch]) -> None:
        """Work to do after each epoch, for which a fifth of an epoch's batches is on offer."""


class Pretrained(Method):
    """`prepare` pre-trains on the fold's training graphs. The loop then fits the classifier."""

    pretext: type[Pretext]
    epochs: int
    batch_size: int
    mean: Tensor
    spread: Tensor

    def __init__(self, backbone: Backbone, task: Task, setting: float) -> None:
        super().__init__(backbone, task, setting)
        backbone.head = nn.Identity()
        self.classifier = Linear(backbone.graph_channels, task.classes).requires_grad_(False)
        self.register_buffer("mean", torch.zeros(backbone.graph_channels))
        self.register_buffer("spread", torch.ones(backbone.graph_channels))
        self.known: Tensor | None = None  # the frozen vectors of the fold's graphs, while it trains

    def frozen_vectors(self, batch: Batch) -> Tensor:
        return self.embed(batch)[1]

    def prepare(self, fold: Fold, schedule: Schedule, teacher: Any) -> Fold:
        self.pretrain(replace(fold, labels=np.full_like(fold.labels, -1)), schedule.epochs)
        self.eval().requires_grad_(False)
        self.classifier.requires_grad_(True)
        every_graph = np.concatenate([*vars(fold.split).values()])
        self.known = fold.tabulate(self.frozen_vectors, every_graph, self.backbone.graph_channels)
        train = self.known[fold.split.train]
        self.mean, self.spread = train.mean(dim=0), train.std(dim=0, correction=0)
        self.spread[self.spread <= 1e-4 * self.spread.max()] = torch.inf  # a constant says nothing
        return fold

    def pretrain(self, fold: Fold, most_epochs: int) -> None:
        pretext = self.pretext(self).to(fold.device)
        pretext.prepare(fold)
        optimiser, name = FlatAdam(pretext, 0), f"{type(self).__name__} pre-training"
        stream = fold.shuffled_batches(self.batch_size, pretext.rng)
        steps = math.ceil(len(fold.split.train) / self.batch_size)
        for epoch in range(min(self.epochs, most_epochs)):
            losses = train_epoch(pretext, optimiser, islice(stream, steps), RATE)
            log.debug("%s: epoch %d, %s", name, epoch + 1, finite_values(losses, name, epoch))
            offered = fold.shuffled_batches(self.batch_size, pretext.rng)
            pretext.review(islice(offered, math.ceil(REVIEWED_SHARE * steps)))

    def forward(self, batch: Batch, nodes: bool = False) -> Output:
        z = self.frozen_vectors(batch) if self.known is None else self.known[batch.graph_ids]
        return Output(batch.x[:0], z, self.classifier((z - self.mean) / self.spread), None)
