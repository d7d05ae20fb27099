"""The folders in which a .blend file keeps its bakes, and whose they are."""

import functools
import itertools
import os
import time
from collections.abc import Iterator
from pathlib import Path

import bpy

from ..errors import InputError
from ..files.manifest import Manifest, Owner, read_manifest
from ..settings.presets import file_stem
from .paths import is_same_place, relative_path
from .services import user_folder


def unsaved_bakes() -> Path:
    return user_folder() / "bakes"


def bakes_beside(blend: Path) -> Path:
    return blend.with_name(f"{blend.stem}_fire")


@functools.cache
def _unsaved_folder() -> Path:
    first = unsaved_bakes() / f"{time.strftime('%Y-%m-%d_%H%M%S')}_{os.getpid()}"
    return next(folder for folder in numbered_folders(first) if not folder.exists())


def forget_unsaved_folder() -> None:
    """Each unsaved file gets a folder of its own, so that its bakes never replace another's."""
    _unsaved_folder.cache_clear()


def automatic_folder(name: str) -> Path:
    """The first choice for what has this name. Names that differ may share it."""
    parent = bakes_beside(Path(bpy.data.filepath)) if bpy.data.filepath else _unsaved_folder()
    return parent / (file_stem(name)[:120] or "fire")


def numbered_folders(first: Path) -> Iterator[Path]:
    return itertools.chain([first], (first.with_name(f"{first.name}_{number}") for number in itertools.count(2)))


def manifest_in(folder: Path) -> Manifest | None:
    try:
        return read_manifest(folder)
    except InputError:
        return None


def owner_of(folder: Path) -> Owner | None:
    """The bakes of the command line, and those of the first release, have none."""
    return manifest.owner if (manifest := manifest_in(folder)) else None


def new_owner(identity: str, name: str, folder: Path) -> Owner:
    blend = relative_path(Path(bpy.data.filepath), folder) if bpy.data.filepath else ""
    return Owner(id=identity, name=name, blend=blend)


def other_file(owner: Owner, folder: Path) -> Path | None:
    """The .blend file that baked into `folder`, if it still exists and is not the open one."""
    blend = Path(os.path.normpath(folder / owner["blend"]))
    exists = os.path.isfile(blend)  # noqa: PTH113  Path's own raises in a folder that may not be read.
    return blend if exists and not is_same_place(blend, Path(bpy.data.filepath)) else None
