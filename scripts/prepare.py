import json
import sys
from pathlib import Path

import startup  # noqa: F401

from ladgnn.data.jobs import prepare
from ladgnn.data.reading import Request
from ladgnn.logs import reporting

request, content, store, log = sys.argv[1:]
with reporting(log):
    prepare(Request(**json.loads(request)), content, Path(store))
