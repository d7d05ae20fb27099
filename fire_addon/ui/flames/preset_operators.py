"""Saving and deleting the user's flame presets, and making a palette their own."""

from typing import Any

import bpy

from ...core.image.palette import stop_colours
from ...errors import InputError
from ...files.png import write_png
from ..operators import FireOperator
from .draft import DRAFT
from .gallery import GALLERY, library, thumbnail_path
from .state import chosen_settings


class FIRE_OT_save_preset(FireOperator):
    bl_idname = "fire.save_preset"
    bl_label = "Save Preset"
    bl_description = "Keep these settings as a preset of your own, for every file"
    __annotations__ = {"name": bpy.props.StringProperty(name="Name", description="What to call the preset")}

    def invoke(self, context: Any, event: Any) -> Any:
        preset = GALLERY.refresh().presets.get(context.scene.fire.flame.preset_key)
        given: Any = self.properties
        given.name = (
            preset.label if preset and library().is_users(preset) else f"My {preset.label if preset else 'Fire'}"
        )
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        given: Any = self.properties
        preset = library().save(given.name, chosen_settings(context))
        if DRAFT.frames is not None:
            write_png(thumbnail_path(preset), DRAFT.frames[len(DRAFT.frames) // 2])
        context.scene.fire.flame.preset_key = preset.key
        GALLERY.refresh(now=True)
        self.report({"INFO"}, f"Saved {preset.path}")


class FIRE_OT_delete_preset(FireOperator):
    bl_idname = "fire.delete_preset"
    bl_label = "Delete Preset"
    bl_description = "Delete this preset of yours from disk"
    __annotations__ = {
        "name": bpy.props.StringProperty(name="Name", description="Left out, the picked one", options={"SKIP_SAVE"})
    }

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_confirm(self, event)

    def run(self, context: Any) -> None:
        given: Any = self.properties
        library().delete(given.name or context.scene.fire.flame.preset_key)
        GALLERY.refresh(now=True)


class FIRE_OT_edit_palette(FireOperator):
    bl_idname = "fire.edit_palette"
    bl_label = "Edit Colors"
    bl_description = "Copy this palette into four colours that you can change"

    def run(self, context: Any) -> None:
        flame, settings = context.scene.fire.flame, chosen_settings(context)
        if settings.palette in ("custom", "toon"):
            raise InputError("These colours can be changed already.")
        flame.colour_edge, flame.colour_body, flame.colour_core, flame.colour_peak = stop_colours(settings).tolist()
        flame.palette = "CUSTOM"


CLASSES = (FIRE_OT_save_preset, FIRE_OT_delete_preset, FIRE_OT_edit_palette)
