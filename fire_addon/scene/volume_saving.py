"""A sequence cannot be packed, so the volumes of an unsaved file move beside it when it is first saved."""

from pathlib import Path

import bpy

from ..files.manifest import baked_files
from ..files.volume import volume_name
from .fires import bakes_beside, numbered_folders, unsaved_bakes
from .paths import stored_path
from .volume_versions import bake_of, link_files, mark_saved, new_version
from .volumes import has_files, own_volumes, played_version

_before_saving: dict[int, str] = {}  # each volume's path, by session_uid


def before_saving(blend: str) -> None:
    """The old files stay where they are, since undo steps play them."""
    if bpy.data.filepath or not blend:
        return
    moved: dict[Path, Path] = {}
    for volume in filter(has_files, own_volumes()):
        version = played_version(volume)
        bake = bake_of(version)
        if version.is_relative_to(unsaved_bakes()) and version not in moved:
            if bake not in moved:
                wanted = bakes_beside(Path(blend)) / bake.name
                target = next(folder for folder in numbered_folders(wanted) if not folder.exists())
                link_files(bake, target, {name for name in baked_files(bake) if (bake / name).is_file()})
                moved[bake] = target
            moved[version] = new_version(version, moved[bake])
        _before_saving[volume.session_uid] = volume.filepath
        volume.filepath = stored_path(moved.get(version, version) / volume_name(0), blend)


def after_saving(blend: str) -> None:
    """`blend` is empty if the saving failed. After that, or a saved copy, the open file is still unsaved."""
    if not bpy.data.filepath:
        for volume in own_volumes():
            volume.filepath = _before_saving.get(volume.session_uid, volume.filepath)
    _before_saving.clear()
    if blend:
        mark_saved({played_version(volume) for volume in own_volumes()}, Path(blend).name)
