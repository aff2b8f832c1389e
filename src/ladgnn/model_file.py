"""A ready-to-use model: the networks of all folds and seeds, with all that they need. No torch."""

import json
import zipfile
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ladgnn.cells import Cell
from ladgnn.data.graphs import load_dataset
from ladgnn.data.reading import Columns, load_notes
from ladgnn.data.splits import read_splits
from ladgnn.errors import LadgnnError
from ladgnn.files import check_format
from ladgnn.runs import best_on_validation, save_described

MAX_BYTES = 4 * 2**30


@dataclass(frozen=True)
class ModelFile:
    classes: list[str]
    columns: Columns
    records: list[dict[str, Any]]  # per network: its run, task, feature recipe and provenance
    weights: list[dict[str, np.ndarray]]
    class_values: dict[str, Any] = field(default_factory=dict)  # Python labels by class name
    parameters: dict[str, Any] = field(default_factory=dict)  # of GraphClassifier
    name: str = "the model"  # for messages; not stored

    def save(self, path: Path) -> None:
        about = {
            "classes": self.classes,
            "columns": asdict(self.columns),
            "records": self.records,
            "class_values": self.class_values,
            "parameters": self.parameters,
        }
        arrays: dict[str, Any] = {
            f"{member}/{name}": values
            for member, weights in enumerate(self.weights)
            for name, values in weights.items()
        }
        save_described(path, "model", about, arrays)


def gather(seeds: list[Cell]) -> ModelFile:
    """The model of one backbone and method, from its cell for each seed."""
    store, folds = Path(seeds[0].graphs), len(read_splits(Path(seeds[0].splits)))
    chosen = [best_on_validation(cell.runs, k) for cell in seeds for k in range(folds)]
    notes = load_notes(store)
    return ModelFile(
        load_dataset(store).classes,
        notes.columns,
        [result.record for result in chosen],
        [result.arrays("weights/") for result in chosen],
        notes.class_values,
        {"backbone": seeds[0].backbone, "method": seeds[0].method},
    )


def read_model(path: Path) -> ModelFile:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise LadgnnError(f"{path}: unpacks past a model's limit of {MAX_BYTES >> 30} GiB.")
        with np.load(path) as stored:
            about = json.loads(stored["model"].tobytes())
            check_format(path, about["format"])
            weights: list[dict[str, np.ndarray]] = [{} for _ in about["records"]]
            for key in set(stored.files) - {"model"}:
                member, _, name = key.partition("/")
                weights[int(member)][name] = stored[key]
        _check_weights(weights)
        return ModelFile(
            about["classes"],
            Columns(**about["columns"]),
            about["records"],
            weights,
            about.get("class_values", {}),
            about.get("parameters", {}),
            str(path),
        )
    except OSError as error:
        raise LadgnnError(f"{path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
        raise LadgnnError(f"{path}: is not a ladgnn model, or is damaged ({error}).") from error


def _check_weights(members: list[dict[str, np.ndarray]]) -> None:
    if not members or not all(members):
        raise ValueError("weights are missing")
    for index, weights in enumerate(members):
        for name, values in weights.items():
            if np.isnan(values).any():
                raise ValueError(f"the weights {index}/{name} hold NaN")
