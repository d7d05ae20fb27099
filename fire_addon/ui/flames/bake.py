"""Bake Fire, and the operators that go back to a fire or start another."""

import json
from typing import Any, cast

import bpy

from ...errors import FireError, InputError
from ...files.manifest import Manifest, read_manifest
from ...nodes.volume import VELOCITY
from ...scene import cards, obstacles, volumes
from ...scene.fires import Fire, stamp_fire, stamp_of, unused_name
from ...scene.flame_sources import lay_flat, source_arguments
from ...scene.placing import scene_fps
from ...scene.services import worker
from ...scene.showing import show_fire
from ...settings.flames import FlameSettings
from ...settings.schema import specs, updated
from ...worker.client import Job
from ...worker.requests import BakeFlames
from ...worker.results import Written
from ..export.options import chosen_export
from ..operators import ONCE, FireOperator, JobOperator
from ..properties import write_settings
from ..viewport import show_materials
from . import state
from .draft import DRAFT
from .gallery import library
from .properties import DISPLAYS

_SIZES = ("width", "height", "frames")


class FIRE_OT_bake(JobOperator[Written]):
    bl_idname = "fire.bake"
    bl_label = "Bake Fire"
    bl_description = "Bake the fire to disk, and play it as a card or a volume at the 3D cursor. Esc cancels"
    # The sizes have no range here: Blender would clamp them silently, where the settings refuse with the limit.
    __annotations__ = {
        "preset": bpy.props.StringProperty(name="Preset", description="A name or a TOML file", options=ONCE),
        "directory": bpy.props.StringProperty(name="Folder", description="Where the files go", options=ONCE),
        "display": bpy.props.EnumProperty(
            name="Bake As", description="What plays the fire", items=DISPLAYS, options=ONCE
        ),
        "motion_blur": bpy.props.BoolProperty(
            name="Motion Blur", description="Also store a volume's velocity", options=ONCE
        ),
        **{
            key: bpy.props.IntProperty(name=spec.label, description=spec.tooltip, options=ONCE)
            for key, spec in specs(FlameSettings).items()
            if key in _SIZES
        },
    }

    def _read_choices(self, context: bpy.types.Context) -> None:
        """An argument that is left out takes the panel's value."""
        given: Any = self.properties
        flame, fire = state.flame_properties(context), state.chosen_fire(context)
        settings, name, self._preset = state.chosen_settings(context), fire.name, flame.preset_key
        if given.preset:
            preset = library().load(given.preset)
            settings, name, self._preset = preset.settings, preset.label, preset.key
        sizes = {key: getattr(given, key) for key in _SIZES if given.is_property_set(key)}
        self._settings = updated(settings, sizes, self.bl_label)
        self._fire = Fire(name, given.directory or fire.directory)
        display, blurs = (
            getattr(given if given.is_property_set(key) else flame, key) for key in ("display", "motion_blur")
        )
        self._is_volume = display == "VOLUME"
        self._has_velocity = self._is_volume and blurs

    def _read_obstacles(self, context: bpy.types.Context) -> obstacles.Obstacles:
        collection = state.chosen_obstacles(context, self._settings)
        self._obstacles = collection.session_uid if collection else None
        self._place = state.source_place(context, self._settings)
        place = self._place or state.fire_place(context, self._fire)
        found = obstacles.read_obstacles(collection, context.evaluated_depsgraph_get(), place)
        if found.triangles and not self._fire.objects(state.scene_of(context)):
            self._place = place  # even if the cursor moves meanwhile
        return found

    def start(self, context: bpy.types.Context) -> Job[Written]:
        self._read_choices(context)
        scene, settings = state.scene_of(context), self._settings
        if self._is_volume:
            settings = state.at_scene_rate(settings, scene, keep_frames=self.properties.is_property_set("frames"))
        state.check_bake(settings, self._is_volume)
        self._scene, self._folder = scene.session_uid, self._fire.folder_in(scene)
        self._fps = scene_fps(scene)
        source_object = state.flame_properties(context).source_object
        source = source_arguments(settings, source_object, context.evaluated_depsgraph_get())
        solids, self._left_out = self._read_obstacles(context)
        DRAFT.stop()
        return worker().submit(
            BakeFlames(
                settings=settings,
                folder=self._folder,
                export=chosen_export(context),
                obstacles=solids,
                volume=self._is_volume,
                velocity=self._has_velocity,
                **source,
            )
        )

    def _show(self, context: bpy.types.Context) -> None:
        scene, fire = state.scene_of(context), self._fire
        shown = show_fire(context, self._folder, fire.name, fire.objects(scene), self._is_volume, self._place)
        if self._place and self._settings.source == "object" and not self._is_volume:
            lay_flat(shown[0], self._settings.size / scene.unit_settings.scale_length)
        collection = next((item for item in bpy.data.collections if item.session_uid == self._obstacles), None)
        for obj in shown:
            if self._is_volume:
                volumes.note_rate(volumes.volume_data(obj), self._fps)
            stamp_fire(obj, fire, self._folder, self._preset, self._settings, collection)

    def _suit_engines(self, scene: bpy.types.Scene, manifest: Manifest) -> None:
        if manifest.volume:
            for message in volumes.suit_engines(scene, manifest.volume):
                self.report({"INFO"}, message)
        elif cards.allow_overlap(scene):
            self.report(
                {"INFO"}, f"Raised Cycles' transparent bounces to {cards.TRANSPARENT_BOUNCES}, so cards can overlap"
            )

    def finish(self, context: bpy.types.Context, result: Written) -> None:
        scene = next((scene for scene in bpy.data.scenes if scene.session_uid == self._scene), None)
        if scene is None:
            raise FireError(f"The scene was deleted during the bake. The files are in {self._folder}.")
        manifest = read_manifest(self._folder)
        self._suit_engines(scene, manifest)
        with context.temp_override(**({} if scene == context.scene else {"scene": scene})):  # type: ignore[arg-type]
            self._show(bpy.context)
        show_materials(context, with_lamps=self._is_volume)
        self.report({"INFO"}, f"Baked {manifest.frames} frames into {self._folder}")
        if self._left_out:
            names = ", ".join(f"'{name}'" for name in self._left_out[:5])
            self.report({"WARNING"}, f"These obstacles are disabled or have no faces, and were left out: {names}")
        for warning in result["warnings"]:
            self.report({"WARNING"}, warning)


class FIRE_OT_new_fire(FireOperator):
    bl_idname = "fire.new_fire"
    bl_label = "New Fire"
    bl_description = "Keep these settings under a new name, so that the next bake adds a fire and replaces none"

    def run(self, context: bpy.types.Context) -> None:
        flame = state.flame_properties(context)
        flame.fire_name, flame.directory = unused_name(state.scene_of(context), state.chosen_fire(context).name), ""


class FIRE_OT_edit_fire(FireOperator):
    bl_idname = "fire.edit_fire"
    bl_label = "Edit This Fire"
    bl_description = "Load the settings that the active fire was baked with, so that the next bake updates it"

    def run(self, context: bpy.types.Context) -> None:
        obj, flame = cast(bpy.types.Object, context.object), state.flame_properties(context)
        if not (stamp := stamp_of(obj)):
            raise InputError("The active object is not a baked fire's card or volume.")
        write_settings(flame, updated(FlameSettings(), json.loads(stamp["settings"]), obj.name))
        flame.fire_name, flame.directory, flame.preset_key = stamp["name"], stamp["directory"], stamp["preset"]
        flame.display, flame.obstacles = "VOLUME" if volumes.is_volume(obj) else "CARD", stamp.get("obstacles")
        if volumes.is_volume(obj):
            flame.motion_blur = volumes.has_grid(volumes.volume_data(obj), VELOCITY)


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


CLASSES = (FIRE_OT_bake, FIRE_OT_new_fire, FIRE_OT_edit_fire, FIRE_OT_use_obstacles)
