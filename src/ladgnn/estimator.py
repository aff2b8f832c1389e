"""A scikit-learn classifier over PyG graphs, trained by the workflow's own planner and jobs."""

import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted

from ladgnn.catalog import BACKBONES, METHODS
from ladgnn.data.folding import hold_out
from ladgnn.data.formats import group_graphs
from ladgnn.data.pyg import (
    collect_graphs,
    encode_label_values,
    get_label_values,
    read_graphs,
    read_labeled_graphs,
)
from ladgnn.data.reading import Reading, save_reading
from ladgnn.data.splits import Split, write_splits
from ladgnn.definitions import is_custom, register_in_memory, resolve
from ladgnn.ensemble import Ensemble
from ladgnn.errors import LadgnnError
from ladgnn.model_file import ModelFile, gather, read_model
from ladgnn.planning.config import complete_config, merged, to_builtin_types
from ladgnn.planning.runs import Protocol, RunPlanner
from ladgnn.training.job import train_folds

VALIDATION_ONE_IN = 9


class GraphClassifier(ClassifierMixin, BaseEstimator):
    """Trains one backbone with one method. A ninth of the graphs chooses the epoch and settings.

    backbone: a name, or a class built as `backbone(in_channels)` and called as `(x, edge_index)`
    method: a name, or a subclass of `ladgnn.methods.base.Method`
    seeds: how many networks to train and average
    config: further settings, with the keys of the workflow's config; your own class is named "own"
    """

    def __init__(
        self,
        backbone: Any = "gin",
        method: Any = "plain",
        epochs: int = 300,
        seeds: int = 1,
        device: str = "cpu",
        config: dict[str, Any] | None = None,
    ) -> None:
        self.backbone, self.method, self.epochs = backbone, method, epochs
        self.seeds, self.device, self.config = seeds, device, config

    def fit(self, graphs: Any, y: Any = None) -> Self:
        """Train on `graphs`, with the labels `y` or their own. Unlabeled graphs are left out."""
        reading = group_graphs(read_labeled_graphs(graphs, y), group_duplicates=True)
        if skipped := reading[1].skipped:
            _, location, reason = skipped[0]
            message = f"{len(skipped)} graph(s) are left out, such as {location}, which {reason}."
            warnings.warn(message, stacklevel=2)
        with tempfile.TemporaryDirectory() as directory, _own_torch_state():
            stored = self._train(reading, Path(directory))
            run = stored.records[0]["run"]
            code = [resolve(run[key]) for key in ("backbone", "method") if is_custom(run[key])]
            parameters = stored.parameters | {"config": to_builtin_types(self.config)}
            self._set_model(replace(stored, parameters=parameters), code)
        return self

    def _set_model(self, stored: ModelFile, code: Sequence[Any]) -> None:
        self.stored_, self.ensemble_ = stored, Ensemble(stored, code)
        values = [stored.class_values.get(name, name) for name in stored.classes]
        self.classes_ = np.array(values)

    def predict_proba(self, graphs: Any) -> np.ndarray:
        """[graphs, classes]. A graph without nodes gets NaN."""
        check_is_fitted(self)
        dataset, notes = read_graphs(graphs, self.ensemble_.columns)
        return self.ensemble_.probabilities(dataset.graphs, notes, "the input")

    def predict(self, graphs: Any) -> np.ndarray:
        probabilities = self.predict_proba(graphs)
        if len(empty := np.flatnonzero(np.isnan(probabilities[:, 0]))):
            raise LadgnnError(f"graph {empty[0]} has no nodes, so it has no class.")
        return self.classes_[probabilities.argmax(axis=1)]

    def score(self, graphs: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the accuracy on the labeled graphs. `y` defaults to each graph's own."""
        graphs = collect_graphs(graphs)
        values = get_label_values(graphs, y)
        # Encoding both together makes 1, 1.0 and "1" equal, as they are in `fit`.
        predicted = get_label_values(graphs, self.predict(graphs))
        both = pd.concat([values, predicted, pd.Series(self.classes_)], ignore_index=True)
        expected, actual, _ = np.split(encode_label_values(both), [len(graphs), 2 * len(graphs)])
        weights = (expected >= 0) * (1 if sample_weight is None else np.asarray(sample_weight))
        if not weights.any():
            raise LadgnnError("score needs labels: pass y, or give each graph its own.")
        return float(accuracy_score(expected, actual, sample_weight=weights))

    def save(self, path: str | Path) -> None:
        """In the format of `ladgnn compare`'s models."""
        check_is_fitted(self)
        self.stored_.save(Path(path).expanduser())

    @classmethod
    def load(cls, path: str | Path, code: Sequence[Any] = ()) -> Self:
        """Load a saved model. `code` lists its custom classes, or the files that hold them."""
        stored, model = read_model(Path(path).expanduser()), cls()
        with _own_torch_state():
            model._set_model(stored, code)
        runs = [record["run"] for record in stored.records]
        parameters = {
            "epochs": runs[0]["schedule"]["epochs"],
            "seeds": len({run["seed"] for run in runs}),
        }
        registries: dict[str, Any] = {"backbone": BACKBONES, "method": METHODS}
        for key, definition in model.ensemble_.definitions.items():
            # A format 1 model stores only the class.
            names = [n for n, entry in registries[key].items() if entry.definition == definition]
            if is_custom(definition):
                parameters[key] = resolve(definition)
            elif name := stored.parameters.get(key) or next(iter(names), None):
                parameters[key] = name
        return model.set_params(**parameters, config=stored.parameters.get("config"))

    def _train(self, reading: Reading, scratch: Path) -> ModelFile:
        save_reading(reading, scratch / "graphs")
        labels = reading[0].labels
        usable, groups = np.flatnonzero(labels >= 0), reading[1].groups
        train, validation = hold_out(labels, usable, VALIDATION_ONE_IN, 0, groups)
        if not len(validation):
            raise LadgnnError(f"fit needs at least 5 labeled graphs, got {len(train)}.")
        write_splits([Split(train, validation, train[:0])], splits := scratch / "splits.json")
        settings = {
            "results": str(scratch),
            "sources": {"data": str(scratch / "graphs")},
            "split_files": {"data": str(splits)},
            "seeds": self.seeds,
            "device": self.device,
            "training": {"epochs": self.epochs},
        }
        for key, choice in [("backbones", self.backbone), ("methods", self.method)]:
            settings[key] = [choice if isinstance(choice, str) else "own"]
            if not isinstance(choice, str):
                settings[f"own_{key}"] = {"own": _register_class(choice)}
        config = complete_config(merged(settings, self.config or {}))
        planner = RunPlanner(config)
        cells = planner.cells("data", config["backbones"][0], config["methods"][0], "", Protocol())
        if cells[0].refusal:
            raise LadgnnError(f"{cells[0].refusal}.")
        for planned in planner.runs.values():  # each comes after those that it needs
            train_folds(replace(planned.run, splits=str(splits)), [0], self.device)
        return gather([replace(cell, splits=str(splits)) for cell in cells])


def _register_class(factory: Any) -> str:
    if isinstance(factory, torch.nn.Module):
        raise LadgnnError(
            f"pass the class {type(factory).__name__}, so that each training builds its own."
        )
    if not callable(factory):
        raise LadgnnError(f"backbone and method are names or classes, got {factory!r}.")
    return register_in_memory(factory)


@contextmanager
def _own_torch_state() -> Iterator[None]:
    """Training seeds torch and sets its threads, which are the caller's to keep."""
    threads = torch.get_num_threads()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)
