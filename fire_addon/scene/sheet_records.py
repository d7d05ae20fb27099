"""What a bake's packed sheet remembers of that bake, so that every card which shows it can be traced."""

import json
from pathlib import Path

import bpy

from ..files.bake import SHEET
from ..files.manifest import Manifest, checked_manifest, manifest_text
from .paths import stored_path

_RECORD = "fire_record"


def remember_bake(image: bpy.types.Image, manifest: Manifest, folder: Path) -> None:
    """The folder goes into the image's own path, which Blender mends on Save As and on Append."""
    image[_RECORD] = manifest_text(manifest)
    image.filepath_raw = stored_path(folder / SHEET)


def has_record(image: bpy.types.Image) -> bool:
    return bool(image.get(_RECORD))


def record_of(image: bpy.types.Image) -> Manifest | None:
    return checked_manifest(json.loads(image[_RECORD]), Path(image.name)) if has_record(image) else None
