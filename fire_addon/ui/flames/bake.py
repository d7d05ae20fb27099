"""Bake Fire, and the operators that go back to a fire or start another."""

import json
from typing import Any

import bpy

from ...errors import FireError, InputError
from ...files.manifest import read_manifest
from ...scene import cards
from ...scene.firelight import refresh_firelight
from ...scene.fires import Fire, stamp_card, stamp_of, unused_name
from ...scene.flame_sources import lay_over, matrix_over, source_arguments
from ...scene.services import worker
from ...settings.flames import FlameSettings, check
from ...settings.schema import specs, updated
from ...worker.client import Job
from ...worker.requests import BakeFlames
from ...worker.results import Written
from ..export.options import chosen_export
from ..operators import ONCE, FireOperator, JobOperator
from ..properties import write_settings
from ..viewport import show_materials
from .draft import DRAFT
from .gallery import library
from .state import chosen_fire, chosen_settings

_SIZES = ("width", "height", "frames")


class FIRE_OT_bake(JobOperator[Written]):
    bl_idname = "fire.bake"
    bl_label = "Bake Fire"
    bl_description = "Bake the fire to disk, and play it on a card at the 3D cursor. Esc cancels"
    # The sizes have no range here: Blender would clamp them silently, where the settings refuse with the limit.
    __annotations__ = {
        "preset": bpy.props.StringProperty(name="Preset", description="A name or a TOML file", options=ONCE),
        "directory": bpy.props.StringProperty(name="Folder", description="Where the files go", options=ONCE),
        **{
            key: bpy.props.IntProperty(name=spec.label, description=spec.tooltip, options=ONCE)
            for key, spec in specs(FlameSettings).items()
            if key in _SIZES
        },
    }

    def start(self, context: Any) -> Job[Written]:
        given: Any = self.properties
        flame, fire = context.scene.fire.flame, chosen_fire(context)
        settings, name, self._preset = chosen_settings(context), fire.name, flame.preset_key
        if given.preset:
            preset = library().load(given.preset)
            settings, name, self._preset = preset.settings, preset.label, preset.key
        sizes = {key: getattr(given, key) for key in _SIZES if given.is_property_set(key)}
        settings = updated(settings, sizes, self.bl_label)
        check(settings)
        self._fire, self._scene = Fire(name, given.directory or fire.directory), context.scene.session_uid
        self._folder = self._fire.folder()
        depsgraph, self._size = (
            context.evaluated_depsgraph_get(),
            settings.size / context.scene.unit_settings.scale_length,
        )
        source = source_arguments(settings, flame.source_object, depsgraph)
        self._place = matrix_over(flame.source_object, depsgraph, self._size) if settings.source == "object" else None
        DRAFT.stop()
        return worker().submit(
            BakeFlames(settings=settings, folder=self._folder, export=chosen_export(context), **source)
        )

    def finish(self, context: Any, result: Written) -> None:
        scene = next((scene for scene in bpy.data.scenes if scene.session_uid == self._scene), None)
        if scene is None:
            raise FireError(f"The scene was deleted during the bake. The files are in {self._folder}.")
        manifest, bounces = read_manifest(self._folder), cards.allow_overlap(scene)
        with context.temp_override(**({} if scene == context.scene else {"scene": scene})):
            card = cards.show_bake(bpy.context, manifest, self._folder, self._fire.name, self._fire.card(scene))
        if self._place:
            lay_over(card, self._place, self._size)
        stamp_card(card, self._fire, self._folder, self._preset, manifest.settings)
        refresh_firelight(scene, card)
        show_materials(context)
        if bounces:
            self.report(
                {"INFO"}, f"Raised Cycles' transparent bounces to {cards.TRANSPARENT_BOUNCES}, so cards can overlap"
            )
        self.report({"INFO"}, f"Baked {manifest.frames} frames into {self._folder}")
        for warning in result["warnings"]:
            self.report({"WARNING"}, warning)


class FIRE_OT_new_fire(FireOperator):
    bl_idname = "fire.new_fire"
    bl_label = "New Fire"
    bl_description = "Keep these settings under a new name, so that the next bake adds a card and replaces none"

    def run(self, context: Any) -> None:
        flame = context.scene.fire.flame
        flame.fire_name, flame.directory = unused_name(context.scene, chosen_fire(context).name), ""


class FIRE_OT_edit_fire(FireOperator):
    bl_idname = "fire.edit_fire"
    bl_label = "Edit This Fire"
    bl_description = "Load the settings that the active card was baked with, so that the next bake updates it"

    def run(self, context: Any) -> None:
        stamp, flame = stamp_of(context.object), context.scene.fire.flame
        if not stamp:
            raise InputError("The active object is not a baked fire's card.")
        write_settings(flame, updated(FlameSettings(), json.loads(stamp["settings"]), context.object.name))
        flame.fire_name, flame.directory, flame.preset_key = stamp["name"], stamp["directory"], stamp["preset"]


CLASSES = (FIRE_OT_bake, FIRE_OT_new_fire, FIRE_OT_edit_fire)
