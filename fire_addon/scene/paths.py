"""Paths as a .blend file stores them."""

import os
from pathlib import Path

import bpy

from ..errors import InputError


def absolute_path(stored: str, library: bpy.types.Library | None = None) -> Path:
    """The path of linked data is relative to its `library`."""
    return Path(os.path.normpath(bpy.path.abspath(stored, library=library)))


def chosen_folder(directory: str) -> Path:
    """A folder that the user has typed, or a script has given."""
    if directory.startswith("//") and not bpy.data.filepath:
        raise InputError(f"The folder '{directory}' is relative to the .blend file. Save the file first.")
    return Path(os.path.normpath(Path(bpy.path.abspath(directory)).expanduser().absolute()))


def stored_path(path: Path, blend: str = "") -> str:
    """Relative if it lies in the folder of the open file, or of `blend`, so that the project can move."""
    blend = blend or bpy.data.filepath
    project = Path(blend).parent
    return f"//{path.relative_to(project).as_posix()}" if blend and path.is_relative_to(project) else str(path)


def relative_path(path: Path, start: Path) -> str:
    """With forward slashes. It stays absolute if it is on another drive."""
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:
        return path.as_posix()


def path_from(stored: str, blend: str) -> Path:
    """What a stored path means to the file `blend`, which need not be the open one."""
    return Path(os.path.normpath(bpy.path.abspath(stored, start=str(Path(blend).parent))))


def rebased(stored: str, old_blend: str, new_blend: str) -> str:
    """The same place, as another .blend file stores it. `new_blend` is empty for an unsaved one."""
    if not stored.startswith("//"):
        return stored
    place = path_from(stored, old_blend)
    path = relative_path(place, Path(new_blend).parent) if new_blend else str(place)
    return (path if Path(path).is_absolute() else f"//{path}") + "/" * stored.endswith(("/", "\\"))


def is_same_place(first: Path, second: Path) -> bool:
    """Also through links, and on disks that ignore case."""
    try:
        return first == second or first.samefile(second)
    except OSError:
        return False
