"""Trains one fold of a run."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ladgnn.data.features import Features, build_features
from ladgnn.data.graphs import load_dataset
from ladgnn.data.splits import read_splits
from ladgnn.definitions import get_class_name, is_custom, resolve
from ladgnn.methods.base import Method
from ladgnn.runs import FoldResult, Run, best_on_validation
from ladgnn.training.adam import FlatAdam
from ladgnn.training.device import describe_device, open_device
from ladgnn.training.fold import Fold, without_test_labels
from ladgnn.training.loop import fit
from ladgnn.training.probes import check_backbone, compute_signature
from ladgnn.training.saved import build_backbone, build_model, describe, load_model, rebuild
from ladgnn.training.schedule import Schedule


class Trainer:
    """Every fold gets its own features, its own teacher and fresh weights."""

    def __init__(self, run: Run, device: str) -> None:
        self.run = run
        self.device = open_device(device)
        self.schedule = Schedule(**run.schedule)
        self.dataset = load_dataset(Path(run.graphs))
        self.splits = read_splits(Path(run.splits))
        self.is_backbone_checked = False

    def features(self, k: int) -> Features:
        return build_features(self.dataset.graphs, self.splits[k].train, self.run.inputs)

    def fold(self, k: int) -> Fold:
        graphs, classes, split = self.dataset.graphs, len(self.dataset.classes), self.splits[k]
        labels = without_test_labels(self.dataset, split)
        return Fold(graphs, self.features(k), split, labels, classes, self.device)

    def teacher(self, k: int) -> FoldResult | None:
        if resolve(self.run.method).learns_from_plain:
            return best_on_validation(self.run.baselines, k)
        return FoldResult(self.run.teacher, k) if self.run.teacher else None

    def start(self, fold: Fold, teacher: Method | None) -> tuple[Method, FlatAdam, Fold]:
        model = build_model(self.run, fold.task).to(self.device)
        fold = model.prepare(fold, self.schedule, teacher)
        return model, FlatAdam(model, self.schedule.weight_decay), fold

    def train(self, k: int) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The record and the arrays to store for fold k."""
        run, fold, taught = self.run, self.fold(k), self.teacher(k)
        rate = run.rate or best_on_validation(run.baselines, k).record["rate"]
        teacher = load_model(taught).requires_grad_(False).to(self.device) if taught else None
        if is_custom(run.backbone) and not self.is_backbone_checked:
            build = partial(build_backbone, run, fold.task)
            check_backbone(build, fold.task, get_class_name(run.backbone))
            self.is_backbone_checked = True
        rng = np.random.default_rng([run.seed, k])
        torch.manual_seed(rng.integers(2**63))
        result = fit(*self.start(fold, teacher), self.schedule, rate, rng, f"{run.title}, fold {k}")

        record = describe(fold) | {
            "run": vars(run),
            "rate": rate,
            "best_epoch": result.best_epoch + 1,
            "epochs": len(result.epoch_test_classes),
            "validation_loss": result.curves["validation loss"][result.best_epoch],
            "validation_accuracy": result.curves["validation accuracy"][result.best_epoch],
            "device": describe_device(self.device),
        }
        weights = {name: value.numpy(force=True) for name, value in result.weights.items()}
        restored = rebuild(record, weights)[0]
        if (is_custom(run.backbone) or is_custom(run.method)) and not restored.reads_label:
            record["signature"] = compute_signature(restored, fold.task)
        return record, {
            "probabilities": result.test_probabilities,
            "epoch_classes": result.epoch_test_classes,
            **{f"curves/{name}": values for name, values in result.curves.items()},
            **{f"weights/{name}": values for name, values in weights.items()},
            **restored.to(self.device).extra_results(fold),
        }
