"""The workflow's preparation and splitting steps."""

from pathlib import Path

from ladgnn.data import folding, formats
from ladgnn.data.graphs import load_dataset
from ladgnn.data.reading import Request, load_notes, save_reading
from ladgnn.data.splits import write_splits
from ladgnn.errors import LadgnnError
from ladgnn.files import fingerprint
from ladgnn.logs import log


def prepare(request: Request, content: str, store: Path) -> None:
    """Pack a dataset, provided that it holds the `content` after which its runs are named."""
    if fingerprint(formats.checksums(request)) != content:
        raise LadgnnError(
            f"{request.path}: does not hold the files that this run was planned for. Delete it if "
            "it is a download, or name it under `sources` in the config, and run again."
        )
    dataset, notes = reading = formats.read(request)
    save_reading(reading, store)
    log.info("%s: packed %d graphs", request.path, len(dataset.graphs))
    if notes.skipped:
        log.warning(
            "Warning: %s: %d graph(s) left out; `ladgnn inspect` lists them.",
            request.path,
            len(notes.skipped),
        )


def split(store: Path, kind: str, folds: int, seed: int, file: Path | None, out: Path) -> None:
    dataset, notes, name = load_dataset(store), load_notes(store), store.parent.name
    if kind == "random":
        splits = folding.checked(dataset, folding.random_splits(dataset, folds, seed), name)
    else:
        splits = folding.make_splits(dataset, notes, folds, seed, file, name)
    write_splits(splits, out)
    log.info("%s: %d folds (%s)", out, len(splits), kind)
