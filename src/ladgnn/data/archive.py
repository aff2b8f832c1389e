"""Finds the text files of a TU dataset in a folder or a zip. Nothing is ever unpacked to disk."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from ladgnn.errors import LadgnnError

STRUCTURE_PARTS = ("A", "graph_indicator")
REQUIRED_PARTS = (*STRUCTURE_PARTS, "graph_labels")
PARTS = (*REQUIRED_PARTS, "node_labels", "node_attributes")
MAX_BYTES = 8 * 2**30


@dataclass(frozen=True)
class Member:
    name: str  # as shown in messages
    size: int
    open: Callable[[], Any]


@contextmanager
def _open_members(source: Path) -> Iterator[list[Member]]:
    try:
        if source.is_dir():
            files = [*source.glob("*"), *source.glob("*/*")]
            yield [
                Member(str(file), file.stat().st_size, partial(file.open, "rb")) for file in files
            ]
            return
        with zipfile.ZipFile(source) as archive:
            yield [
                Member(f"{source}/{info.filename}", info.file_size, partial(archive.open, info))
                for info in archive.infolist()
            ]
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise LadgnnError(f"{source}: is not a TU folder or a whole zip file ({error}).") from error
    except OSError as error:
        raise LadgnnError(
            f"{error.filename or source}: {os.strerror(error.errno or 0)}."
        ) from error


@contextmanager
def open_parts(
    source: Path, required: Sequence[str] = REQUIRED_PARTS
) -> Iterator[dict[str, Member]]:
    """The files of the one TU dataset in `source`, by part name."""
    with _open_members(source) as members:
        yield _select(source, members, required)


def list_unused_parts(source: Path) -> list[str]:
    """Name the dataset's files that the reader does not open, such as NAME_edge_labels.txt."""
    with _open_members(source) as members:
        parts = _select(source, members, STRUCTURE_PARTS)
    used = {part: PurePosixPath(member.name).name for part, member in parts.items()}
    names = {PurePosixPath(member.name).name for member in members} - set(used.values())
    return sorted(name for name in names if name.startswith(used["A"][: -len("A.txt")]))


def _select(source: Path, members: list[Member], required: Sequence[str]) -> dict[str, Member]:
    # macOS adds a hidden twin of each file to the zips that it makes.
    visible = [member for member in members if PurePosixPath(member.name).name[:1] != "."]
    parts = {}
    for part in PARTS:
        found = [m for m in visible if m.name.lower().endswith(f"_{part.lower()}.txt")]
        if len(found) > 1:
            raise LadgnnError(
                f"{source}: holds more than one dataset ({found[0].name}, {found[1].name})."
            )
        if found:
            parts[part] = found[0]
        elif part in required:
            raise LadgnnError(
                f"{source}: has no file named NAME_{part}.txt, as a TU dataset must, and no tables "
                "named nodes and edges."
            )
    size = sum(member.size for member in parts.values())
    if size > MAX_BYTES:
        raise LadgnnError(
            f"{source}: holds {size / 2**30:.1f} GiB of text; the limit is {MAX_BYTES >> 30} GiB."
        )
    return parts


def part_checksums(source: Path) -> dict[str, str]:
    """SHA-256 of each file that the reader uses, so that zipping again changes nothing."""
    checksums = {}
    with open_parts(source) as parts:
        for part, member in parts.items():
            with member.open() as file:
                checksums[part] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums
