"""How Blender starts a Python that finds all that its own does."""

import contextlib
import ctypes
import os
import shutil
import sys
from pathlib import Path

from ..errors import FireError


def python_program() -> str:
    """Blender sets `sys.executable` to None where it finds no Python beside itself."""
    if sys.executable:
        return sys.executable
    name = f"python{sys.version_info.major}.{sys.version_info.minor}"  # The wheels fit no other version.
    own = "python.exe" if sys.platform == "win32" else name
    for candidate in Path(sys.base_prefix, "bin", own), Path(sys.base_prefix, own), name:
        if found := shutil.which(str(candidate)):
            return found
    raise FireError(f"This Blender has no Python program. Install {name}, or use a Blender from blender.org.")


def _runtime_folder() -> str:
    """Where Windows found the C++ runtime, which numba needs too. Only Blender's own process looks in `blender.crt`."""
    if sys.platform == "win32":
        import _winapi

        with contextlib.suppress(OSError):
            return str(Path(_winapi.GetModuleFileName(ctypes.CDLL("msvcp140.dll")._handle)).parent)
    return ""


def worker_command(*arguments: str) -> list[str]:
    return [python_program(), "-P", str(Path(__file__).with_name("start.py")), _runtime_folder(), *arguments]


def worker_environment() -> dict[str, str]:
    # Blender's search path holds numpy and the extension's wheels.
    search = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    return {**os.environ, "PYTHONPATH": search, "PYTHONUTF8": "1"}
