"""Hash the source code that a step uses, so that an edit reruns exactly what it can affect."""

import ast
import importlib.util
import io
import sys
import sysconfig
import tokenize
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from ladgnn.bundle import PACKAGE
from ladgnn.definitions import IN_MEMORY, own_file
from ladgnn.errors import LadgnnError
from ladgnn.files import fingerprint

# Library versions are no part of a run's name, even if a definition names one of their classes.
LIBRARIES = ("torch", "torch_geometric")
LIBRARY_DIRECTORIES = ("site-packages", "dist-packages")


@dataclass(frozen=True)
class _ParsedSource:
    digest: str
    imports: list[tuple[str, list[str]]]  # (module, imported names); a relative one starts with "."
    bound_names: frozenset[str]


def compute_source_hash(*definitions: str) -> str:
    """Hash each `module`, `module:Name` or `file.py:Name`, and the modules that it imports.

    Imports are followed into this package, the definition's own package, and any module that is
    not an installed library. Nothing is executed. Comments and docstrings do not count.

    Raises:
        LadgnnError: If a definition, or an import from one of those packages, does not resolve.
    """
    digests: set[tuple[str, str]] = set()
    for definition in definitions:
        if definition not in IN_MEMORY and definition.split(":")[0].split(".")[0] not in LIBRARIES:
            digests |= _ModuleGraph(definition).collect_digests()
    return fingerprint(sorted(digests))


class _ModuleGraph:
    def __init__(self, definition: str) -> None:
        self.definition = definition
        self.specs: dict[str, ModuleSpec | None] = {}
        self.directory: Path | None = None  # where a file's own imports are looked up
        if file := own_file(definition):
            self.root, self.attribute = file.stem, definition.rpartition(":")[2]
            self.directory = file.resolve().parent
            if file.is_file():
                self.specs[self.root] = importlib.util.spec_from_file_location(self.root, file)
            self.root_package = self.root
        else:
            self.root, _, self.attribute = definition.partition(":")
            self.root_package = self.root.partition(".")[0]

    def collect_digests(self) -> set[tuple[str, str]]:
        if (root := self._find_spec(self.root)) is None:
            raise LadgnnError(
                f"{self.definition}: there is no module {self.root}. Install it, add its directory "
                "to PYTHONPATH, or name the file, as in path/to/file.py:Class."
            )
        names = self._parse(root).bound_names
        attribute = self.attribute.partition(".")[0]
        if attribute and not names & {attribute, "*", "__getattr__"}:
            raise LadgnnError(f"{root.origin}: defines no {attribute}.")
        digests, pending = {}, [self.root]
        while pending:
            if (name := pending.pop()) in digests or (spec := self._find_spec(name)) is None:
                continue
            parsed = self._parse(spec)
            digests[name] = parsed.digest
            if "." in name and not (self.directory and name == self.root):
                pending.append(name.rpartition(".")[0])  # importing a module runs its __init__.py
            for module, imported_names in parsed.imports:
                pending += self._resolve_import(spec, module, imported_names)
        return set(digests.items())

    def _resolve_import(self, importer: ModuleSpec, module: str, names: list[str]) -> list[str]:
        try:
            absolute = importlib.util.resolve_name(module, importer.parent)
        except ImportError as error:
            raise LadgnnError(f"{importer.origin}: cannot import {module}: {error}.") from error
        if self._find_spec(absolute.partition(".")[0]) is None:
            return []  # a library, which may be optional or installed only where the job runs
        if self._find_spec(absolute) is None:
            raise LadgnnError(f"{importer.origin}: imports {absolute}, which does not exist.")
        return [absolute, *(f"{absolute}.{name}" for name in names)]

    def _find_spec(self, name: str) -> ModuleSpec | None:
        if name not in self.specs:
            parent, _, child = name.rpartition(".")
            if not parent:
                self.specs[name] = self._find_top_level_spec(name)
            elif (spec := self._find_spec(parent)) and spec.submodule_search_locations:
                self.specs[name] = _find_in(name, child, list(spec.submodule_search_locations))
            else:
                self.specs[name] = None
        return self.specs[name]

    def _find_top_level_spec(self, name: str) -> ModuleSpec | None:
        if name == PACKAGE.name:
            return _find_in(name, name, [str(PACKAGE.parent)])
        if self.root_package == PACKAGE.name or name in (*LIBRARIES, *sys.stdlib_module_names):
            return None
        sibling = _find_in(name, name, [str(self.directory)]) if self.directory else None
        if sibling and sibling.origin:
            return sibling
        try:
            spec = importlib.util.find_spec(name)
        except ValueError:  # a module that was created in memory
            return None
        if spec is None:
            return sibling
        location = Path(spec.origin or next(iter(spec.submodule_search_locations or []), ""))
        is_library = not set(location.parts).isdisjoint(LIBRARY_DIRECTORIES) or (
            location.is_relative_to(sysconfig.get_path("stdlib"))
        )
        return None if is_library and name != self.root_package else spec

    def _parse(self, spec: ModuleSpec) -> _ParsedSource:
        if not spec.has_location:  # a namespace package has no code
            return _ParsedSource("", [], frozenset())
        file = Path(str(spec.origin))
        content = file.read_bytes()
        if file.suffix != ".py":  # a compiled extension
            return _ParsedSource(fingerprint(content.hex()), [], frozenset("*"))
        try:
            return _parse_source(content)
        except (SyntaxError, ValueError) as error:
            line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
            raise LadgnnError(f"{file}, line {line}: {cause}.") from error


def _find_in(name: str, stem: str, directories: list[str]) -> ModuleSpec | None:
    """Find a module without importing its parent packages."""
    found = PathFinder.find_spec(stem, directories)
    if found is None:
        return None
    if found.origin:
        return importlib.util.spec_from_file_location(name, found.origin)
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(Path(directory, stem)) for directory in directories]
    return spec


@cache
def _parse_source(content: bytes) -> _ParsedSource:
    source = importlib.util.decode_source(content)
    imports: list[tuple[str, list[str]]] = []
    bound_names: set[str] = set()
    skipped: list[ast.stmt] = []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names=aliases):
                imports += [(alias.name, []) for alias in aliases]
            case ast.ImportFrom(module=module, names=aliases, level=level):
                imports.append(("." * level + (module or ""), [alias.name for alias in aliases]))
            case ast.Expr(value=ast.Constant(value=str())):
                skipped.append(node)
            case ast.Assign(targets=[ast.Name(id="__version__")]):
                skipped.append(node)
            case ast.alias(name=name, asname=alias):
                bound_names.add(alias or name.partition(".")[0])
            case ast.ClassDef(name=name) | ast.FunctionDef(name=name):
                bound_names.add(name)
            case ast.Name(id=name, ctx=ast.Store()):
                bound_names.add(name)
    return _ParsedSource(
        fingerprint(_strip_prose(source, skipped)), imports, frozenset(bound_names)
    )


def _strip_prose(source: str, skipped: list[ast.stmt]) -> list[str]:
    """Return the lines of code. Unlike syntax trees, they are stable across Python versions."""
    lines = source.split("\n")
    string_lines: set[int] = set()  # blank lines and trailing spaces count inside a string
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            lines[token.start[0] - 1] = lines[token.start[0] - 1][: token.start[1]]
        else:
            string_lines.update(range(token.start[0] - 1, token.end[0] - 1))
    for node in skipped:
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        before, after = lines[first].encode()[: node.col_offset], lines[last].encode()
        if not (before + after[node.end_col_offset :]).strip():  # no other statement on its lines
            lines[first : last + 1] = [""] * (last + 1 - first)
            string_lines -= set(range(first, last + 1))
    return [
        line if index in string_lines else line.rstrip()
        for index, line in enumerate(lines)
        if index in string_lines or line.strip()
    ]
