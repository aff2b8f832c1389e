from pathlib import Path
from typing import Any

import startup  # noqa: F401

from ladgnn.figures.job import save_figure
from ladgnn.output_job import write_outputs

snakemake: Any
with write_outputs(snakemake.log[0], snakemake.output, **snakemake.params.claim):
    save_figure(snakemake.params.function, Path(snakemake.input.numbers))
