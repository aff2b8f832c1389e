"""A training job: the folds of one run that are not yet on disk."""

import platform
import time
from datetime import UTC, datetime
from importlib.metadata import version
from pkgutil import resolve_name

import ladgnn
from ladgnn.definitions import report_custom_errors
from ladgnn.errors import LadgnnError
from ladgnn.logs import log
from ladgnn.runs import FoldResult, Run, UnreadableFoldError, input_checksums
from ladgnn.source_hash import compute_source_hash


def training_code(*definitions: str) -> str:
    return compute_source_hash(__name__, *definitions)


def train_folds(run: Run, folds: list[int], device: str) -> None:
    inputs = input_checksums(run.graphs, run.splits)
    todo = [k for k in folds if not _is_finished(FoldResult(run.folder, k), inputs)]
    log.info("%s: %d of %d folds to train", run.title, len(todo), len(folds))
    if not todo:
        return  # before torch is imported, so that a needless job costs next to nothing
    if run.code != training_code(run.trainer, run.backbone, run.method):
        raise LadgnnError(f"{run.title}: its code has changed since the run began. Run it again.")
    trainer = resolve_name(run.trainer)(run, device)
    versions = {name: version(name) for name in ("torch", "numba", "numpy")}
    versions |= {"ladgnn": ladgnn.__version__, "python": platform.python_version()}
    for k in todo:
        start = time.perf_counter()
        with report_custom_errors(run.backbone, run.method):
            record, arrays = trainer.train(k)
        record |= inputs | {
            "fold": k,
            "versions": versions,
            "platform": platform.platform(),
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "seconds": round(time.perf_counter() - start, 3),
        }
        FoldResult(run.folder, k).save(record, arrays)
        log.info(
            "%(title)s, fold %(fold)d: validation loss %(validation_loss).3f in epoch "
            "%(best_epoch)d of %(epochs)d, %(seconds).1f s",
            record | {"title": run.title},
        )


def _is_finished(result: FoldResult, inputs: dict[str, str]) -> bool:
    if not result.path.exists():
        return False
    try:
        result.arrays("")  # any array may be damaged, and not only the record
        return inputs.items() <= result.record.items()
    except UnreadableFoldError:
        log.warning("Warning: %s was damaged, so that fold is trained again.", result.path)
        return False
