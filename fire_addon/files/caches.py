"""Where caches go, also where the user's folder is read-only, as on many render farms."""

import atexit
import contextlib
import functools
import os
import shutil
import stat
import sys
import tempfile
from pathlib import Path


def is_writable(folder: Path) -> bool:
    """Makes the folder if it is missing."""
    probe = folder / f".probe-{os.urandom(8).hex()}"  # On Windows, `tempfile` would try for ever.
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True


def _private_temporary_folder() -> Path | None:
    """A cached kernel is code, so nobody else may be able to write there."""
    if sys.platform == "win32":
        return Path(tempfile.gettempdir(), "fire-addon-cache")  # Each user has a temporary folder of their own.
    folder = Path(tempfile.gettempdir(), f"fire-addon-cache-{os.getuid()}")
    with contextlib.suppress(OSError):
        folder.mkdir(0o700, exist_ok=True)
        found = folder.lstat()
        if stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o022:
            return folder
    return None


@functools.cache
def _folder_for_this_run() -> Path:
    folder = tempfile.mkdtemp(prefix="fire-addon-cache-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def writable_cache(wanted: Path) -> Path:
    """`wanted` if it can be written, and otherwise a folder of its name among the temporary files."""
    if is_writable(wanted):
        return wanted
    if (private := _private_temporary_folder()) and is_writable(private / wanted.name):
        return private / wanted.name
    return _folder_for_this_run() / wanted.name
