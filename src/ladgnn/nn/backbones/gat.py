"""GAT (Velickovic et al. 2018)."""

from functools import partial

from ladgnn.errors import LadgnnError
from ladgnn.nn.backbones.base import Task
from ladgnn.nn.backbones.stack import ConvStack
from ladgnn.nn.layers import GATConv


class GAT(ConvStack):
    def __init__(self, task: Task, width: int, layers: int, dropout: float, heads: int) -> None:
        if width % heads:
            raise LadgnnError(f"architecture.gat: {heads} heads do not divide the width {width}.")
        super().__init__(task, partial(GATConv, heads=heads), width, layers, dropout)
