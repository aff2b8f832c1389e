"""Adds the finished cells of a run to a snapshot, which keeps those that it has already."""

import shutil
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from ladgnn.cells import Cell
from ladgnn.errors import LadgnnError
from ladgnn.evaluation.job import compute
from ladgnn.files import atomic
from ladgnn.planning.outputs import OUTPUTS, outputs_of
from ladgnn.planning.plan import Plan
from ladgnn.sheets import read_sheet, write_sheet
from ladgnn.snapshot.drawing import draw_outputs
from ladgnn.snapshot.folder import Snapshot, refuse_results

KEPT = (".csv", ".md", ".png")
BY_PANEL = ("figures/roc", "figures/curves")  # a panel per dataset and backbone, each on its own
NOT_RUN = "left out of the snapshot"


def save_snapshot(plan: Plan, folder: Path) -> list[str]:
    """Returns its outputs. It is built aside, so that an error leaves `folder` as it was."""
    refuse_results(folder)
    old = Snapshot(folder)
    with TemporaryDirectory() as scratch:
        new = Snapshot(Path(scratch))
        paths = [path for path in outputs_of(None) if path in plan.cells]
        for path in paths:
            if OUTPUTS[path].sheet == path:
                _save(plan, path, _best_known(plan, path, old), new)
        _refuse_losses(old, new)
        for path in paths:
            if path in BY_PANEL:
                _save_panels(plan, path, old, new)
            elif OUTPUTS[path].sheet is None:
                _save_from_runs(plan, path, old, new)
            elif OUTPUTS[path].sheet != path:
                _save(plan, path, from_sheet(plan, path, new), new)
        if not new.outputs():
            raise LadgnnError(f"{plan.results}: no cell of the config has finished there.")
        draw_outputs(new, new.folder)
        names = [f.relative_to(new.folder) for f in new.folder.glob("*/*") if f.suffix in KEPT]
        _refuse_foreign_files(old, names)
        for name in names:
            with atomic(folder / name) as copy:
                shutil.copyfile(new.folder / name, copy)
        return new.outputs()


def from_sheet(plan: Plan, path: str, snapshot: Snapshot) -> list[Cell]:
    """The cells of an output as a snapshot alone has them."""
    cells = snapshot.in_place_of(plan.cells[path], OUTPUTS[path].sheet)
    return [replace(c, graphs="", splits="") if c.stored else _not_run(c) for c in cells]


def numbers_of(plan: Plan, path: str, cells: list[Cell], *embeddings: Path) -> pd.DataFrame:
    numbers = compute(OUTPUTS[path].numbers, cells, list(embeddings), plan.config["demo"])
    shows_cells = OUTPUTS[path].drawing and OUTPUTS[path].target != "provenance"
    if shows_cells and (notice := _gaps(cells)) and "notice" not in numbers:
        numbers["notice"] = notice
    return numbers


def _best_known(plan: Plan, sheet: str, old: Snapshot) -> list[Cell]:
    """Each cell from this run, or else from the snapshot. A group with a gap is left out whole."""
    cells = []
    for cell, stored in zip(plan.cells[sheet], from_sheet(plan, sheet, old), strict=True):
        if stored.stored and Path(cell.splits).exists():
            # Then `rows_of` checks that the stored scores can be paired with the new ones.
            stored = replace(stored, graphs=cell.graphs, splits=cell.splits)
        cells.append(cell if plan.is_trained(cell) else stored)
    gaps = {_group(sheet, cell) for cell in cells if cell.refusal == NOT_RUN}
    return [_not_run(cell) if _group(sheet, cell) in gaps else cell for cell in cells]


def _group(sheet: str, cell: Cell) -> Hashable:
    """What is only read together: a sweep, a ladder, MTRL and its control, or a cell's seeds."""
    experiment = OUTPUTS[sheet].experiment
    if experiment == "provenance":
        return cell.recipe
    if experiment in ("sensitivity", "audit"):
        return cell.dataset, cell.backbone
    return cell.dataset, cell.backbone, cell.arm, experiment == "mtrl" or cell.method


def _not_run(cell: Cell) -> Cell:
    return Cell(**cell.key, seed=cell.seed, refusal=cell.refusal or NOT_RUN)


def _gaps(cells: list[Cell]) -> str:
    missing = {tuple(cell.key.values()) for cell in cells if cell.refusal == NOT_RUN}
    held = {tuple(cell.key.values()) for cell in cells if cell.stored}
    return f"{len(missing)} of {len(missing | held)} cells were not run" if missing else ""


def _save(plan: Plan, path: str, cells: list[Cell], new: Snapshot) -> None:
    """Saves an output once it has something to compare."""
    methods = {cell.method for cell in cells if cell.runs or cell.stored}
    if OUTPUTS[path].experiment in ("table2", "head_to_head") and methods <= {"plain", "lad"}:
        return
    if len(methods) > (OUTPUTS[path].sheet != path):
        write_sheet(numbers_of(plan, path, cells), new.file(path))


def _save_from_runs(plan: Plan, path: str, old: Snapshot, new: Snapshot) -> None:
    """These need predictions or weights, which a snapshot lacks, so all must be in one run."""
    cells, embeddings = plan.cells[path], []
    if all(Path(file).exists() for file in plan.cell_files(path)):
        if OUTPUTS[path].embeds:
            from ladgnn.training.embeddings import save_embeddings  # imports torch

            embeddings = [new.folder / "embeddings.npz"]
            save_embeddings(cells, *embeddings)
        write_sheet(numbers_of(plan, path, cells, *embeddings), new.file(path))
    elif old.file(path).is_file():
        with atomic(new.file(path)) as copy:
            shutil.copyfile(old.file(path), copy)


def _save_panels(plan: Plan, path: str, old: Snapshot, new: Snapshot) -> None:
    """Each panel from this run if all its cells have finished, or else from the snapshot."""
    planned: dict[Hashable, list[Cell]] = {}
    for cell in plan.cells[path]:
        if cell.runs:
            planned.setdefault((cell.dataset, cell.backbone), []).append(cell)
    panels: dict[Hashable, pd.DataFrame] = {}
    if old.file(path).is_file():
        rows = read_sheet(old.file(path)).drop(columns="notice", errors="ignore")
        panels = dict(list(rows.groupby(["dataset", "backbone"], sort=False)))
    for place, cells in planned.items():
        if all(map(plan.is_trained, cells)):
            panels[place] = numbers_of(plan, path, cells)
    if panels:
        places = [*dict.fromkeys([*planned, *panels])]
        numbers = pd.concat(panels[place] for place in places if place in panels)
        if missing := len(places) - len(panels):
            numbers["notice"] = f"{missing} of {len(places)} panels were not run"
        write_sheet(numbers, new.file(path))


def _refuse_losses(old: Snapshot, new: Snapshot) -> None:
    for sheet in old.outputs():
        if OUTPUTS[sheet].sheet != sheet:
            continue
        if lost := old.recipes(sheet) - new.recipes(sheet):
            raise LadgnnError(
                f"{old.file(sheet)}: {len(lost)} of its cells are not in this config, and would be "
                "lost. Give the config that it was made with, or save to another folder."
            )
        if _get_data_checksums(old, sheet) - _get_data_checksums(new, sheet):
            raise LadgnnError(
                f"{old.file(sheet)}: holds scores on other graphs or labels under the same dataset "
                "name, which would be lost. Save to another directory."
            )


def _get_data_checksums(snapshot: Snapshot, sheet: str) -> set[tuple[str, str]]:
    rows = read_sheet(snapshot.file(sheet))
    return set(zip(rows["recipe"], rows["data_checksum"], strict=True))


def _refuse_foreign_files(old: Snapshot, names: list[Path]) -> None:
    """A file belongs to the snapshot if it has its CSV, and the directory has fold scores."""
    is_snapshot = any(OUTPUTS[path].sheet == path for path in old.outputs())
    for path in (old.folder / name for name in names):
        if path.exists() and not (is_snapshot and path.with_suffix(".csv").exists()):
            raise LadgnnError(
                f"{path}: is not part of a snapshot, and would be replaced. Nothing was written. "
                "Save to another directory, or move the file."
            )
