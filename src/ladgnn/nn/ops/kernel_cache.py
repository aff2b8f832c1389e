"""Compile Numba kernels, and cache them on disk per processor type and kernel source.

Numba's own cache watches only the file that defines a kernel, not the kernels that it calls. Its
index is also shared by all processor types and written without a lock, so concurrent jobs can pair
one job's index entry with another's machine code.
"""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching
from numba.core.registry import cpu_target

from ladgnn.files import make_writable_directory
from ladgnn.logs import log


def kernel(function: Callable[..., Any]) -> Any:
    """Decorate `function` as `numba.njit(cache=True)` does."""
    dispatcher = numba.njit(function, error_model="numpy")
    if get_cache_directory():
        dispatcher._cache = _KernelCache(function)
    return dispatcher


@cache
def get_cache_directory() -> Path | None:
    """Create the directory for this processor and these sources. Return None if that fails."""
    target = cpu_target.target_context.codegen().magic_tuple()  # triple, CPU name, CPU features
    digest = hashlib.sha256(repr((target, numba.__version__)).encode())
    for file in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(file.read_bytes())
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir())
    directory = root / "ladgnn" / f"{target[1]}-{digest.hexdigest()[:16]}"
    try:
        make_writable_directory(directory)
    except OSError as error:
        log.warning(
            "Warning: cannot cache kernels in %s (%s), so each job compiles them again. Set "
            "NUMBA_CACHE_DIR to a writable directory.",
            root,
            error.strerror,
        )
        return None
    return directory


class _Locator(caching.InTreeCacheLocator):
    def get_cache_path(self) -> str:
        return str(get_cache_directory())


class _CacheImpl(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _KernelCache(caching.FunctionCache):
    """Gives each signature an index file of its own, so that no two writers race for an entry."""

    _impl_class = _CacheImpl

    def _select_file(self, signature: Any) -> None:
        suffix = hashlib.sha256(str(signature).encode()).hexdigest()[:12]
        self._cache_file = caching.IndexDataCacheFile(
            self._cache_path,
            f"{self._impl.filename_base}-{suffix}",
            self._impl.locator.get_source_stamp(),
        )

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        self._select_file(signature)
        return super().load_overload(signature, target_context)

    def save_overload(self, signature: Any, data: Any) -> None:
        self._select_file(signature)
        try:
            super().save_overload(signature, data)
        except OSError as error:  # a full disk costs only the next job's compile time
            log.warning("Warning: cannot cache a kernel in %s (%s).", self._cache_path, error)
