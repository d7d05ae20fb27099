"""Which bake the Export panel exports, and where to."""

import hashlib
from pathlib import Path

import bpy

from ...errors import InputError
from ...files.manifest import manifest_text
from ...scene.access import present, scene_of, view_layer_of
from ...scene.bake_folders import automatic_folder, numbered_folders
from ...scene.paths import chosen_folder
from ...scene.shown_bakes import ShownBake, bake_in, shown_bake
from ...settings.export import ExportSettings, plain_name
from ..flames import state
from .options import burn_map_properties, export_properties

_SCENE_MARK = ".scene"  # in an automatic folder of burn maps: the name of their scene


def bake_to_export(context: bpy.types.Context) -> ShownBake | None:
    """What the active card or volume shows, or else the fire in the Bake Fire panel. Its manifest is there."""
    bake = shown_bake(view_layer_of(context).objects.active)
    if bake is None:
        fire = state.chosen_fire(context)
        objects = fire.objects(scene_of(context))
        bake = shown_bake(objects[0]) if objects else bake_in(fire.folder([]))
    if bake and not (bake.is_in_folder or (bake.sheet and bake.manifest)):
        raise InputError(f"{bake.loss()}, and the fire holds too little to export by itself. Bake it again.")
    return bake


def export_folder(context: bpy.types.Context, bake: ShownBake, export: ExportSettings) -> Path:
    """A folder that holds another bake never gets this one's export."""
    if directory := export_properties(context).directory:
        return chosen_folder(directory) / plain_name(export.name.strip() or bake.folder.name)
    if bake.is_in_folder:
        return bake.folder / export.target
    digest = hashlib.sha256(manifest_text(present(bake.manifest)).encode()).hexdigest()[:6]
    return automatic_folder("Exports") / f"{plain_name(bake.folder.name)}_{digest}" / export.target


def _scene_in(folder: Path) -> str:
    mark = folder / _SCENE_MARK
    return mark.read_text("utf-8", "replace") if mark.is_file() else ""


def next_burn_map_folder(context: bpy.types.Context, directory: str = "") -> Path:
    """Each scene has an automatic folder of its own. One whose scene is renamed or gone is free again."""
    if directory := directory or burn_map_properties(context).directory:
        return chosen_folder(directory)
    first, name = automatic_folder("Burn Maps"), scene_of(context).name_full
    own = (folder for folder in sorted(first.parent.glob(f"{first.name}*")) if _scene_in(folder) == name)
    names = {scene.name_full for scene in bpy.data.scenes}
    return next(own, None) or next(folder for folder in numbered_folders(first) if _scene_in(folder) not in names)


def burn_map_folder(context: bpy.types.Context, directory: str = "") -> Path:
    """Takes `next_burn_map_folder` for the scene."""
    folder = next_burn_map_folder(context, directory)
    if not (directory or burn_map_properties(context).directory):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _SCENE_MARK).write_text(scene_of(context).name_full, "utf-8")
    return folder
