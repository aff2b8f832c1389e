"""Two ways in which the LAD-GNN authors' code lets test graphs reach training."""

import copy

from ladgnn.data.features import Features
from ladgnn.methods.base import Method
from ladgnn.runs import FoldResult, Run
from ladgnn.training.adam import FlatAdam
from ladgnn.training.fold import Fold
from ladgnn.training.trainer import Trainer


class OneTeacher(Trainer):
    """The first split's teacher serves all splits, though it trained on their test graphs."""

    def features(self, k: int) -> Features:
        return super().features(0)  # the columns that this teacher knows

    def teacher(self, k: int) -> FoldResult | None:
        return super().teacher(0)


class CarriedOver(OneTeacher):
    """Also builds the model and its optimiser once, and trains on through all the splits."""

    def __init__(self, run: Run, device: str) -> None:
        super().__init__(run, device)
        self.carried: tuple[Method, FlatAdam] | None = None
        self.splits_trained = 0

    def start(self, fold: Fold, teacher: Method | None) -> tuple[Method, FlatAdam, Fold]:
        if self.carried is None:
            self.carried = super().start(fold, teacher)[:2]
        else:
            model = self.carried[0]
            head = copy.deepcopy(model.backbone.head.state_dict())
            model.prepare(fold, self.schedule, teacher)  # for this split's targets
            model.backbone.head.load_state_dict(head)  # which must not reset the head
        return *self.carried, fold

    def train(self, k: int) -> tuple[dict, dict]:
        # A resumed job has to replay the splits that came before.
        for earlier in range(self.splits_trained, k):
            super().train(earlier)
        self.splits_trained = k + 1
        return super().train(k)
