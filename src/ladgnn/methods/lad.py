"""LAD-GNN (Hong et al. 2024): a teacher that sees the label, distilled into an ordinary GNN."""

import torch
from torch import Tensor

from ladgnn.methods.base import Losses, Method, graph_losses
from ladgnn.nn.backbones.base import Backbone, MeanBackbone, Task
from ladgnn.nn.batch import Batch
from ladgnn.nn.label_attention import LabelAttention
from ladgnn.nn.ops.distance import mean_squared_error
from ladgnn.training.fold import Fold
from ladgnn.training.schedule import Schedule


class Teacher(Method):
    """The backbone with label attention between its node embeddings and its readout."""

    reads_label = True

    def __init__(self, backbone: Backbone, task: Task, tau: float) -> None:
        super().__init__(backbone, task)
        self.attention = LabelAttention(backbone.node_channels, backbone.width, task.classes, tau)

    def label(self, batch: Batch) -> Tensor:
        return batch.y

    def encode(self, batch: Batch) -> Tensor:
        return self.attention(self.backbone.encode(batch), self.label(batch), batch.graphs)

    def means(self, batch: Batch, backbone: MeanBackbone) -> Tensor:
        return self.attention(backbone.encode(batch), self.label(batch), batch.graphs, mean=True)


class Student(Method):
    """CE + lambda * mean((H - H_teacher)^2) (Eqs. 7 and 8), starting from the teacher's head."""

    targets: Tensor

    @torch.no_grad()
    def prepare(self, fold: Fold, schedule: Schedule, teacher: Method) -> Fold:
        self.loss_weights = {"distillation": self.setting}
        self.backbone.head.load_state_dict(teacher.backbone.head.state_dict())
        self.targets = self.ask(teacher, fold)  # once, because the teacher is frozen
        return fold

    def ask(self, teacher: Method, fold: Fold) -> Tensor:
        channels = self.backbone.node_channels
        return fold.tabulate(teacher.encode, fold.split.train, channels, per_node=True)

    def losses(self, batch: Batch) -> Losses:
        output = self(batch, nodes=True)
        distillation = mean_squared_error(output.h, self.targets, batch.node_ids)
        return graph_losses(output, batch.y) | {"distillation": distillation}
