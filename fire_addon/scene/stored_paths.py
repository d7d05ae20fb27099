"""Every path that the add-on keeps in a .blend file."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator

import bpy

from .fire_stamps import FIRE, FOOTAGE
from .sheet_records import has_record
from .simulation.display_parts import DISPLAY_KIND
from .stamps import is_ours, kind_of

_STAMP_KEYS = {FIRE: ("folder", "directory"), FOOTAGE: ("folder", "source")}
_SIMULATION_FOLDER = "fire.simulation.folder"


@dataclasses.dataclass(frozen=True)
class StoredPath:
    key: tuple[int, str]  # finds it again after an undo or a save
    value: str
    write: Callable[[str], None]
    is_blenders: bool = False  # Blender itself mends it on Save As and on Append
    is_bake: bool = False  # it leads to a bake or a simulation that is played


def _in_group(uid: int, group: bpy.types.PropertyGroup) -> Iterator[StoredPath]:
    for item in group.bl_rna.properties:
        name, is_path = item.identifier, item.type == "STRING" and item.subtype in ("FILE_PATH", "DIR_PATH")
        if (is_path or item.type == "POINTER") and item.is_runtime and group.is_property_set(name):
            if isinstance(value := getattr(group, name), bpy.types.PropertyGroup):
                yield from _in_group(uid, value)
            elif is_path and value:
                key, write = group.path_from_id(name), functools.partial(setattr, group, name)
                yield StoredPath((uid, key), value, write, is_bake=key == _SIMULATION_FOLDER)


def _in_stamps(obj: bpy.types.Object) -> Iterator[StoredPath]:
    for kind, keys in _STAMP_KEYS.items():
        if stamp := obj.get(kind):
            settings = stamp.get("paths", {})
            for table, key in *((stamp, key) for key in keys), *((settings, key) for key in settings):
                write = functools.partial(table.__setitem__, key)
                yield StoredPath((obj.session_uid, f"{kind}.{key}"), table[key], write, is_bake=key == "folder")


def _is_played(data: bpy.types.Image | bpy.types.Volume) -> bool:
    return kind_of(data) == DISPLAY_KIND or (isinstance(data, bpy.types.Volume) and is_ours(data, "volume"))


def _paths_of(data: bpy.types.ID) -> Iterator[StoredPath]:
    if isinstance(data, bpy.types.Image) and has_record(data):
        write = functools.partial(setattr, data, "filepath_raw")
        yield StoredPath((data.session_uid, "filepath"), data.filepath_raw, write, is_blenders=True, is_bake=True)
    elif isinstance(data, bpy.types.Image | bpy.types.Volume) and _is_played(data):
        write = functools.partial(setattr, data, "filepath")
        yield StoredPath((data.session_uid, "filepath"), data.filepath, write, is_blenders=True, is_bake=True)
    elif isinstance(data, bpy.types.Object | bpy.types.Scene) and data.is_property_set("fire"):
        yield from _in_group(data.session_uid, data.fire)  # type: ignore[union-attr]
    if isinstance(data, bpy.types.Object):
        yield from _in_stamps(data)


def stored_paths(blocks: Iterable[bpy.types.ID] | None = None) -> Iterator[StoredPath]:
    """Of these data-blocks, or of all. What comes from a library is relative to that, and is left out."""
    data = bpy.data
    for block in (*data.scenes, *data.objects, *data.images, *data.volumes) if blocks is None else blocks:
        reference = block.override_library.reference if block.override_library else None
        inherited = {(path.key[1], path.value) for path in _paths_of(reference)} if reference else set()
        if not block.library:
            yield from (path for path in _paths_of(block) if (path.key[1], path.value) not in inherited)
