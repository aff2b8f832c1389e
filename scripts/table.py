from pathlib import Path
from typing import Any

import startup  # noqa: F401

from ladgnn.output_job import write_outputs
from ladgnn.tables.job import save_table

snakemake: Any
with write_outputs(snakemake.log[0], snakemake.output, **snakemake.params.claim):
    save_table(snakemake.params.function, Path(snakemake.input.numbers), snakemake.params.caption)
