"""The operators that go back to a fire, start another, or choose its obstacles."""

import json
from collections.abc import Iterator

import bpy

from ...errors import InputError
from ...nodes.volume import VELOCITY
from ...scene import obstacles, volumes
from ...scene.access import present, scene_of
from ...scene.fire_stamps import FireStamp, identity_of, stamp_of
from ...scene.fires import prefer_fire, unused_name
from ...scene.flame_sources import missing_files
from ...settings.export import ExportSettings
from ...settings.flames import FlameSettings
from ...settings.schema import updated
from ..export.options import export_properties
from ..operators import FireOperator
from ..properties import write_settings
from . import state


class FIRE_OT_new_fire(FireOperator):
    bl_idname = "fire.new_fire"
    bl_label = "New Fire"
    bl_description = "Keep these settings under a new name, so that the next bake adds a fire and replaces none"

    def run(self, context: bpy.types.Context) -> None:
        flame = state.flame_properties(context)
        flame.fire_name, flame.directory = unused_name(scene_of(context), state.chosen_fire(context).name), ""


def _source_of(stamp: FireStamp) -> bpy.types.Object | None:
    """The stamp's pointer keeps a deleted object in memory."""
    source = stamp.get("source")
    return source if source and source.users_collection else None


def _losses(stamp: FireStamp, settings: FlameSettings) -> Iterator[str]:
    if settings.source == "object" and not _source_of(stamp):
        name = stamp.get("source_name")
        cause = f"'{name}', which this fire was baked from, was deleted" if name else "Its object was not recorded"
        yield f"{cause}. Choose an object before baking."
    if (lost := stamp.get("obstacle_count", 0) - len(obstacles.members(stamp.get("obstacles")))) > 0:
        yield f"The obstacles have lost {lost} object{'s' * (lost > 1)} since this fire was baked."
    yield from (f"{path} is missing." for path in missing_files(settings))


class FIRE_OT_edit_fire(FireOperator):
    bl_idname = "fire.edit_fire"
    bl_label = "Edit This Fire"
    bl_description = "Load the settings that the active fire was baked with, so that the next bake updates it"

    def run(self, context: bpy.types.Context) -> None:
        if not (stamp := stamp_of(context.object)):
            raise InputError("The active object is not a baked fire's card or volume, or it belongs to a library.")
        obj, flame = present(context.object), state.flame_properties(context)
        settings = updated(FlameSettings(), json.loads(stamp["settings"]) | dict(stamp.get("paths", {})), obj.name)
        if export := stamp.get("export"):
            write_settings(export_properties(context), updated(ExportSettings(), json.loads(export), obj.name))
        flame.fire_name, flame.directory, flame.preset_key = stamp["name"], stamp["directory"], stamp["preset"]
        flame.display, flame.obstacles = "VOLUME" if volumes.is_volume(obj) else "CARD", stamp.get("obstacles")
        write_settings(flame, settings)
        flame.source_object = _source_of(stamp)
        if volumes.is_volume(obj):
            flame.motion_blur = volumes.has_grid(volumes.volume_data(obj), VELOCITY)
        prefer_fire(scene_of(context), identity_of(stamp))
        for loss in _losses(stamp, state.chosen_settings(context)):
            self.report({"WARNING"}, loss)


class FIRE_OT_use_obstacles(FireOperator):
    bl_idname = "fire.use_obstacles"
    bl_label = "Use Selected"
    bl_description = "Let the fire flow round the selected objects. They stay in their own collections too"

    def run(self, context: bpy.types.Context) -> None:
        chosen = list(filter(obstacles.can_block, context.selected_objects or ()))
        if not chosen:
            raise InputError("Select the meshes, curves, text or instances that the fire should flow round.")
        name = f"{state.chosen_fire(context).name[:50]} Obstacles"
        state.flame_properties(context).obstacles = obstacles.new_collection(name, chosen)


CLASSES = FIRE_OT_new_fire, FIRE_OT_edit_fire, FIRE_OT_use_obstacles
