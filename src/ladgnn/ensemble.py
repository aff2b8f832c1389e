"""Predicts with a saved model."""

import importlib.util
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from ladgnn.catalog import BACKBONES, METHODS
from ladgnn.data.features import RARE_LABEL
from ladgnn.data.graphs import Graphs
from ladgnn.data.reading import Columns, Notes, Reading
from ladgnn.data.splits import Split
from ladgnn.definitions import get_class_name, own_file, register_in_memory, report_custom_errors
from ladgnn.errors import LadgnnError
from ladgnn.logs import log
from ladgnn.model_file import ModelFile
from ladgnn.training.fold import Fold
from ladgnn.training.loop import predict
from ladgnn.training.probes import matches_signature
from ladgnn.training.saved import rebuild, restore_task

BUILT_IN = {entry.definition for entry in BACKBONES.values()}
BUILT_IN |= {
    name for entry in METHODS.values() for name in (entry.definition, entry.network) if name
}


class Ensemble:
    """The mean of its networks' probabilities.

    Args:
        stored: The model file.
        code: The custom classes that the model uses, or the paths of their files.
    """

    def __init__(self, stored: ModelFile, code: Sequence[Any] = ()) -> None:
        self.classes, self.columns, self.name = stored.classes, stored.columns, stored.name
        try:
            self.definitions = _select_definitions(stored.records[0], stored.weights[0], code)
            with report_custom_errors(*self.definitions.values()):
                self.members = [
                    rebuild(_with_definitions(record, self.definitions), weights)
                    for record, weights in zip(stored.records, stored.weights, strict=True)
                ]
        except LadgnnError as error:
            raise LadgnnError(f"{stored.name}: {error}") from error
        except (LookupError, TypeError, ValueError) as error:
            raise LadgnnError(f"{stored.name}: is damaged ({error!r}).") from error

    def probabilities(self, graphs: Graphs, notes: Notes, source: str) -> np.ndarray:
        """[graphs, classes], with NaN for a graph that has no nodes."""
        self._check(graphs, notes.columns, source)
        usable, total = np.flatnonzero(graphs.sizes), np.zeros((len(graphs), len(self.classes)))
        split, labels = Split(usable[:0], usable[:0], usable), np.full(len(graphs), -1)
        for number, (model, recipe) in enumerate(self.members if len(usable) else []):
            fold = Fold(
                graphs, recipe.apply(graphs), split, labels, total.shape[1], torch.device("cpu")
            )
            with report_custom_errors(*self.definitions.values()):
                logits = predict(model, fold.batches(usable))
            total[usable] += logits.double().softmax(dim=1).numpy()
            log.debug("%s: network %d of %d is done", source, number + 1, len(self.members))
        if len(invalid := np.flatnonzero(np.isnan(total).any(axis=1))):
            raise LadgnnError(
                f"{source}, graph {notes.ids[invalid[0]]}: {self.name} gives NaN. Its weights are "
                "damaged, or the graph's attributes are far outside the range of the training data."
            )
        total[graphs.sizes == 0] = np.nan
        return total / len(self.members)

    def table(self, reading: Reading, source: str) -> pd.DataFrame:
        """A row for each input graph, in order."""
        graphs, notes = reading[0].graphs, reading[1]
        probabilities = self.probabilities(graphs, notes, source)
        owners = np.arange(len(graphs)).repeat(graphs.sizes)
        unseen = np.bincount(owners[self._unseen(graphs)], minlength=len(graphs))
        remarks = [f"{n} node(s) with a label never seen in training" if n else "" for n in unseen]
        predicted = np.array(self.classes, object)[probabilities.argmax(axis=1)]
        for position, _, reason in notes.skipped:
            if not graphs.sizes[position]:
                remarks[position], predicted[position] = reason, ""
        columns: dict[str, Any] = {
            "graph": range(len(graphs)),
            "id": notes.ids,
            "predicted": predicted,
        }
        columns |= {f"p_{name}": p for name, p in zip(self.classes, probabilities.T, strict=True)}
        return pd.DataFrame(columns | {"note": remarks})

    def _unseen(self, graphs: Graphs) -> np.ndarray:
        """[N]: whether a node has a label that no network knows."""
        unseen = np.zeros(len(graphs.type_labels), bool)
        for column, values in enumerate(graphs.type_labels.T):
            known = [value for _, recipe in self.members for value in recipe.vocabularies[column]]
            if RARE_LABEL not in known:
                unseen |= ~np.isin(values, known)
        return unseen[graphs.node_types]

    def _check(self, graphs: Graphs, found: Columns, source: str) -> None:
        def describe(columns: Columns) -> str:
            if columns.kind == "smiles":
                return "molecules from SMILES"
            labels, attributes = len(columns.labels), len(columns.attributes)
            counts = f"nodes with {labels} label(s) and {attributes} attribute(s)"
            # PyG renumbers labels, so they mean something else than in the files that it read.
            return f"{counts}, from PyG {columns.labels[:1]}" if columns.kind == "pyg" else counts

        if describe(found) != describe(self.columns):
            raise LadgnnError(
                f"{source}: holds {describe(found)}, but the model takes {describe(self.columns)}."
            )
        if found.kind != "smiles" and len(graphs) > 1 and self._unseen(graphs).all():
            raise LadgnnError(
                f"{source}: none of its node labels occurs in the model's training data."
            )


def _with_definitions(record: dict[str, Any], definitions: dict[str, str]) -> dict[str, Any]:
    return record | {"run": record["run"] | definitions}


def _select_definitions(
    record: dict[str, Any], weights: dict[str, np.ndarray], code: Sequence[Any]
) -> dict[str, str]:
    """Return the backbone and method, among the built-in ones and `code`, that trained `record`."""
    candidates = [
        {"backbone": backbone, "method": method}
        for backbone, method in product(
            *(_list_candidates(record["run"][key], code) for key in ("backbone", "method"))
        )
    ]
    if "signature" not in record:  # built-in classes, or a format 1 model
        if len(candidates) > 1:
            raise LadgnnError("several of the given classes have its class's name. Pass only one.")
        return candidates[0]
    cause = "it gives other outputs"
    for definitions in candidates:
        try:
            with report_custom_errors(*definitions.values()):
                model = rebuild(_with_definitions(record, definitions), weights)[0]
                if matches_signature(model, restore_task(record), record["signature"]):
                    return definitions
        except LadgnnError as error:
            cause = str(error).rstrip(".")
    raise LadgnnError(
        f"the given code is not the code that it was trained with: {cause}. Pass that version."
    )


def _list_candidates(definition: str, code: Sequence[Any]) -> list[str]:
    """A model file names classes, but it never decides what code is run."""
    if definition in BUILT_IN:
        return [definition]
    file, name = own_file(definition), get_class_name(definition)
    classes = [register_in_memory(item) for item in code if callable(item)]
    candidates = [candidate for candidate in classes if get_class_name(candidate) == name]
    module = "" if file or definition.startswith("memory") else definition.partition(":")[0]
    for path in (Path(item).expanduser() for item in code if not callable(item)):
        if not path.is_file():
            raise LadgnnError(f"{path}: No such file.")
        if module and _is_file_of_module(path, module):
            candidates.append(definition)
        elif path.name == file.name if file else _mentions_name(path, name):
            candidates.append(f"{path.resolve()}:{name}")
    if not candidates:
        needed = file.name if file else "the file that defines it"
        raise LadgnnError(f"uses the class {name}. Pass {needed} with --code, or in `code`.")
    return list(dict.fromkeys(candidates))


def _is_file_of_module(path: Path, module: str) -> bool:
    """Return whether importing `module` loads `path`. This imports nothing."""
    top_level, *submodules = module.split(".")
    if (spec := importlib.util.find_spec(top_level)) is None:
        return False
    bases = [Path(root, *submodules) for root in spec.submodule_search_locations or []]
    files = [file for base in bases for file in (base / "__init__.py", base.with_suffix(".py"))]
    return path.resolve() in [file.resolve() for file in files or [Path(str(spec.origin))]]


def _mentions_name(path: Path, name: str) -> bool:
    return name.encode() in path.read_bytes()
