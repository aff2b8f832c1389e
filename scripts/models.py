from pathlib import Path
from typing import Any

import startup  # noqa: F401

from ladgnn.cells import Cell
from ladgnn.model_file import gather
from ladgnn.output_job import write_outputs

snakemake: Any
with write_outputs(snakemake.log[0], snakemake.output, **snakemake.params.claim):
    gather([Cell(**cell) for cell in snakemake.params.cells]).save(Path(snakemake.output[0]))
