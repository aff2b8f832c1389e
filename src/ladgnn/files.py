"""Atomic writes, checksums and the version of everything stored."""

import hashlib
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ladgnn.errors import LadgnnError

FORMAT_VERSION = 1


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path, for a file or a directory, that becomes `path` only when complete."""
    temporary_path = path.parent / f".{path.name}.{uuid.uuid4().hex[:8]}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary_path
        for file in temporary_path.iterdir() if temporary_path.is_dir() else [temporary_path]:
            with file.open("rb") as written:
                os.fsync(written.fileno())
        if path.is_dir() and temporary_path.is_dir():  # a file never replaces a directory
            shutil.rmtree(path)
        temporary_path.replace(path)
    except OSError as error:
        raise LadgnnError(f"{path}: could not be written: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(temporary_path, ignore_errors=True)
        with suppress(OSError):
            temporary_path.unlink()


def write_text(path: Path, text: str) -> None:
    with atomic(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8")


def make_writable_directory(directory: Path) -> None:
    """Create `directory` if it is missing. Raise OSError unless a file can be written in it."""
    directory.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=directory).close()


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(*values: object) -> str:
    """A short name for JSON-like values that changes whenever they do."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def check_format(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise LadgnnError(
            f"{path}: has format version {version}, but this release reads up to "
            f"{FORMAT_VERSION}. Upgrade ladgnn."
        )
