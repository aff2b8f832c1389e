"""What is timed: one fold of a dataset, a backbone and a method, for a fixed number of epochs."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ladgnn.data.features import build_features
from ladgnn.data.folding import stratified_splits
from ladgnn.data.graphs import Dataset, load_dataset
from ladgnn.planning.config import complete_config
from ladgnn.training.fold import Fold, without_test_labels
from ladgnn.training.schedule import Schedule

CONFIG = complete_config({})
BACKBONES = ["gcn", "gat", "sage", "gin", "dgcnn", "sagpool"]
DATASETS = ["MUTAG", "NCI1", "PROTEINS", "IMDB-BINARY", "COLLAB", "REDDIT-BINARY"]
SAMPLE_SIZE, SAMPLE_GRAPHS = 500_000, 160  # a set with more nodes and arcs is sampled
STEPS, FEWEST_EPOCHS = 100, 4
RATE = CONFIG["teacher"]["rate"]
# The trainings of each method, each with its setting if it has one.
STAGES: dict[str, dict[str, list[float]]] = {
    "plain": {"plain": []},
    "lad": {"teacher": [CONFIG["teacher"]["tau"]], "lad": [0.1]},
    "mtrl": {"mtrl": [1.0]},
}


@dataclass(frozen=True)
class Workload:
    dataset: str
    backbone: str
    method: str
    store: Path
    device: str
    epochs: int | None = None  # None takes about STEPS steps
    fold: int = 0
    whole: bool = False  # never a sample, however large the set

    @property
    def architecture(self) -> dict[str, Any]:
        special = CONFIG["architecture_by_dataset"].get(self.dataset, {})
        return CONFIG["architecture"][self.backbone] | special.get(self.backbone, {})

    def load(self) -> tuple[Fold, Schedule, np.ndarray]:
        """The fold, the schedule, and the test labels."""
        dataset = load_dataset(self.store)
        size = len(dataset.graphs.degrees) + len(dataset.graphs.neighbours)
        is_large = size > SAMPLE_SIZE and not self.whole
        chosen = _sampled(dataset) if is_large else dataset
        folds = min(CONFIG["folds"], int(np.bincount(chosen.labels[chosen.labels >= 0]).min()))
        split = stratified_splits(chosen, max(3, folds), 0)[self.fold]
        features = build_features(dataset.graphs, split.train, "standard")
        labels, device = without_test_labels(dataset, split), torch.device(self.device)
        fold = Fold(dataset.graphs, features, split, labels, len(dataset.classes), device)
        steps = math.ceil(len(split.train) / CONFIG["training"]["batch_size"])
        epochs = self.epochs or max(FEWEST_EPOCHS, 0 if is_large else STEPS // steps)
        schedule = Schedule(**CONFIG["training"] | {"epochs": epochs, "patience": None})
        return fold, schedule, dataset.labels[split.test]


def _sampled(dataset: Dataset) -> Dataset:
    left_out = np.random.default_rng(0).permutation(len(dataset.labels)) >= SAMPLE_GRAPHS
    return replace(dataset, labels=np.where(left_out, -1, dataset.labels))


def cells(dataset: str) -> list[tuple[str, str]]:
    """Backbone and method."""
    extra = [("gin", "mtrl"), ("diffpool", "plain"), ("mewispool", "plain")]
    both = [(backbone, method) for backbone in BACKBONES for method in ("plain", "lad")]
    return both + extra if dataset == "NCI1" else both
