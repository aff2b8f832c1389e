import json
import sys
from contextlib import nullcontext
from pathlib import Path

import startup  # noqa: F401

from ladgnn.failures import defer_failure, retrain_unreadable_folds
from ladgnn.logs import reporting
from ladgnn.runs import Run
from ladgnn.training.allocator import keep_freed_memory
from ladgnn.training.job import train_folds

described, device, attempt, marker, log, *folds = sys.argv[1:]
run = Run(**json.loads(described))
keep_freed_memory()
Path(marker).with_suffix(".failed").unlink(missing_ok=True)
on_failure = defer_failure(Path(marker), run.title) if attempt == "retry" else nullcontext()
with reporting(log), on_failure, retrain_unreadable_folds():
    train_folds(run, [int(fold) for fold in folds], device)
