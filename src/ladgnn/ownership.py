"""Record which files ladgnn has written, and refuse to replace any other.

Each table, figure and model has a record under `.ladgnn/` in the output directory, with its
checksum and the datasets that it was computed from.
"""

import csv
import json
import os
import shutil
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from ladgnn.errors import LadgnnError
from ladgnn.files import atomic, file_checksum, write_text

RECORD_DIRECTORY = ".ladgnn"
MAX_LISTED_FILES = 3


@dataclass(frozen=True)
class OutputDirectory:
    """Files are named by their path relative to `root`. Datasets are named by their checksum."""

    root: Path

    def publish_file(self, source: Path, name: str, datasets: Collection[str]) -> None:
        """Copy `source` to `name`. The record comes first, so a kill leaves no unrecorded file."""
        previous = [file_checksum(self._get_path(name))] if self._get_path(name).is_file() else []
        self._write_record(name, [file_checksum(source), *previous], datasets)
        with atomic(self._get_path(name)) as temporary_path:
            shutil.copyfile(source, temporary_path)

    def record_files(
        self, paths: Iterable[str], datasets: Collection[str], is_written: bool
    ) -> None:
        """Record a job's outputs. Until they are written, any content counts as the job's own."""
        for path in map(Path, paths):
            checksums = [file_checksum(path)] if is_written else []
            self._write_record(str(path.relative_to(self.root)), checksums, datasets)

    def list_models(self) -> list[str]:
        """List the model files that ladgnn wrote."""
        names = [str(path.relative_to(self.root)) for path in self.root.glob("models/**/*.npz")]
        return [name for name in sorted(names) if self._read_record(name)]

    def check_replaceable(self, names: Iterable[str], datasets: Collection[str] | None) -> None:
        """Raise unless each file is absent, or is unchanged since ladgnn wrote it for `datasets`.

        If `datasets` is None, a file that ladgnn wrote for any dataset may be replaced.
        """
        conflicts: dict[str, list[str]] = {}
        for name in dict.fromkeys(names):
            if cause := self._find_conflict(name, datasets):
                conflicts.setdefault(cause, []).append(name)
        if not conflicts:
            return
        lines = [f"{self.root}: nothing was written, because these files would be replaced:"]
        for cause, files in conflicts.items():
            remaining = len(files) - MAX_LISTED_FILES
            more = f" and {remaining} more" if remaining > 0 else ""
            lines.append(f"  {', '.join(files[:MAX_LISTED_FILES])}{more}: {cause}")
        lines.append("Choose another output directory, or move or delete them.")
        raise LadgnnError("\n".join(lines))

    def _find_conflict(self, name: str, datasets: Collection[str] | None) -> str:
        path = self._get_path(name)
        if not path.exists(follow_symlinks=False):
            return ""
        if not path.is_file() or (record := self._read_record(name)) is None:
            return "not written by ladgnn"
        if record["checksums"] and file_checksum(path) not in record["checksums"]:
            return "changed since ladgnn wrote it"
        if datasets is not None and not set(record["datasets"]) <= set(datasets):
            return "written for other data"
        return ""

    def _get_path(self, name: str) -> Path:
        return Path(os.path.normpath(self.root / name))  # `root/..` resolves before `root` exists

    def _get_record_path(self, name: str) -> Path:
        return self.root / RECORD_DIRECTORY / f"{name.replace('../', '_parent/')}.json"

    def _write_record(self, name: str, checksums: list[str], datasets: Collection[str]) -> None:
        record = {"checksums": checksums, "datasets": sorted(datasets)}
        write_text(self._get_record_path(name), json.dumps(record))

    def _read_record(self, name: str) -> dict[str, list[str]] | None:
        if (path := self._get_record_path(name)).is_file():
            return json.loads(path.read_bytes())
        return self._infer_record(name)

    def _infer_record(self, name: str) -> dict[str, list[str]] | None:
        """Format 1 directories have no records. There, a job's log shows that it wrote the file."""
        stem, suffix = Path(name).with_suffix(""), Path(name).suffix
        if name.startswith("models/") or name in ("report.html", "../compare.yaml"):
            log_name = "models.log"
        elif name.startswith("embeddings/"):
            log_name = f"embed/{stem.relative_to('embeddings')}.log"
        else:
            log_name = f"{'evaluate' if suffix == '.csv' else 'draw'}/{stem}.log"
        if not ((self.root / "logs" / log_name).is_file() and (self.root / "data/graphs").is_dir()):
            return None
        datasets: set[str] = set()
        if (scores := self.root / "tables/scores.csv").is_file():
            with scores.open(encoding="utf-8", errors="replace") as file:
                datasets = {row.get("data_checksum", "") for row in csv.DictReader(file)}
        return {"checksums": [], "datasets": sorted(datasets)}
