"""Distillation of logits (Hinton et al. 2015), from a plainly trained model of the same shape."""

from torch import Tensor
from torch.nn import functional

from ladgnn.methods.base import Losses, Method, graph_losses
from ladgnn.nn.batch import Batch
from ladgnn.training.fold import Fold
from ladgnn.training.schedule import Schedule

TEMPERATURE = 2


def soft_loss(student: Tensor, teacher: Tensor) -> Tensor:
    """T^2 KL(softmax(teacher / T) || softmax(student / T)), for logits [B, classes]."""
    ours, theirs = ((logits / TEMPERATURE).log_softmax(dim=1) for logits in (student, teacher))
    return TEMPERATURE**2 * functional.kl_div(ours, theirs, reduction="batchmean", log_target=True)


class LogitDistillation(Method):
    """(1 - setting) CE + setting * the soft loss."""

    learns_from_plain = True

    def prepare(self, fold: Fold, schedule: Schedule, teacher: Method) -> Fold:
        self.loss_weights = {"graph": 1 - self.setting, "distillation": self.setting}
        self.targets = fold.tabulate(lambda b: teacher(b).logits, fold.split.train, fold.classes)
        return fold

    def losses(self, batch: Batch) -> Losses:
        output = self(batch)
        distillation = soft_loss(output.logits, self.targets.index_select(0, batch.graph_ids))
        return graph_losses(output, batch.y) | {"distillation": distillation}
