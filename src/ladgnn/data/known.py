"""What is known of the papers' twelve datasets before they are downloaded.

The checksums name the runs and the statistics size the jobs, so a dry run needs no data.
"""

import json
from pathlib import Path
from typing import Any

KNOWN: dict[str, dict[str, Any]] = json.loads(Path(__file__).with_suffix(".json").read_bytes())
BENCHMARK_CHECKSUMS = {entry["facts"]["checksum"] for entry in KNOWN.values()}
