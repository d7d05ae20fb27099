"""Lets Blender on Windows open VDB files whose paths are not ASCII.

It hands UTF-8 to OpenVDB, whose C library reads that in the system's code page. The cure holds for the whole process,
so it waits until a volume needs it.
"""

import contextlib
import locale
import sys

import bpy

from .paths import absolute_path


def allow_volume_paths() -> None:
    """Call it whenever a volume may have a new path, before that is read."""
    paths = (absolute_path(volume.filepath, volume.library) for volume in bpy.data.volumes if volume.filepath)
    if sys.platform == "win32" and not all(str(path).isascii() for path in paths):
        with contextlib.suppress(locale.Error):  # before Windows 10
            locale.setlocale(locale.LC_CTYPE, "en-US.UTF-8")
