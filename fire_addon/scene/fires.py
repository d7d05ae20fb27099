"""The baked fires of a scene: where each is kept on disk, and which cards or volumes play it."""

import dataclasses
import functools
import itertools
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NotRequired, TypedDict, cast

import bpy

from ..errors import InputError
from ..settings.flames import FlameSettings
from ..settings.presets import file_stem
from ..settings.schema import as_values
from .cards import card_material, is_card
from .paths import absolute_path, stored_path
from .services import user_folder
from .volume_versions import bake_of
from .volumes import is_volume, played_version, volume_data

_STAMP, _VERSION = "fire_bake", 1


class Stamp(TypedDict):
    """What an object remembers of its bake."""

    version: int
    name: str
    directory: str
    folder: str
    preset: str
    settings: str  # as JSON
    obstacles: NotRequired[bpy.types.Collection | None]


def unsaved_bakes() -> Path:
    return user_folder() / "bakes"


def bakes_beside(blend: Path) -> Path:
    return blend.with_name(f"{blend.stem}_fire")


def numbered_folders(first: Path) -> Iterator[Path]:
    return itertools.chain([first], (first.with_name(f"{first.name}_{number}") for number in itertools.count(2)))


@functools.cache
def _unsaved_folder() -> Path:
    return unsaved_bakes() / f"{time.strftime('%Y-%m-%d_%H%M%S')}_{os.getpid()}"


def forget_unsaved_folder() -> None:
    """Each unsaved file gets a folder of its own, so that its bakes never replace another's."""
    _unsaved_folder.cache_clear()


@dataclasses.dataclass(frozen=True)
class Fire:
    """A fire is known by the folder that the user chose for it, or else by its name."""

    name: str
    directory: str = ""

    def folder(self) -> Path:
        """Where the next bake goes."""
        if self.directory.startswith("//") and not bpy.data.filepath:
            raise InputError(f"The folder '{self.directory}' is relative to the .blend file. Save the file first.")
        if self.directory:
            return Path(os.path.normpath(Path(bpy.path.abspath(self.directory)).expanduser().absolute()))
        parent = bakes_beside(Path(bpy.data.filepath)) if bpy.data.filepath else _unsaved_folder()
        return parent / (file_stem(self.name)[:120] or "fire")

    def folder_in(self, scene: bpy.types.Scene) -> Path:
        """Like `folder`, but an automatic one is never that of another fire, such as a namesake in another scene."""
        if self.directory:
            return self.folder()
        own = self.objects(scene)
        shared = {card_material(obj) for obj in own if is_card(obj)}  # Cards that share one are baked as one.
        others = (obj for obj in bpy.data.objects if stamp_of(obj) and obj.users_scene and obj not in own)
        taken = {baked_folder(obj) for obj in others if is_volume(obj) or card_material(obj) not in shared}
        return next(folder for folder in numbered_folders(self.folder()) if folder not in taken)

    def objects(self, scene: bpy.types.Scene) -> list[bpy.types.Object]:
        """The cards and volumes that play this fire: the first, and the user's copies of it."""
        wanted = self.folder() if self.directory else None

        def plays(obj: bpy.types.Object) -> bool:
            if not (stamp := stamp_of(obj)):
                return False
            same_folder = stamp["directory"] == self.directory or baked_folder(obj) == wanted
            return same_folder and bool(self.directory or stamp["name"] == self.name)

        return list(filter(plays, scene.objects))


def stamp_of(obj: bpy.types.Object | None) -> Stamp | None:
    if obj and obj.get(_STAMP) and not obj.library and (is_card(obj) or is_volume(obj)):
        return cast(Stamp, obj[_STAMP])
    return None


def baked_folder(obj: bpy.types.Object) -> Path:
    """A volume's own path is the better guide, since Blender mends it on Save As."""
    return bake_of(played_version(volume_data(obj))) if is_volume(obj) else absolute_path(obj[_STAMP]["folder"])


def stamp_fire(
    obj: bpy.types.Object,
    fire: Fire,
    folder: Path,
    preset: str,
    settings: FlameSettings,
    obstacles: bpy.types.Collection | None,
) -> None:
    obj[_STAMP] = Stamp(
        version=_VERSION,
        name=fire.name,
        directory=fire.directory,
        folder=stored_path(folder),
        preset=preset,
        settings=json.dumps(as_values(settings)),
    )
    if obstacles:
        obj[_STAMP]["obstacles"] = obstacles


def unused_name(scene: bpy.types.Scene, name: str) -> str:
    taken = {file_stem(stamp["name"]) for stamp in map(stamp_of, scene.objects) if stamp}
    base = name.rstrip("0123456789").rstrip() or "Fire"
    names = (name, *(f"{base} {number}" for number in range(2, len(taken) + 3)))
    return next(candidate for candidate in names if file_stem(candidate) not in taken)
