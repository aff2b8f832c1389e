"""Resolve the class that a run names: `module:Class`, `path/to/file.py:Class`, or one in memory."""

import importlib.util
import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from ladgnn.errors import LadgnnError

IN_MEMORY: dict[str, Any] = {}  # the classes passed to the Python interface, by definition


def own_file(definition: str) -> Path | None:
    location = definition.rpartition(":")[0]
    return Path(location).expanduser() if location.endswith(".py") else None


def get_class_name(definition: str) -> str:
    return definition.rpartition(":")[2]


def is_custom(definition: str) -> bool:
    return not definition.startswith("ladgnn.") or own_file(definition) is not None


def register_in_memory(factory: Any) -> str:
    """Return a definition for a class or other callable. Its id keeps equal names apart."""
    definition = f"memory/{id(factory)}:{getattr(factory, '__name__', type(factory).__name__)}"
    IN_MEMORY[definition] = factory
    return definition


def resolve(definition: str) -> Any:
    if definition in IN_MEMORY:
        return IN_MEMORY[definition]
    if (file := own_file(definition)) is None:
        return resolve_name(definition)
    name = get_class_name(definition)
    if not hasattr(module := _load_module(file.resolve(), file.read_bytes()), name):
        raise LadgnnError(f"{file}: defines no {name}.")
    return getattr(module, name)


@cache
def _load_module(file: Path, source: bytes) -> ModuleType:
    """Execute `source`, and not cached bytecode, which misses an edit within the same second."""
    spec = importlib.util.spec_from_file_location(f"ladgnn_own_{file.stem}", file)
    assert spec
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    sys.path.append(str(file.parent))  # for the files beside it that it imports
    exec(compile(source, file, "exec"), vars(module))
    return module


@contextmanager
def report_custom_errors(*definitions: str) -> Iterator[None]:
    """If a definition is custom, turn an exception into a message with the line that raised it."""
    try:
        yield
    except LadgnnError:
        raise
    except Exception as error:
        if not (custom := list(filter(is_custom, definitions))):
            raise
        files = set(map(_find_source_file, custom))
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if Path(frame.filename).resolve() in files
        ]
        location = f"while running {' and '.join(map(get_class_name, custom))}"
        if frames:
            location = f"{frames[-1].filename}, line {frames[-1].lineno}, in {frames[-1].name}"
        cause = str(error).strip().partition("\n")[0]
        raise LadgnnError(f"{location}: {type(error).__name__}: {cause}") from error


def _find_source_file(definition: str) -> Path | None:
    if file := own_file(definition):
        return file.resolve()
    source: Any = IN_MEMORY.get(definition) or sys.modules.get(definition.partition(":")[0])
    try:
        return Path(
            inspect.getfile(source.func if isinstance(source, partial) else source)
        ).resolve()
    except (TypeError, OSError):  # fmt: skip
        return None
