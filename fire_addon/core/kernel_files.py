"""Compiled kernels on disk, in place of numba's own files.

numba trusts its files: a truncated one fails every later run, and a damaged one is run as machine code. Its index has
no lock either, so two processes that compile at once can file one's code under the other's signature. Here each
signature has one file, which holds its own key and checksum and is replaced whole. Any other content is a miss.
"""

import contextlib
import hashlib
import logging
import pickle
import uuid
from collections.abc import Callable
from pathlib import Path

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_log = logging.getLogger(__name__)


class _KernelFiles:
    """Stands in for numba's `IndexDataCacheFile`."""

    def __init__(self, folder: Path, name: str, source_stamp: object) -> None:
        self._folder, self._name, self._stamp = folder, name, (numba.__version__, source_stamp)

    def _path(self, key: object) -> Path:
        return self._folder / f"{self._name}.{hashlib.sha256(repr((self._stamp, key)).encode()).hexdigest()[:12]}.nbc"

    def load(self, key: object) -> object:
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(content).digest() != checksum:
            _log.warning("%s is damaged, so its kernel is compiled again", self._path(key))
            return None
        stamp, stored_key, kernel = pickle.loads(content)
        return kernel if (stamp, stored_key) == (self._stamp, key) else None

    def save(self, key: object, kernel: object) -> None:
        content, draft = dumps((self._stamp, key, kernel)), self._folder / f"{uuid.uuid4().hex}.tmp"
        try:
            draft.write_bytes(hashlib.sha256(content).digest() + content)
            draft.replace(self._path(key))
        finally:
            draft.unlink(missing_ok=True)

    def paths(self) -> list[Path]:
        return list(self._folder.glob(f"{self._name}.*.nbc"))

    def flush(self) -> None:
        for path in self.paths():
            path.unlink()


class _KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self.files = self._cache_file = _KernelFiles(Path(self.cache_path), self._impl.filename_base, stamp)

    def load_overload(self, sig: object, target_context: object) -> object:
        """numba's own first imports all that it can compile. Machine code needs only its runtime."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: object, data: object) -> None:
        try:
            super().save_overload(sig, data)
        except OSError as error:  # A full disk must not fail the job, which has its kernel.
            _log.warning("A kernel cannot be cached: %s", error)


def is_compiled(kernel: Callable[..., object]) -> bool:
    """For any signature, in this process or an earlier one."""
    cache = vars(kernel)["_cache"]
    return bool(vars(kernel)["overloads"] or (isinstance(cache, _KernelCache) and cache.files.paths()))


def cache_for(function: Callable[..., object]) -> FunctionCache | NullCache:
    with contextlib.suppress(RuntimeError):  # numba found no folder that it can write.
        return _KernelCache(function)
    return NullCache()
