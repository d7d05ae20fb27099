"""What a card or a volume remembers of its fire. Keys that are not required came after the first release."""

from pathlib import Path
from typing import NotRequired, TypedDict, cast

import bpy

from .access import is_editable
from .cards import is_card
from .paths import absolute_path
from .volume_versions import bake_of
from .volumes import played_version, plays_bake, volume_data

FIRE, FOOTAGE = "fire_bake", "fire_footage"
STAMP_VERSION = 1


class Stamp(TypedDict):
    version: int
    id: NotRequired[str]  # as in the manifest's `owner`. Copies of the object share it
    name: str
    folder: str


class FireStamp(Stamp):
    directory: str  # the folder as the user chose it, or empty
    preset: str
    settings: str  # as JSON
    export: NotRequired[str]  # as JSON
    paths: NotRequired[dict[str, str]]  # the settings that the user gave as relative paths
    obstacles: NotRequired[bpy.types.Collection | None]
    obstacle_count: NotRequired[int]
    source: NotRequired[bpy.types.Object | None]
    source_name: NotRequired[str]  # for a message, once the object is gone


class FootageStamp(Stamp):
    source: str  # the sequence, with # for the frame's number and no suffix
    suffix: NotRequired[str]


def record_stamp(obj: bpy.types.Object) -> Stamp | None:
    """Of a fire or of footage, also on a linked object."""
    stamp = obj.get(FIRE) or obj.get(FOOTAGE)
    return cast(Stamp, stamp) if stamp and (is_card(obj) or plays_bake(obj)) else None


def stamp_of(obj: bpy.types.Object | None) -> FireStamp | None:
    """Of a fire that can be baked again."""
    return cast(FireStamp, obj[FIRE]) if obj and obj.get(FIRE) and is_editable(obj) and record_stamp(obj) else None


def identity_of(stamp: Stamp) -> str:
    return stamp.get("id") or f"{stamp['name']} in {stamp['folder']}"


def baked_folder(obj: bpy.types.Object) -> Path:
    """A volume's own path is the better guide, since Find Missing Files mends it."""
    if plays_bake(obj):
        return bake_of(played_version(volume_data(obj)))
    linked = obj.override_library.reference if obj.override_library else obj
    return absolute_path((obj.get(FIRE) or obj[FOOTAGE])["folder"], linked.library if linked else None)
