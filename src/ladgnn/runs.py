"""A run's description, and the files that its folds leave. No torch."""

import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ladgnn.data.graphs import stored_checksum
from ladgnn.errors import LadgnnError
from ladgnn.files import FORMAT_VERSION, atomic, check_format, file_checksum


@dataclass(frozen=True)
class Run:
    """One setting and seed, trained on every fold. Classes are named as `module:Class`."""

    title: str
    folder: str
    graphs: str
    splits: str
    inputs: str
    backbone: str
    architecture: dict[str, Any]
    method: str
    settings: dict[str, float]
    schedule: dict[str, Any]
    seed: int
    code: str  # a hash of the code that trains it
    trainer: str
    rate: float | None = None  # None takes, in each fold, the rate of the best of `baselines`
    baselines: list[str] = field(default_factory=list)
    teacher: str | None = None

    def to_json(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)


@dataclass(frozen=True)
class FoldResult:
    """One finished fold: a compressed .npz file of plain arrays, one of which is a JSON record."""

    folder: str
    fold: int

    @property
    def path(self) -> Path:
        return Path(self.folder) / f"fold{self.fold}.npz"

    def save(self, record: dict[str, Any], arrays: dict[str, Any]) -> None:
        save_described(self.path, "record", record, arrays)

    @cached_property
    def record(self) -> dict[str, Any]:
        record = json.loads(self["record"].tobytes())
        check_format(self.path, record["format"])
        return record

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays(name)[""]

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        """The arrays whose names start with `prefix`, by the rest of their names."""
        try:
            with self.path.open("rb") as file, np.load(file) as stored:
                names = [name for name in stored.files if name.startswith(prefix)]
                return {name.removeprefix(prefix): stored[name] for name in names}
        except FileNotFoundError as error:
            for part in ("all", self.fold):
                if (failure := self.path.with_name(f"{part}.failed")).exists():
                    raise LadgnnError(failure.read_text(encoding="utf-8")) from error
            raise UnreadableFoldError(self, "is missing") from error
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError) as error:
            raise UnreadableFoldError(self, "is damaged") from error


class UnreadableFoldError(LadgnnError):
    """A missing or damaged fold. The workflow retrains it once its `markers` are removed."""

    def __init__(self, result: FoldResult, cause: str) -> None:
        self.cause = f"{result.path}: {cause}."
        self.markers = [result.path.with_name(f"{part}.done") for part in ("all", result.fold)]
        marker = next(filter(Path.exists, self.markers), None)
        step = f"Delete {marker.name} beside it, and run" if marker else "Run"
        super().__init__(f"{self.cause} {step} the workflow to retrain it.")


def save_described(path: Path, key: str, about: dict[str, Any], arrays: dict[str, Any]) -> None:
    """A compressed .npz file of `arrays`, with `about` and the format version as JSON at `key`."""
    text = json.dumps({"format": FORMAT_VERSION} | about).encode()
    members: dict[str, Any] = {key: np.frombuffer(text, np.uint8)} | arrays
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **members)


def input_checksums(graphs: str, splits: str) -> dict[str, str]:
    """What a fold's record says of the store and the split file that it was trained on."""
    data, split = stored_checksum(Path(graphs)), file_checksum(Path(splits))
    return {"data_checksum": data, "split_checksum": split}


def best_on_validation(folders: Sequence[str], fold: int) -> FoldResult:
    """The candidate with the lowest validation cross-entropy in this fold; the first if tied."""
    candidates = [FoldResult(folder, fold) for folder in folders]
    return min(candidates, key=lambda result: result.record["validation_loss"])
