"""A snapshot's folder, which is laid out like a results folder."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ladgnn.bundle import BUNDLE
from ladgnn.cells import Cell
from ladgnn.errors import LadgnnError
from ladgnn.planning.outputs import outputs_of

REFERENCE = BUNDLE / "results" / "reference"


@dataclass(frozen=True)
class Snapshot:
    folder: Path

    def file(self, path: str) -> Path:
        return self.folder / f"{path}.csv"

    def outputs(self) -> list[str]:
        return [path for path in outputs_of(None) if self.file(path).is_file()]

    def recipes(self, sheet: str | None) -> frozenset[str]:
        if sheet is None or not (file := self.file(sheet)).is_file():
            return frozenset()
        return _recipes(file, file.stat().st_mtime_ns)

    def in_place_of(self, cells: list[Cell], sheet: str | None) -> list[Cell]:
        """The cells that this sheet holds lose their runs, so nothing is trained for them."""
        held, file = self.recipes(sheet), str(self.file(sheet or ""))
        return [
            replace(cell, runs=[], teacher="", stored=file) if cell.recipe in held else cell
            for cell in cells
        ]


@cache
def _recipes(file: Path, version: int) -> frozenset[str]:
    from ladgnn.sheets import read_sheet  # pandas would slow every Snakemake job

    rows = read_sheet(file)
    if "recipe" not in rows:
        raise LadgnnError(f"{file}: has no column 'recipe', so it is not a snapshot's sheet.")
    return frozenset(rows["recipe"])


def open_snapshot(folder: str | Path | bool = True) -> Snapshot:
    """True stands for the reference snapshot."""
    snapshot = Snapshot(REFERENCE if folder is True else Path(str(folder)).expanduser())
    refuse_results(snapshot.folder)
    if not snapshot.outputs():
        raise LadgnnError(f"{snapshot.folder}: holds no snapshot. `ladgnn snapshot` makes one.")
    return snapshot


def refuse_results(folder: Path) -> None:
    """The workflow would overwrite a snapshot's files there, or take them for its own."""
    if (folder / "data" / "graphs").is_dir():
        raise LadgnnError(f"{folder}: is the results folder of a run. Name another folder.")
