"""A control for LAD-GNN: if this teacher helps as much, the label is not what helps."""

import torch
from torch import Tensor

from ladgnn.methods.lad import Teacher
from ladgnn.nn.batch import Batch


class ConstantLabelTeacher(Teacher):
    """Is told that every graph belongs to class 0, and still has to predict the true class."""

    def label(self, batch: Batch) -> Tensor:
        return torch.zeros_like(batch.y)
