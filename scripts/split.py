import sys
from pathlib import Path

import startup  # noqa: F401

from ladgnn.data.jobs import split
from ladgnn.logs import reporting

store, kind, folds, seed, out, log, *file = sys.argv[1:]
with reporting(log):
    split(Path(store), kind, int(folds), int(seed), Path(*file) if any(file) else None, Path(out))
