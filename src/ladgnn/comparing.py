"""`ladgnn compare`: write a config for one dataset, and run the workflow on it."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import yaml

from ladgnn import launch
from ladgnn.data.download import download_dataset, download_split
from ladgnn.data.folding import check_split_options
from ladgnn.data.formats import identify, is_name
from ladgnn.data.graphs import load_dataset
from ladgnn.data.jobs import prepare, split
from ladgnn.data.reading import Request, load_notes, save_reading
from ladgnn.data.splits import read_splits
from ladgnn.data.summary import format_summary, summarise, summarize_splits
from ladgnn.definitions import get_class_name, own_file
from ladgnn.errors import LadgnnError
from ladgnn.files import atomic, file_checksum, fingerprint, write_text
from ladgnn.ownership import OutputDirectory
from ladgnn.planning.config import Config, complete_config, merged
from ladgnn.planning.environment import IGNORE_LOCAL_CONFIG
from ladgnn.planning.outputs import TARGETS
from ladgnn.planning.plan import Plan
from ladgnn.planning.sources import PUBLISHED, is_packed

BACKBONES, METHODS = ["gcn", "gin"], ["plain", "lad", "mtrl"]
PAPER_EXPERIMENTS = (
    "variants",
    "head_to_head",
    "table2",
    "sensitivity",
    "mtrl",
    "mtrl_tsne",
    "curves",
    "audit",
    "errica",
)
CONFIG_NAME, REPORT_NAME = "../compare.yaml", "report.html"  # relative to the results


def compare(
    data: Any,
    out: str | Path,
    y: Any = None,
    *,
    backbones: Sequence[str] | None = None,
    methods: Sequence[str] | None = None,
    folds: int | None = None,
    epochs: int | None = None,
    seeds: int | None = None,
    splits: str | Path | None = None,
    cores: int | str | None = None,
    config: Config | None = None,
    snakemake: Sequence[str] = (),
    **reading: Any,
) -> Path:
    """Compare methods on `data`, and return the results directory, `out/results`.

    Args:
        data: A TU name, a path, or PyG graphs.
        out: The output directory. Only files that ladgnn wrote for the same dataset are replaced.
        y: The labels of PyG graphs, if not their own.
        backbones, methods, folds, epochs, seeds, splits, cores: As the command's options.
        config: Keys of the workflow's config.
        snakemake: Further arguments for Snakemake.
        **reading: Keys of a `sources` entry, such as `label_column`.
    """
    output_directory = Path(out).expanduser().resolve()
    results = OutputDirectory(output_directory / "results")
    is_executing = _check_snakemake_arguments(snakemake, output_directory)
    if unknown := sorted(reading.keys() - asdict(Request("")).keys()):
        raise LadgnnError(f"compare has no argument {unknown[0]}.")
    if y is not None and isinstance(data, str | Path):
        raise LadgnnError("y applies only to PyG graphs. For a table, pass label_column.")
    config = _make_paths_absolute(config or {})
    environment = _get_environment(config)
    if splits and splits != PUBLISHED:
        splits = Path(splits).expanduser().resolve()

    # Everything is prepared in a staging directory, so that an error leaves no trace in `out`.
    with tempfile.TemporaryDirectory() as temporary:
        staging_directory = Path(temporary)
        if is_in_memory := not isinstance(data, str | Path):
            data = _stage_graphs(data, y, staging_directory)
        name, source = _get_source(Request(str(data), **reading))
        check_split_options(Request("", **reading), splits)  # before the data is read
        overrides: Config = {
            "datasets": [name],
            "backbones": list(
                backbones or config.get("backbones") or [*BACKBONES, *config["own_backbones"]]
            ),
            "methods": list(methods or config.get("methods") or [*METHODS, *config["own_methods"]]),
            "sources": {name: source},
            "split_files": splits and {name: str(splits)},
            "folds": folds,
            "seeds": seeds,
            "training": None if epochs is None else {"epochs": epochs},
            "results": "results",
            "snapshot": False,  # it holds no predictions or models
            "experiments": {experiment: {"datasets": []} for experiment in PAPER_EXPERIMENTS},
        }
        settings = complete_config(merged(config, _drop_none(overrides)))
        is_reusable = is_packed(name, settings | {"results": str(results.root)})
        plan = Plan(settings | {"results": str(results.root if is_reusable else staging_directory)})
        datasets = [plan.planner.source(name).facts.checksum]
        names = [*plan.list_output_names("compare"), *results.list_models()]
        results.check_replaceable([*names, REPORT_NAME, CONFIG_NAME], datasets)
        if is_executing:
            _prepare_data(plan, name)
        _copy_new_files(staging_directory / "data", results.root / "data")
        if is_in_memory:
            source["path"] = str(results.root / Path(data).relative_to(staging_directory))
            settings["sources"][name] = source

    # Snakemake reads a copy, so `compare.yaml` changes only once the workflow has succeeded.
    text = yaml.safe_dump(settings, sort_keys=False)
    config_file = output_directory / ".snakemake/ladgnn" / f"{fingerprint(text)}.yaml"
    write_text(config_file, text)
    common = ["compare", "--configfile", str(config_file), "--directory", str(output_directory)]
    limit = ["--cores", str(cores)] if cores else []
    _run_workflow([*common, *limit, *snakemake], environment)
    if is_executing:
        with tempfile.TemporaryDirectory() as temporary:
            report = Path(temporary, REPORT_NAME)
            _run_workflow([*common, "--quiet", "all", "--report", str(report)], environment)
            results.publish_file(report, REPORT_NAME, datasets)
        results.publish_file(config_file, CONFIG_NAME, datasets)
    return results.root


def _drop_none(settings: Config) -> Config:
    return {key: value for key, value in settings.items() if value is not None}


def _check_snakemake_arguments(arguments: Sequence[str], output_directory: Path) -> bool:
    """Return whether these arguments make Snakemake run jobs."""
    for target in launch.parse_snakemake_arguments(arguments).targets if arguments else []:
        if target not in TARGETS:
            raise LadgnnError(f"unexpected argument {target}: compare takes one dataset.")
    is_executing = launch.is_executing(arguments)
    is_locked = any(output_directory.glob(".snakemake/locks/*"))
    if is_executing and is_locked and "--nolock" not in arguments:
        raise LadgnnError(
            f"{output_directory}: is locked by another run. Wait for it to end. If it was killed, "
            "run this command once with --unlock added, and then without."
        )
    return is_executing


def _run_workflow(arguments: list[str], environment: dict[str, str]) -> None:
    if launch.run_snakemake(arguments, brief=True, environment=environment):
        raise LadgnnError("the workflow failed, as shown above. Finished folds are kept.")


def _stage_graphs(graphs: Any, y: Any, staging_directory: Path) -> Path:
    """Pack PyG graphs under a directory that is named after their content."""
    from ladgnn.data.pyg import read_labeled_graphs  # slow to import

    save_reading(read_labeled_graphs(graphs, y), store := staging_directory / "graphs")
    key = fingerprint([file_checksum(store / name) for name in ("about.json", "notes.json")])
    (directory := staging_directory / "data/input" / key).mkdir(parents=True)
    return store.rename(directory / "graphs")


def _get_source(request: Request) -> tuple[str, dict[str, Any]]:
    """Return a name that is safe in paths and commands, and the entry under `sources`."""
    path = Path(request.path).expanduser().resolve()
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", path.name if path.is_dir() else path.stem).strip("_-")
    defaults = asdict(Request(""))
    if is_name(request.path):
        name, request = request.path, replace(request, path="")
    else:
        identify(request)  # so that a missing file is named as the user typed it
        files = {key: getattr(request, key) for key in ("path", "edges", "labels")}
        absolute: Any = {key: str(Path(f).expanduser().resolve()) for key, f in files.items() if f}
        request = replace(request, **absolute)
    return name or "data", {
        k: value for k, value in asdict(request).items() if value != defaults[k]
    }


def _make_paths_absolute(config: Config) -> Config:
    """The workflow runs in the output directory, where relative paths would not resolve."""
    config = dict(config)
    for key in ("own_backbones", "own_methods"):
        config[key] = {
            name: f"{file.resolve()}:{get_class_name(text)}" if (file := own_file(text)) else text
            for name, text in config.get(key, {}).items()
        }
    return config


def _get_environment(config: Config) -> dict[str, str]:
    """Return the workflow's environment variables, with absolute paths."""
    environment = os.environ | {IGNORE_LOCAL_CONFIG: "1"}
    mirror = os.environ.get("LADGNN_MIRROR") or config.get("mirror")
    if mirror and "://" not in mirror:
        environment["LADGNN_MIRROR"] = str(Path(mirror).expanduser().resolve())
    if directories := os.environ.get("PYTHONPATH"):
        absolute = (str(Path(entry).resolve()) for entry in directories.split(os.pathsep))
        environment["PYTHONPATH"] = os.pathsep.join(absolute)
    return environment


def _prepare_data(plan: Plan, name: str) -> None:
    """Pack and split the data now, so that an error in it is one message, and print its summary."""
    source, split_file = plan.planner.source(name), plan.planner.splits(name)
    store, splits_path = Path(source.store), Path(split_file.path)
    origin = Path(split_file.origin) if split_file.origin else None
    if not store.exists():
        if not Path(source.request.path).exists():
            download_dataset(name, Path(source.request.path))
        prepare(source.request, source.content, store)
    notes = load_notes(store)
    print(format_summary(summarise(load_dataset(store), notes)), file=sys.stderr)
    if not splits_path.exists():
        if origin and not origin.exists():
            download_split(name, origin)
        split(store, split_file.kind, split_file.folds, split_file.seed, origin, splits_path)
    summary = summarize_splits(notes, read_splits(splits_path), split_file.description)
    print(format_summary(summary), end="\n\n", file=sys.stderr)


def _copy_new_files(source: Path, destination: Path) -> None:
    """Copy each file or directory of `source` that `destination` lacks, atomically."""
    for path in sorted(source.iterdir()) if source.is_dir() else []:
        if path.is_dir() and not (path / "about.json").exists():
            _copy_new_files(path, destination / path.name)
        elif not (destination / path.name).exists():
            with atomic(destination / path.name) as temporary_path:
                (shutil.copytree if path.is_dir() else shutil.copy2)(path, temporary_path)
