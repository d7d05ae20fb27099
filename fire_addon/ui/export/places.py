"""Which bake the Export panel exports, and where to."""

from pathlib import Path
from typing import Any

from ...scene.fires import Fire, baked_folder, stamp_of
from ...scene.footage import footage_folder
from ...scene.volumes import is_volume
from ...settings.export import ExportSettings, plain_name
from ..flames import state


def bake_to_export(context: Any) -> Path:
    """The active card's or volume's bake, or else that of the fire in the Bake Fire panel."""
    obj = context.view_layer.objects.active
    return footage_folder(obj) or (baked_folder(obj) if stamp_of(obj) or is_volume(obj) else state.bake_folder(context))


def export_folder(context: Any, bake: Path, export: ExportSettings) -> Path:
    if directory := context.scene.fire.export.directory:
        return Fire("", directory).folder() / plain_name(export.name.strip() or bake.name)
    return bake / export.target


def burn_map_folder(context: Any, directory: str = "") -> Path:
    return Fire("Burn Maps", directory or context.scene.fire.burn_map.directory).folder()
