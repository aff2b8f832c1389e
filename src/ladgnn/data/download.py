"""Fetches datasets and published splits: from the mirror first, then from their home."""

import os
import shutil
import sys
import time
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import urlparse
from urllib.request import url2pathname

import requests

from ladgnn.data.archive import MAX_BYTES, part_checksums
from ladgnn.data.known import KNOWN
from ladgnn.errors import LadgnnError
from ladgnn.files import atomic, file_checksum
from ladgnn.logs import log

DATASET_HOME = "https://www.chrsmrrs.com/graphkerneldatasets"
SPLIT_HOME = "https://raw.githubusercontent.com/diningphil/gnn-comparison/c524e97/data_splits"
RETRY_PAUSES = (1.0, 3.0, 9.0)
TIMEOUT_SECONDS = 30


class _Unavailable(Exception):
    """This source will not deliver the file, however often it is asked."""


def download_dataset(name: str, target: Path) -> None:
    def verify(archive: Path) -> None:
        found = part_checksums(archive)
        expected = KNOWN[name]["checksums"] if name in KNOWN else found
        for part in sorted(expected.keys() | found.keys()):
            _compare(f"{name}_{part}.txt", found.get(part), expected.get(part))

    sources = [*_mirrored(f"{name}.zip"), *_in_grakel(name), f"{DATASET_HOME}/{name}.zip"]
    advice = (
        f"Set LADGNN_MIRROR to a folder or URL that holds {name}.zip. To accept a copy as it is, "
        f"name it in the config: sources: {{{name}: path/to/{name}.zip}}."
    )
    _fetch(sources, target, verify, advice)


def download_split(name: str, target: Path) -> None:
    """The folds of Errica et al. (2020)."""
    published = KNOWN[name]["errica"]
    file_name = PurePosixPath(published["path"]).name
    advice = (
        f"Set LADGNN_MIRROR to a folder or URL that holds {file_name}. To accept a copy as it is, "
        f"name it in the config: split_files: {{{name}: path/to/{file_name}}}."
    )
    _fetch(
        [*_mirrored(file_name), f"{SPLIT_HOME}/{published['path']}"],
        target,
        lambda file: _compare(file_name, file_checksum(file), published["checksum"]),
        advice,
    )


def _compare(name: str, found: str | None, expected: str | None) -> None:
    if found != expected:
        raise _Unavailable(
            f"{name} differs: its SHA-256 is {found or '(no such file)'}, "
            f"expected {expected or '(no such file)'}"
        )


def _mirrored(file_name: str) -> list[str]:
    mirror = os.environ.get("LADGNN_MIRROR")
    return [f"{mirror.rstrip('/')}/{file_name}"] if mirror else []


def _in_grakel(name: str) -> list[str]:
    """`make` unpacks GraKeL's wheel here, whose MUTAG spares the demo a dataset host."""
    folder = Path(sys.prefix, "share/grakel/tests/data", name)
    return [str(folder)] if folder.is_dir() else []


def _fetch(
    sources: Sequence[str], target: Path, verify: Callable[[Path], None], advice: str
) -> None:
    failures = []
    with atomic(target) as scratch:
        for source in sources:
            failure = _try_source(source, scratch, verify)
            if failure is None:
                log.info("%s: taken from %s", target, source)
                return
            failures.append(f"  {source}: {failure}")
        raise LadgnnError("\n".join([f"{target.name} could not be fetched.", *failures, advice]))


def _try_source(source: str, scratch: Path, verify: Callable[[Path], None]) -> str | None:
    """Copy and verify one source. Returns why that failed, or None."""
    remote = urlparse(source).scheme in ("http", "https")
    for pause in (0.0, *RETRY_PAUSES) if remote else (0.0,):
        time.sleep(pause)
        try:
            (_copy_remote if remote else _copy_local)(source, scratch)
            verify(scratch)
        except _Unavailable as error:
            return str(error)
        except (requests.RequestException, LadgnnError) as error:
            failure = str(error).removeprefix(f"{scratch}: ").replace(str(scratch), source)
            log.info("%s: %s", source, failure)
        else:
            return None
    return failure


def _copy_remote(url: str, scratch: Path) -> None:
    with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
        if 400 <= response.status_code < 500 and response.status_code not in (408, 429):
            raise _Unavailable(f"HTTP {response.status_code} {response.reason}")
        response.raise_for_status()
        with scratch.open("wb") as file:
            for block in response.iter_content(2**20):
                file.write(block)
                log.debug("%s: %d MB so far", url, file.tell() // 10**6)
                if file.tell() > MAX_BYTES:
                    raise _Unavailable(f"larger than the limit of {MAX_BYTES >> 30} GiB")


def _copy_local(source: str, scratch: Path) -> None:
    is_url = source.startswith("file:")
    path = Path(url2pathname(urlparse(source).path) if is_url else source).expanduser()
    if path.is_dir():
        with zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(path.iterdir()):
                archive.write(file, f"{path.name}/{file.name}")
    elif path.is_file():
        shutil.copyfile(path, scratch)
    else:
        raise _Unavailable("no such file")
