"""A baseline that passes no messages: a set of nodes, trained plainly."""

from torch import Tensor

from ladgnn.nn.backbones.base import MeanBackbone, Task
from ladgnn.nn.batch import Batch
from ladgnn.nn.layers import MLP, LinearReLU
from ladgnn.nn.ops.pooling import mean_pool

WIDTH = 64


class NodeSet(MeanBackbone):
    """MLP(sum_i ReLU(W x_i + b)). Where the inputs are degrees, it does see those."""

    def __init__(self, task: Task) -> None:
        super().__init__(WIDTH, node_channels=WIDTH)
        self.per_node = LinearReLU(task.in_channels, WIDTH)
        self.head = MLP(WIDTH, WIDTH, task.classes)

    def encode(self, batch: Batch) -> Tensor:
        return self.per_node(batch.x)

    def means(self, batch: Batch) -> Tensor:
        return mean_pool(self.encode(batch), batch.graphs)

    def from_means(self, means: Tensor, batch: Batch) -> Tensor:
        return means * batch.graphs.counts
