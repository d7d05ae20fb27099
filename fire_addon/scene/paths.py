"""Paths as a .blend file stores them."""

import os
from pathlib import Path

import bpy


def absolute_path(stored: str) -> Path:
    return Path(os.path.normpath(bpy.path.abspath(stored)))


def stored_path(path: Path, blend: str = "") -> str:
    """Relative if it lies in the folder of the open file, or of `blend`, so that the project can move."""
    blend = blend or bpy.data.filepath
    project = Path(blend).parent
    return f"//{path.relative_to(project).as_posix()}" if blend and path.is_relative_to(project) else str(path)
