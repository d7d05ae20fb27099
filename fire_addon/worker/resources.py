"""Refuses work that is too large for this computer, before it starts."""

import contextlib
import ctypes
import os
import re
import shutil
import sys
from pathlib import Path

from ..errors import InputError


def _figure(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"


def _kilobytes(table: str, key: str) -> int:
    found = re.search(rf"^{key}:\s*(\d+)", table, re.MULTILINE)
    if not found:
        raise OSError(f"The system does not report {key}")
    return 1024 * int(found[1])


def _free_on_linux() -> int:
    """The least that the machine, a container and `ulimit -v` allow."""
    import resource

    limits = [_kilobytes(Path("/proc/meminfo").read_text("ascii"), "MemAvailable")]
    for name in "memory.max", "memory/memory.limit_in_bytes":
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text("ascii")))
    if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        used = _kilobytes(Path("/proc/self/status").read_text("ascii", "replace"), "VmSize")
        limits.append(max(address_space - used, 0))
    return min(limits)


def free_memory() -> int | None:
    """In bytes, or None if the system does not say. macOS compresses and swaps freely, so all of its memory counts."""
    if sys.platform == "win32":
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its size and the load, then total and free memory
        return int(status[2]) if ctypes.windll.kernel32.GlobalMemoryStatusEx(status) else None
    with contextlib.suppress(OSError, ValueError):
        return _free_on_linux() if sys.platform == "linux" else os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return None


def require_memory(needed: float, what: str, advice: str) -> None:
    if (free := free_memory()) is not None and needed > free:
        raise InputError(f"{what} needs about {_figure(needed)} of memory, and {_figure(free)} is free. {advice}")


def require_disk(folder: Path, needed: float, what: str, advice: str) -> None:
    """`folder` need not exist yet."""
    folder = folder.absolute()
    try:
        free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    except (OSError, StopIteration):
        return  # Writing will name the fault.
    if needed > free:
        raise InputError(f"{what} needs about {_figure(needed)} in {folder}, and {_figure(free)} is free. {advice}")
