"""Record failed training jobs, so that the next workflow runs them again.

A cluster submission holds several jobs, and Snakemake discards all their outputs if one fails. So
a failed retry writes its error to `<part>.failed` and exits with status 0. Jobs that need its folds
then fail with that error.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ladgnn.errors import LadgnnError
from ladgnn.files import write_text
from ladgnn.logs import log
from ladgnn.runs import UnreadableFoldError


@contextmanager
def defer_failure(marker: Path, title: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.error("Error: %s", error, exc_info=not isinstance(error, LadgnnError))
        write_text(marker.with_suffix(".failed"), f"{title} failed: {str(error) or repr(error)}")


@contextmanager
def retrain_unreadable_folds() -> Iterator[None]:
    """Remove the `.done` marker of a missing or damaged fold. Only workflow jobs may use this."""
    try:
        yield
    except UnreadableFoldError as error:
        for marker in error.markers:
            marker.unlink(missing_ok=True)
        raise LadgnnError(f"{error.cause} Run the same command again to retrain it.") from error


def remove_failed_markers(results_directory: Path) -> None:
    """Remove the `.done` marker of each deferred failure. Its job removes `.failed`."""
    for runs in (results_directory / "runs", results_directory / "audit/runs"):
        for failure in runs.glob("*/*/*/*/*.failed"):
            failure.with_suffix(".done").unlink(missing_ok=True)
