"""The context of each workflow job that writes a table, figure or model."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ladgnn.failures import retrain_unreadable_folds
from ladgnn.logs import reporting
from ladgnn.ownership import OutputDirectory


@contextmanager
def write_outputs(
    log_file: str, outputs: Iterable[str], results: str, datasets: list[str]
) -> Iterator[None]:
    """Set up logging and error handling, and record `outputs` as written for `datasets`."""
    with reporting(log_file), retrain_unreadable_folds():
        directory = OutputDirectory(Path(results))
        directory.record_files(outputs, datasets, is_written=False)
        yield
        directory.record_files(outputs, datasets, is_written=True)
