"""What the training loop may assume of a method."""

from typing import Any, NamedTuple

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from ladgnn.nn.backbones.base import Backbone, MeanBackbone, Task
from ladgnn.nn.batch import Batch
from ladgnn.training.fold import Fold
from ladgnn.training.schedule import Schedule

Losses = dict[str, Tensor]


class Output(NamedTuple):
    h: Tensor  # [N, node_channels]
    z: Tensor  # [B, graph_channels]
    logits: Tensor  # [B, classes]
    pooling_loss: Tensor | None


class Objective(nn.Module):
    """Anything that the loop can take a step on."""

    def __init__(self) -> None:
        super().__init__()
        self.loss_weights: dict[str, float] = {}  # 1 for each term that is not named

    def losses(self, batch: Batch) -> Losses:
        """The named, unweighted terms of the loss on one training batch."""
        raise NotImplementedError


class Method(Objective):
    """Ordinary supervised training. Other methods override what they change.

    `setting` is the one value that the method chooses on validation, if it has one.
    """

    reads_label = False  # such a model is never run on test graphs
    learns_from_plain = False  # whether its teacher is the fold's plainly trained model

    def __init__(self, backbone: Backbone, task: Task, setting: float = 0.0) -> None:
        super().__init__()
        self.backbone, self.task, self.setting = backbone, task, setting

    def prepare(self, fold: Fold, schedule: Schedule, teacher: Any) -> Fold:
        """The stage before the loop. It returns the fold to train on."""
        return fold

    def encode(self, batch: Batch) -> Tensor:
        return self.backbone.encode(batch)

    def means(self, batch: Batch, backbone: MeanBackbone) -> Tensor:
        return backbone.means(batch)

    def embed(self, batch: Batch, nodes: bool = False) -> tuple[Tensor, Tensor, Tensor | None]:
        """H, z and the pooling loss. Without `nodes`, H may be empty."""
        backbone = self.backbone
        if isinstance(backbone, MeanBackbone) and not nodes:
            return batch.x[:0], backbone.from_means(self.means(batch, backbone), batch), None
        h = self.encode(batch)
        return h, *backbone.readout(h, batch)

    def forward(self, batch: Batch, nodes: bool = False) -> Output:
        h, z, pooling_loss = self.embed(batch, nodes)
        return Output(h, z, self.backbone.head(z), pooling_loss)

    def losses(self, batch: Batch) -> Losses:
        return graph_losses(self(batch), batch.y)

    def extra_results(self, fold: Fold) -> dict[str, np.ndarray]:
        """Arrays to save beside the trained model's predictions."""
        return {}


def graph_losses(output: Output, targets: Tensor) -> Losses:
    """Cross-entropy with classes [B] or soft labels [B, classes], and any pooling loss."""
    losses = {"graph": functional.cross_entropy(output.logits, targets)}
    if output.pooling_loss is not None:
        losses["pooling"] = output.pooling_loss
    return losses
