"""GCN (Kipf and Welling 2017)."""

from ladgnn.nn.backbones.base import Task
from ladgnn.nn.backbones.stack import ConvStack
from ladgnn.nn.layers import GCNConv


class GCN(ConvStack):
    def __init__(self, task: Task, width: int, layers: int, dropout: float) -> None:
        super().__init__(task, GCNConv, width, layers, dropout)
