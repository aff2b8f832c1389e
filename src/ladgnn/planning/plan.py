"""What the Snakefiles ask: the files of each target, and the inputs and parameters of each job."""

from dataclasses import asdict
from functools import cache, cached_property, reduce
from pathlib import Path
from typing import Any

from ladgnn.bundle import BUNDLE
from ladgnn.catalog import get_model_name
from ladgnn.cells import Cell
from ladgnn.errors import LadgnnError
from ladgnn.files import file_checksum
from ladgnn.ownership import OutputDirectory
from ladgnn.planning.config import Config, complete_config, merged, read_config
from ladgnn.planning.environment import export_to_jobs, make_snakemake_safe
from ladgnn.planning.experiments import Experiments
from ladgnn.planning.outputs import OUTPUTS, outputs_of
from ladgnn.planning.runs import PlannedRun, RunPlanner
from ladgnn.planning.sources import SplitFile
from ladgnn.snapshot.folder import open_snapshot
from ladgnn.source_hash import compute_source_hash


class Plan:
    def __init__(self, overrides: Config) -> None:
        self.config = complete_config(overrides)
        self.config["results"] = self.results = make_snakemake_safe(self.config["results"])
        export_to_jobs(self.config["mirror"])
        self.hash_source = cache(compute_source_hash)
        self.planner = RunPlanner(self.config)
        experiments = Experiments(self.planner)
        names = dict.fromkeys(output.experiment for output in OUTPUTS.values())
        cells = {name: getattr(experiments, name)() for name in names}
        self.cells: dict[str, list[Cell]] = {
            path: cells[output.experiment]
            for path, output in OUTPUTS.items()
            if any(cell.graphs for cell in cells[output.experiment])
            or output.target == "table1"  # which then says why nothing could run
        }
        if self.config["snapshot"]:
            snapshot = open_snapshot(self.config["snapshot"])
            if snapshot.folder.resolve() == Path(self.results).resolve():
                raise LadgnnError("config, results: is the snapshot's folder. Name another.")
            for path in self.cells:
                self.cells[path] = snapshot.in_place_of(self.cells[path], OUTPUTS[path].sheet)

    def list_output_names(self, target: str | None = None) -> list[str]:
        """List the final files of one target, or of all, relative to the results directory."""
        names = []
        for path, output in outputs_of(target).items():
            if path in self.cells:
                names += [f"{path}.{suffix}" for suffix in output.suffixes]
        if not names:
            raise LadgnnError(
                f"The config's datasets, backbones and methods leave nothing to run for {target}."
            )
        if target == "compare":
            names += [f"{path}.npz" for path in self.models]
        return names

    def files(self, target: str | None = None) -> list[str]:
        return [f"{self.results}/{name}" for name in self.list_output_names(target)]

    @cached_property
    def models(self) -> dict[str, list[Cell]]:
        """Each model's cells, by path. With several datasets, each has its own directory."""
        cells = [cell for cell in self.cells["tables/comparison"] if cell.runs]
        has_several_datasets = len({cell.dataset for cell in cells}) > 1
        models: dict[str, list[Cell]] = {}
        for cell in cells:
            directory = f"models/{cell.dataset}" if has_several_datasets else "models"
            name = get_model_name(cell.backbone, cell.method)
            models.setdefault(f"{directory}/{name}", []).append(cell)
        return models

    def get_cells(self, path: str) -> list[Cell]:
        return self.models[path] if path.startswith("models/") else self.cells[path]

    def claim_files(self, path: str, names: list[str]) -> dict[str, Any]:
        """Raise unless a job may replace the files `names` of the output or model `path`.

        Tables follow the config's datasets, unless they document saved models. Returns what the
        job needs to record its files.
        """
        sources = (self.planner.source(cell.dataset) for cell in self.get_cells(path))
        datasets = sorted({source.facts.checksum for source in sources})
        directory = OutputDirectory(Path(self.results))
        directory.check_replaceable(names, datasets if self._has_saved_models else None)
        return {"results": self.results, "datasets": datasets}

    @cached_property
    def _has_saved_models(self) -> bool:
        return bool(OutputDirectory(Path(self.results)).list_models())

    def downloads(self) -> list[str]:
        sources = [s.request.path for s in self.planner.sources.values() if s.is_download]
        return sources + [
            str(file.origin) for file in self.split_files.values() if file.is_download
        ]

    @cached_property
    def split_files(self) -> dict[tuple[str, str], SplitFile]:
        return {(file.source.name, file.key): file for file in self.planner.split_files.values()}

    @cached_property
    def runs_by_name(self) -> dict[tuple[str, str], PlannedRun]:
        runs = self.planner.runs.items()
        return {(run.splits.source.name, Path(folder).name): run for folder, run in runs}

    def training_inputs(self, planned: PlannedRun, part: str) -> list[str]:
        markers = [f"{parent}/{part}.done" for parent in planned.parents]
        return [planned.run.graphs, planned.run.splits, *markers]

    def cell_files(self, path: str) -> list[str]:
        files = []
        for cell in self.get_cells(path):
            files += [cell.graphs, cell.splits]
            for folder in cell.runs:
                files += self.planner.runs[folder].markers()
        return list(filter(None, dict.fromkeys(files)))

    def is_trained(self, cell: Cell) -> bool:
        markers = [marker for run in cell.runs for marker in self.planner.runs[run].markers()]
        return bool(markers) and all(
            marker.exists() and not marker.with_suffix(".failed").exists()
            for marker in map(Path, markers)
        )

    def cell_records(self, path: str) -> list[dict[str, Any]]:
        return [asdict(cell) for cell in self.get_cells(path)]

    def numbers_code(self, path: str) -> list[str]:
        module = f"ladgnn.evaluation.{OUTPUTS[path].numbers}"
        sheets = {Path(cell.stored) for cell in self.cells[path] if cell.stored}
        files = [*sorted(BUNDLE.glob("config/printed/*.csv")), *sheets]
        return [self.hash_source("ladgnn.evaluation.job", module), *map(file_checksum, files)]

    def drawing_code(self, path: str) -> str:
        output = OUTPUTS[path]
        job = "ladgnn.figures.job" if output.is_figure else "ladgnn.tables.job"
        return self.hash_source(job, f"ladgnn.{output.drawing}")


def plan_of_run(results: str | None, configfiles: list[Path]) -> Plan:
    """What the workflow would train if it were started in this folder with these files."""
    files = [*Path().glob("config/config.yaml"), *configfiles]
    config: Config = reduce(merged, map(read_config, files), {})
    return Plan(config | {"snapshot": False} | ({"results": results} if results else {}))
