"""Saving and deleting the user's flame presets, and making a palette their own."""

import bpy

from ...core.image.palette import stop_colours
from ...errors import InputError
from ...files.png import write_png
from ...scene.access import present
from ..operators import FireOperator, Status
from .draft import DRAFT
from .gallery import GALLERY, library, thumbnail_path
from .state import COLOURS, chosen_settings, flame_properties


class FIRE_OT_save_preset(FireOperator):
    bl_idname = "fire.save_preset"
    bl_label = "Save Preset"
    bl_description = "Keep these settings as a preset of your own, for every file"
    __annotations__ = {"name": bpy.props.StringProperty(name="Name", description="What to call the preset")}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        preset = GALLERY.refresh().presets.get(flame_properties(context).preset_key)
        self.properties.name = (
            preset.label if preset and library().is_users(preset) else f"My {preset.label if preset else 'Fire'}"
        )
        return present(context.window_manager).invoke_props_dialog(self)

    def run(self, context: bpy.types.Context) -> None:
        preset = library().save(self.properties.name, chosen_settings(context))
        if DRAFT.frames is not None:
            write_png(thumbnail_path(preset), DRAFT.frames[len(DRAFT.frames) // 2])
        flame_properties(context).preset_key = preset.key
        GALLERY.refresh(now=True)
        self.report({"INFO"}, f"Saved {preset.path}")


class FIRE_OT_delete_preset(FireOperator):
    bl_idname = "fire.delete_preset"
    bl_label = "Delete Preset"
    bl_description = "Delete this preset of yours from disk"
    __annotations__ = {
        "name": bpy.props.StringProperty(name="Name", description="Left out, the picked one", options={"SKIP_SAVE"})
    }

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        return present(context.window_manager).invoke_confirm(self, event)

    def run(self, context: bpy.types.Context) -> None:
        library().delete(self.properties.name or flame_properties(context).preset_key)
        GALLERY.refresh(now=True)


class FIRE_OT_edit_palette(FireOperator):
    bl_idname = "fire.edit_palette"
    bl_label = "Edit Colors"
    bl_description = "Copy this palette into four colours that you can change"

    def run(self, context: bpy.types.Context) -> None:
        flame, settings = flame_properties(context), chosen_settings(context)
        if settings.palette in ("custom", "toon"):
            raise InputError("These colours can be changed already.")
        for key, colour in zip(COLOURS, stop_colours(settings).tolist(), strict=True):
            setattr(flame, key, colour)
        flame.palette = "CUSTOM"


CLASSES = (FIRE_OT_save_preset, FIRE_OT_delete_preset, FIRE_OT_edit_palette)
