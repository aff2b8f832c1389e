import sys
from pathlib import Path

import startup  # noqa: F401

from ladgnn.data.download import download_dataset, download_split
from ladgnn.logs import reporting

kind, name, target, log = sys.argv[1:]
with reporting(log):
    {"dataset": download_dataset, "split": download_split}[kind](name, Path(target))
