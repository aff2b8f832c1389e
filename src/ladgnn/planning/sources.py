"""Names each dataset and split file by its content, before any job has run."""

import json
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from ladgnn.data import formats
from ladgnn.data.folding import check_split_options, column_splits, describe_split_origin
from ladgnn.data.graphs import load_dataset, stored_checksum
from ladgnn.data.jobs import prepare
from ladgnn.data.known import KNOWN
from ladgnn.data.reading import Request, load_notes
from ladgnn.data.splits import read_splits
from ladgnn.data.summary import summarise
from ladgnn.errors import LadgnnError
from ladgnn.files import file_checksum, fingerprint, write_text
from ladgnn.planning.config import Config
from ladgnn.source_hash import compute_source_hash

PUBLISHED = "errica"
PUBLISHED_FOLDS = 10


@dataclass(frozen=True)
class Facts:
    graphs: int
    nodes: int
    edges: int
    max_nodes: int
    node_labels: int
    attributes: int
    checksum: str  # of the packed graphs and labels
    grouping: str  # a fingerprint of what else determines the folds


@dataclass(frozen=True)
class Source:
    name: str
    request: Request
    content: str  # a fingerprint of its files
    is_download: bool
    store: str
    facts: Facts

    def to_json(self) -> str:
        return json.dumps(asdict(self.request), sort_keys=True)


@dataclass(frozen=True)
class SplitFile:
    source: Source
    kind: str  # stratified, random, column or file
    origin: str | None  # the file, for that kind
    folds: int
    seed: int
    recipe: str  # the key, less the code that reads and splits
    key: str
    path: str
    is_download: bool

    @property
    def description(self) -> str:
        return describe_split_origin(self.source.request, self.origin)


def _get_request(name: str, config: Config) -> tuple[Request, bool]:
    """Return how to read the dataset, and whether it is a download."""
    entry = config["sources"].get(name, {})
    entry = {"path": entry} if isinstance(entry, str) else entry
    download = Path(config["results"], "data/downloads", f"{name}.zip")
    return replace(Request(str(download)), **entry), "path" not in entry


def _locate_store(name: str, config: Config) -> tuple[str, Path]:
    """Return the fingerprint of the dataset's files, and the directory of its packed form."""
    request, is_download = _get_request(name, config)
    unused_files = []
    if is_download and name in KNOWN:
        kind, content = "tu", fingerprint(KNOWN[name]["checksums"])
    else:
        kind, content = formats.identify(request)[0], fingerprint(formats.checksums(request))
        unused_files = formats.list_unused_files(request)
    options = asdict(request) | dict.fromkeys(["path", "edges", "labels"])
    if kind == "packed":
        unused_files = [file_checksum(Path(request.path).expanduser() / "notes.json")]
    source_hash = compute_source_hash(prepare.__module__, formats.READERS[kind])
    key = fingerprint(content, options, unused_files, source_hash)
    return content, Path(config["results"], "data/graphs", name, key)


def _needs_download(name: str, config: Config) -> bool:
    request, is_download = _get_request(name, config)
    return is_download and name not in KNOWN and not Path(request.path).exists()


def is_packed(name: str, config: Config) -> bool:
    return not _needs_download(name, config) and _locate_store(name, config)[1].exists()


def plan_source(name: str, config: Config) -> Source:
    request, is_download = _get_request(name, config)
    if _needs_download(name, config):
        from ladgnn.data.download import download_dataset  # slow to import, and seldom needed

        # The plan depends on the dataset's size, so any other TU set is fetched right away.
        download_dataset(name, Path(request.path))
    content, store = _locate_store(name, config)
    if is_download and name in KNOWN:
        formats.check_options(request, "tu", name)  # it is not read until a job runs
        facts = KNOWN[name]["facts"] | {"grouping": fingerprint(vars(request) | {"path": ""})}
    else:
        facts = _facts(request, content, store)
    return Source(name, request, content, is_download, str(store), Facts(**facts))


def _facts(request: Request, content: str, store: Path) -> dict[str, Any]:
    """Reading a dataset is the only way to learn its size, so it is packed there and then."""
    if not store.exists():
        prepare(request, content, store)
    if not (cache := store.parents[2] / "facts" / f"{store.name}.json").exists():
        notes = load_notes(store)
        summary = summarise(load_dataset(store), notes)
        summary["checksum"] = stored_checksum(store)
        summary["grouping"] = fingerprint(notes.groups, notes.parts)
        write_text(cache, json.dumps({field.name: summary[field.name] for field in fields(Facts)}))
    return json.loads(cache.read_bytes())


def plan_splits(source: Source, config: Config, random: bool) -> SplitFile:
    data, store = Path(config["results"]) / "data", Path(source.store)
    name, folds, seed = source.name, config["folds"], config["split_seed"]
    origin = None if random else config["split_files"].get(name)
    check_split_options(source.request, origin)
    kind, content = "file" if origin else "random" if random else "stratified", [folds, seed]
    if is_download := origin == PUBLISHED:
        if PUBLISHED not in KNOWN.get(name, {}):
            having = ", ".join(other for other in KNOWN if PUBLISHED in KNOWN[other])
            raise LadgnnError(f"config, split_files.{name}: Errica et al. split only {having}.")
        origin, folds = f"{data}/downloads/{name}_splits.json", PUBLISHED_FOLDS
        content = KNOWN[name][PUBLISHED]["checksum"]
    elif origin:
        path = Path(origin).expanduser()
        origin, folds, content = str(path), len(read_splits(path)), [file_checksum(path)]
    elif source.request.split_column and not random:
        kind, content = "column", [seed]
        folds = len(column_splits(load_dataset(store), load_notes(store).parts, seed))
    key = fingerprint(
        source.facts.checksum,
        source.facts.grouping,
        kind,
        content,
        compute_source_hash("ladgnn.data.folding"),
    )
    recipe, file = fingerprint(source.content, kind, content), f"{data}/splits/{name}/{key}.json"
    return SplitFile(source, kind, origin, folds, seed, recipe, key, file, is_download)
