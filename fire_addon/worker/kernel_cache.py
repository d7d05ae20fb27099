"""Where compiled kernels are kept."""

import contextlib
import functools
import hashlib
import os
import shutil
import time
from pathlib import Path, PurePath, PureWindowsPath

from ..files.caches import writable_cache
from ..settings.folders import PACKAGE

_KEEP_UNUSED_SECONDS = 30 * 24 * 3600
_WINDOWS_LONGEST_PATH, _ADDED_BY_NUMBA = 259, 125


@functools.cache
def _fingerprint() -> str:
    """numba misses edits to a callee in another file, and records module names, so both name the folder."""
    digest = hashlib.sha256(PACKAGE.name.encode())
    for source in sorted((PACKAGE / "core").rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def roomy_path(folder: PurePath) -> str:
    """A form of the path under which numba's long file names fit. Windows needs a prefix to pass its limit."""
    text = str(folder)
    is_tight = isinstance(folder, PureWindowsPath) and len(text) + _ADDED_BY_NUMBA > _WINDOWS_LONGEST_PATH
    if not (is_tight and folder.is_absolute()) or text.startswith("\\\\?\\"):
        return text
    return f"\\\\?\\UNC{text[1:]}" if text.startswith("\\\\") else f"\\\\?\\{text}"


def use_kernel_cache(user_folder: Path) -> None:
    """Point numba at this release's cache, and drop caches that have long gone unused. Call before importing it."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    folder = Path(chosen or user_folder / "cache") / f"kernels-{_fingerprint()}"
    if chosen and Path(chosen).name == folder.name:
        return
    with contextlib.suppress(OSError):
        folder = writable_cache(folder)
        os.utime(folder)
        for other in folder.parent.glob("kernels-" + "[0-9a-f]" * 16):
            if time.time() - other.stat().st_mtime > _KEEP_UNUSED_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
    os.environ["NUMBA_CACHE_DIR"] = roomy_path(folder)
