"""LAD-GNN with the distillation loss of its authors' code, on our models."""

from torch import Tensor
from torch.nn import functional

from ladgnn.methods.base import Losses, Method, graph_losses
from ladgnn.methods.lad import Student
from ladgnn.nn.batch import Batch
from ladgnn.nn.ops.distance import mean_squared_error
from ladgnn.training.fold import Fold


class PooledStudent(Student):
    """Matches the teacher's L2-normalised graph vectors instead of its node embeddings."""

    def ask(self, teacher: Method, fold: Fold) -> Tensor:
        return fold.tabulate(
            lambda batch: functional.normalize(teacher(batch).z),
            fold.split.train,
            self.backbone.graph_channels,
        )

    def losses(self, batch: Batch) -> Losses:
        output = self(batch)
        z = functional.normalize(output.z)
        distillation = mean_squared_error(z, self.targets, batch.graph_ids)
        return graph_losses(output, batch.y) | {"distillation": distillation}
