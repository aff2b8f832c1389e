"""What a workflow job says: everything to its log, progress and errors to the terminal too."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ladgnn.errors import LadgnnError

log = logging.getLogger("ladgnn")
QUIET_SECONDS = 30
INTERRUPTED_STATUS = 130


class _Heartbeat(logging.Filter):
    """Lets warnings through, and one line of progress after each quiet spell."""

    def __init__(self) -> None:
        self.last = time.monotonic()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING and time.monotonic() - self.last < QUIET_SECONDS:
            return False
        self.last = time.monotonic()
        return True


@contextmanager
def reporting(log_file: str | None = None) -> Iterator[None]:
    """Set up logging for one command, and turn its failure into a message and an exit status."""
    terminal = logging.StreamHandler()
    terminal.addFilter(_Heartbeat())
    log.setLevel(logging.DEBUG)
    log.propagate = False
    log.handlers = [terminal]
    if log_file:
        file = logging.FileHandler(log_file, encoding="utf-8")
        file.setLevel(logging.INFO)
        file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(file)
    try:
        yield
    except LadgnnError as error:
        log.error("Error: %s", error)
        if log_file and error.__cause__:
            file.handle(log.makeRecord(log.name, logging.INFO, "", 0, "Cause:", (), sys.exc_info()))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED_STATUS)
    except Exception:
        log.exception("Unexpected error")
        sys.exit(1)
