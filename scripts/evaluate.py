from pathlib import Path
from typing import Any

import startup  # noqa: F401

from ladgnn.cells import Cell
from ladgnn.evaluation.job import save_numbers
from ladgnn.output_job import write_outputs

snakemake: Any
params = snakemake.params
with write_outputs(snakemake.log[0], snakemake.output, **snakemake.params.claim):
    cells = [Cell(**cell) for cell in params.cells]
    embeddings = [Path(file) for file in snakemake.input.embeddings]
    save_numbers(params.function, cells, embeddings, params.demo, Path(snakemake.output[0]))
