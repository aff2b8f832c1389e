"""Checks the merged config against its schema and against the catalog."""

import copy
import json
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from ladgnn.bundle import BUNDLE
from ladgnn.catalog import BACKBONES, METHODS, TEACHERS
from ladgnn.definitions import own_file
from ladgnn.errors import LadgnnError

Config = dict[str, Any]
DEFAULTS = BUNDLE / "config" / "config.yaml"
SCHEMA = BUNDLE / "workflow" / "schemas" / "config.schema.yaml"
NAMES = ("datasets", "backbones", "methods", "results", "mirror", "split_files")
TEXT = ("path", "edges", "labels", "label_column", "smiles_column", "id_column", "split_column")


def read_config(path: Path) -> Config:
    try:
        config = yaml.safe_load(path.read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise LadgnnError(f"{path}: {error}") from error
    if not isinstance(config, dict):
        raise LadgnnError(f"{path}: must hold keys and their values, such as `folds: 5`.")
    return config


_parse_yaml = cache(yaml.safe_load)  # each `fit` completes a config; `merged` copies the result


def complete_config(overrides: Config) -> Config:
    """The defaults, with the user's settings on top."""
    defaults = _parse_yaml(DEFAULTS.read_bytes())
    config = merged(defaults, _typed(to_builtin_types(overrides)))
    validator = jsonschema.Draft202012Validator(_parse_yaml(SCHEMA.read_bytes()))
    if error := jsonschema.exceptions.best_match(validator.iter_errors(config)):
        place = ".".join(map(str, error.absolute_path)) or "top level"
        raise LadgnnError(f"config, {place}: {error.message}.")

    for key in ("own_backbones", "own_methods"):
        for name, definition in config[key].items():
            if name in BACKBONES | METHODS | TEACHERS or name in defaults["grids"]:
                raise LadgnnError(f"config, {key}: the name {name!r} is taken.")
            if (file := own_file(definition)) and not file.is_file():
                raise LadgnnError(f"config, {key}.{name}: there is no file {file}.")
    backbones, methods = [*BACKBONES, *config["own_backbones"]], [*METHODS, *config["own_methods"]]
    places = {f"experiments.{name}.": entry for name, entry in config["experiments"].items()}
    for place, entry in ({"": config} | places).items():
        _check_names(f"{place}backbones", entry["backbones"], backbones)
        _check_names(f"{place}methods", entry.get("methods"), methods)
    _check_names("grids", config["grids"], [*defaults["grids"], *config["own_methods"]])

    places = {
        f"architecture_by_dataset.{d}": e for d, e in config["architecture_by_dataset"].items()
    }
    for place, architectures in ({"architecture": config["architecture"]} | places).items():
        _check_names(place, architectures, backbones)
        for name in architectures.keys() & BACKBONES.keys():
            _check_names(f"{place}.{name}", architectures[name], defaults["architecture"][name])
    return config


def merged(default: Any, override: Any) -> Any:
    if isinstance(default, dict) and isinstance(override, dict):
        changed = {key: merged(default.get(key), value) for key, value in override.items()}
        return copy.deepcopy(default) | changed
    return override


def to_builtin_types(value: Any) -> Any:
    """Convert NumPy values, tuples and paths, which Python callers pass, to JSON types."""
    if isinstance(value, dict):
        return {to_builtin_types(key): to_builtin_types(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [to_builtin_types(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _typed(value: Any, key: str = "") -> Any:
    """YAML reads 1e-2 as text, and --config does so with every value inside a list or mapping."""
    if key in NAMES + TEXT:
        return value
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if isinstance(value, dict):
        return {key: _typed(item, key) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value.lower() if value in ("True", "False") else value)
    except ValueError:
        return value


def _check_names(place: str, names: Any, known: Any) -> None:
    for name in names or []:
        if name not in known:
            raise LadgnnError(f"config, {place}: {name!r} is not one of {', '.join(known)}.")
