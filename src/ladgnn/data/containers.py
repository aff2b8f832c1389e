"""Access input files on disk, inside a zip archive, or compressed.

A path such as `tables.zip/data/nodes.csv` names a member of an archive.
"""

import hashlib
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ladgnn.errors import LadgnnError

MAX_BYTES = 2**30
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab")
SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, *SPREADSHEET_SUFFIXES, ".smi", ".sdf", ".sd")
COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".tar")
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, tarfile.TarError, EOFError)


def split_file_name(path: str) -> tuple[str, str]:
    """Return the stem and the lower-case format suffix: `a.CSV.gz` gives `("a", ".csv")`."""
    file = Path(path)
    while file.suffix.lower() in COMPRESSION_SUFFIXES:
        file = file.with_suffix("")
    return file.stem, file.suffix.lower()


def is_container(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def list_files(container: Path) -> list[str]:
    """List the files of a directory or zip archive, without hidden files and Excel's lock files."""
    with _report_read_errors(str(container)):
        if container.is_dir():
            files = [file for file in container.iterdir() if file.is_file()]
        else:
            with zipfile.ZipFile(container) as archive:
                names = [member.filename for member in archive.infolist() if not member.is_dir()]
            files = [Path(f"{container}/{name}") for name in names]
    return sorted(str(file) for file in files if not file.name.startswith((".", "~$")))


@contextmanager
def _report_read_errors(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LadgnnError(f"{path}: {error.strerror or error}.") from error
    except (*ARCHIVE_ERRORS, RuntimeError, ValueError) as error:
        raise LadgnnError(f"{path}: cannot be decompressed: {error}.") from error


@contextmanager
def open_binary(path: str) -> Iterator[Any]:
    with _report_read_errors(path), ExitStack() as stack:
        archive_path = next((parent for parent in Path(path).parents if parent.is_file()), None)
        if archive_path is None:
            yield stack.enter_context(Path(path).open("rb"))
        else:
            archive = stack.enter_context(zipfile.ZipFile(archive_path))
            members = {Path(f"{archive_path}/{name}"): name for name in archive.namelist()}
            yield stack.enter_context(archive.open(members[Path(path)]))


def compute_checksum(path: str) -> str:
    with open_binary(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_size(path: str, byte_count: int) -> None:
    if byte_count > MAX_BYTES:
        raise LadgnnError(f"{path}: is too large; a table's limit is 1 GiB, uncompressed.")


def read_bytes(path: str) -> bytes:
    """Read and decompress a file of at most `MAX_BYTES`."""
    from pandas.io.common import get_handle, infer_compression  # would slow every Snakemake job

    if Path(path).is_file():
        check_size(path, Path(path).stat().st_size)
    compression = infer_compression(path, "infer")
    with (
        open_binary(path) as file,
        get_handle(file, "rb", compression=compression, is_text=False) as handles,
    ):
        content = handles.handle.read(MAX_BYTES + 1)
    check_size(path, len(content))
    return content


def read_text(path: str) -> tuple[str, str]:
    """Return the text, with `\\n` line endings, and the name of its encoding."""
    import charset_normalizer

    # A one-byte sample disables the language heuristics, which misjudge SMILES strings.
    match = charset_normalizer.from_bytes(
        read_bytes(path), steps=1, chunk_size=1, cp_isolation=ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise LadgnnError(
            f"{path}: is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n"), match.encoding
