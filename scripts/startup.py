"""Sets up a job's process. Every script imports this first."""

import atexit
import gc
import importlib.util
import signal
import sys
from pathlib import Path

# On exit, Python would search all that torch or pandas has loaded for cycles, which takes 0.5 s.
atexit.register(gc.freeze)

# Ctrl-C ends the job without a traceback, even during an import.
signal.signal(signal.SIGINT, lambda number, frame: sys.exit(128 + number))

# The library that these scripts came with, even in a conda environment that lacks it.
bundle = Path(__file__).resolve().parents[1]
package = bundle / "src/ladgnn" if (bundle / "src").is_dir() else bundle.parent
spec = importlib.util.spec_from_file_location("ladgnn", package / "__init__.py")
assert spec and spec.loader
sys.modules["ladgnn"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["ladgnn"])
