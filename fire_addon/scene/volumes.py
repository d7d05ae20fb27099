"""Volume objects that play a bake's VDB sequence."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import bpy

from ..errors import InputError
from ..files.manifest import Manifest, VolumeSummary, read_manifest
from ..files.volume import volume_name
from ..nodes.volume import DENSITY
from ..settings.flames import FlameSettings
from ..settings.schema import specs, updated
from . import compat, volume_material
from .access import scene_of
from .paths import absolute_path, stored_path
from .placing import add_at_cursor, lift_at_cursor, scene_fps
from .stamps import is_ours, set_unless_edited, stamp
from .units import metres_per_unit
from .volume_locale import allow_volume_paths
from .volume_versions import bake_of, new_version, prune, versions_of

_FPS, _GRIDS, _MODE, _STANDS_IN = "fire_fps", "fire_grids", "fire_mode", "fire_stands_in"


def is_volume(obj: bpy.types.Object | None) -> bool:
    return obj is not None and obj.type == "VOLUME" and is_ours(obj.data, "volume")


def plays_bake(obj: bpy.types.Object) -> bool:
    """Like `is_volume`, but it may be linked."""
    return obj.type == "VOLUME" and volume_data(obj).get(_GRIDS) is not None


def volume_data(obj: bpy.types.Object) -> bpy.types.Volume:
    return cast(bpy.types.Volume, obj.data)


def own_volumes() -> list[bpy.types.Volume]:
    return [volume for volume in bpy.data.volumes if is_ours(volume, "volume") and volume.users]


def played_version(volume: bpy.types.Volume) -> Path:
    return absolute_path(volume.filepath, volume.library).parent.parent


def has_files(volume: bpy.types.Volume) -> bool:
    return absolute_path(volume.filepath, volume.library).is_file()


def has_grid(volume: bpy.types.Volume, name: str) -> bool:
    return name in volume.get(_GRIDS, "").split()


def note_rate(volume: bpy.types.Volume, fps: float) -> None:
    """Remember the scene's frame rate that the files were baked for."""
    volume[_FPS] = fps


def speed_error(volume: bpy.types.Volume, scene: bpy.types.Scene) -> float:
    """How many times too fast the scene plays the volume, a file a frame."""
    return scene_fps(scene) / float(volume.get(_FPS, scene_fps(scene)))


def summary_of(manifest: Manifest, folder: Path) -> VolumeSummary:
    if manifest.volume is None:
        raise InputError(f"The bake in {folder} has no volume. Bake it again as a Volume.")
    return manifest.volume


def baked_settings(manifest: Manifest) -> FlameSettings:
    """A later release may have stored settings that this one lacks."""
    known = {key: value for key, value in manifest.settings.items() if key in specs(FlameSettings)}
    return updated(FlameSettings(), known, "The bake's settings")


def material_of(obj: bpy.types.Object) -> bpy.types.Material | None:
    return obj.material_slots[0].material if obj.material_slots else None


def new_volume(context: bpy.types.Context, name: str) -> bpy.types.Object:
    scene, lift = scene_of(context), lift_at_cursor(context)
    volume = stamp(bpy.data.volumes.new(name), "volume")
    volume.frame_start = scene.frame_start
    obj = bpy.data.objects.new(name, volume)
    obj.delta_location.z = lift
    obj.visible_diffuse = False  # The firelight lights surfaces, without noise.
    add_at_cursor(context, obj)
    return obj


def _play(volume: bpy.types.Volume, version: Path, manifest: Manifest) -> None:
    mode = "CLIP" if manifest.loop == "none" else "REPEAT"
    grids = summary_of(manifest, version).grids
    if volume.get(_MODE) != mode:  # The user may have chosen another, such as Ping-Pong.
        volume.sequence_mode = volume[_MODE] = mode  # type: ignore[assignment]
    volume.is_sequence, volume.frame_duration = True, manifest.frames
    volume.filepath = stored_path(version / volume_name(0))
    allow_volume_paths()
    volume[_GRIDS], volume[_STANDS_IN] = " ".join(grids), False
    volume.velocity_unit = "SECOND"  # Blender finds the grid by its name.


def _part_from_others(objects: Sequence[bpy.types.Object]) -> None:
    """A copied scene shares its volumes with the first, whose fire must stay as it is."""
    others = {obj.data for obj in bpy.data.objects if obj not in objects}
    copies = {volume: volume.copy() for volume in map(volume_data, objects) if volume in others}
    for obj in objects:
        obj.data = copies.get(volume_data(obj), obj.data)


def _shade(objects: Sequence[bpy.types.Object], name: str, settings: FlameSettings, grids: list[str]) -> None:
    """A material that other fires use too is copied first. One that the user made is left alone."""
    volumes = {obj.data for obj in objects}
    shared = {material_of(obj) for obj in bpy.data.objects if obj.type == "VOLUME" and obj.data not in volumes}
    made: dict[bpy.types.Material | None, bpy.types.Material] = {}
    for obj in objects:
        material = material_of(obj)
        if material and not is_ours(material, "volume"):
            continue
        if material is None or material in shared:
            if material not in made:
                made[material] = (
                    cast(bpy.types.Material, material.copy()) if material else volume_material.new_material(name)
                )
            if not obj.material_slots:
                volume_data(obj).materials.append(None)
            obj.material_slots[0].material = material = made[material]
        volume_material.follow_bake(material, settings, grids)


def show_volume(scene: bpy.types.Scene, folder: Path, name: str, objects: Sequence[bpy.types.Object]) -> None:
    """Let the objects play the bake in `folder`, and keep their places and the user's changes."""
    manifest = read_manifest(folder)
    grids = summary_of(manifest, folder).grids
    settings, version = baked_settings(manifest), new_version(folder, folder)
    # What played until now stays too, for an undo.
    prune(folder, {version, *(played_version(volume) for volume in bpy.data.volumes if volume.users)})
    _part_from_others(objects)
    for obj in objects:
        obj.delta_scale = (1 / metres_per_unit(scene),) * 3
        # Flames cast no shadow, and shadow rays through them would double the render time.
        set_unless_edited(obj, "visible_shadow", DENSITY in grids)
        _play(volume_data(obj), version, manifest)
        note_rate(volume_data(obj), manifest.fps)
    _shade(objects, name, settings, grids)


def replace_pruned_versions() -> None:
    """After an undo that reaches back past the versions that are kept, play the oldest that is left."""
    for volume in own_volumes():
        if not has_files(volume) and (left := versions_of(bake_of(played_version(volume)))):
            with contextlib.suppress(InputError):  # The panel says that the files are missing.
                _play(volume, left[0], read_manifest(left[0]))
                volume[_STANDS_IN] = True


def stands_in(volume: bpy.types.Volume) -> bool:
    """Whether it plays a later bake than that of its undo step."""
    return bool(volume.get(_STANDS_IN))


def suit_engines(scene: bpy.types.Scene, grids: Sequence[str]) -> list[str]:
    """Change the render settings that do not suit flames, where they are at their defaults. Gives messages."""
    messages = []
    if changes := _suit_eevee(scene, grids):
        messages.append(f"Set EEVEE's Volumes to suit flames: {', '.join(changes)}")
    if compat.march_volumes(scene):
        messages.append("Turned on Cycles' Biased volumes, which render flames several times faster")
    return messages


def _suit_eevee(scene: bpy.types.Scene, grids: Sequence[str]) -> list[str]:
    eevee, changes = cast(bpy.types.SceneEEVEE, scene.eevee), []

    def is_default(*names: str) -> bool:
        return all(getattr(eevee, name) == eevee.bl_rna.properties[name].default for name in names)  # type: ignore[attr-defined]

    if is_default("volumetric_tile_size"):
        eevee.volumetric_tile_size = "2"
        changes.append("Resolution 1:2")
    # Without a range of its own, EEVEE fits its few slices to the volumes.
    if eevee.use_volume_custom_range and is_default("volumetric_start", "volumetric_end"):
        eevee.use_volume_custom_range = False
        changes.append("no Custom Range")
    if DENSITY in grids and not eevee.use_volumetric_shadows:
        eevee.use_volumetric_shadows = True
        changes.append("Volume Shadows")
    return changes
