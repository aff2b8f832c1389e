"""MTRL (Xie et al. 2020): graph and node classification trained together."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ladgnn.methods.base import Losses, Method, graph_losses
from ladgnn.nn.backbones.base import Backbone, Task
from ladgnn.nn.batch import Batch, on_device
from ladgnn.nn.layers import Linear
from ladgnn.nn.ops.gather import take
from ladgnn.training.fold import Fold
from ladgnn.training.schedule import Schedule

HIDDEN_SHARE = 0.15
PROBE_NODES = 20_000


class MultiTask(Method):
    """graph CE + alpha * mean node CE, with a linear node head on H.

    Where node labels are among the inputs, each step hides 15% of them and predicts only those.
    """

    node_types: Tensor

    def __init__(self, backbone: Backbone, task: Task, alpha: float) -> None:
        super().__init__(backbone, task)
        self.loss_weights = {"node": alpha}
        self.label_channels = task.label_channels
        self.node_head = Linear(backbone.node_channels, task.node_types)

    def prepare(self, fold: Fold, schedule: Schedule, teacher: Any) -> Fold:
        self.node_types = on_device(fold.graphs.node_types, fold.device)
        return fold

    def losses(self, batch: Batch) -> Losses:
        targets = self.node_types[batch.node_ids]
        if self.label_channels:
            nodes = len(targets)
            hidden = torch.randperm(nodes, device=targets.device)[: math.ceil(HIDDEN_SHARE * nodes)]
            x = batch.x.clone()
            x[:, : self.label_channels].index_fill_(0, hidden, 0)
            output = self(replace(batch, x=x), nodes=True)
            h, targets = take(output.h, hidden), targets[hidden]
        else:
            output = self(batch, nodes=True)
            h = output.h
        node_loss = functional.cross_entropy(self.node_head(h), targets)
        return graph_losses(output, batch.y) | {"node": node_loss}

    @torch.no_grad()
    def extra_results(self, fold: Fold) -> dict[str, np.ndarray]:
        """Predicted node labels, when the inputs do not already hold them."""
        if self.label_channels:
            return {}
        train, test = (
            torch.cat([self.encode(batch) for batch in fold.batches(graph_ids)])
            for graph_ids in (fold.split.train, fold.split.test)
        )
        results = {
            "train_nodes": self.node_head(train).argmax(dim=1).numpy(force=True),
            "test_nodes": self.node_head(test).argmax(dim=1).numpy(force=True),
        }
        if self.loss_weights["node"] == 0:
            targets = fold.graphs.node_types[fold.graphs.nodes_of(fold.split.train)]
            results["probed_test_nodes"] = _probe(
                train.numpy(force=True), targets, test.numpy(force=True)
            )
        return {name: classes.astype(np.int32) for name, classes in results.items()}


def _probe(train: np.ndarray, targets: np.ndarray, test: np.ndarray) -> np.ndarray:
    """What a linear classifier reads from embeddings that were never trained on node labels."""
    from sklearn.linear_model import RidgeClassifier  # slow to import, and seldom needed
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    sample = np.random.default_rng(0).permutation(len(train))[:PROBE_NODES]
    probe = make_pipeline(StandardScaler(), RidgeClassifier())
    return probe.fit(train[sample].astype(np.float64), targets[sample]).predict(test)
