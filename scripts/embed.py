from pathlib import Path
from typing import Any

import startup  # noqa: F401

from ladgnn.cells import Cell
from ladgnn.output_job import write_outputs
from ladgnn.training.embeddings import save_embeddings

snakemake: Any
with write_outputs(snakemake.log[0], snakemake.output, **snakemake.params.claim):
    save_embeddings([Cell(**cell) for cell in snakemake.params.cells], Path(snakemake.output[0]))
