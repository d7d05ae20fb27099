"""The Export panel and its parts."""

from pathlib import Path

import bpy

from ...errors import InputError
from ...files.engines.description import MANIFEST
from ...scene.access import present
from ...settings.export import FORMATS
from ...settings.layout import checked_grid
from ...settings.passes import PASS_FLAGS
from ..flames.state import chosen_settings, flame_properties, relights, wants_volume
from ..operators import JobOperator, draw_job_button
from ..panels import FirePanel, draw_message, set_arguments
from .burn_operators import selected_burnables
from .options import burn_map_properties, chosen_export, chosen_footage, export_properties, footage_properties
from .places import bake_to_export, export_folder, next_burn_map_folder


def _draw_open(layout: bpy.types.UILayout, folder: Path, is_there: bool) -> None:
    button = layout.row(align=True)
    button.enabled = is_there
    set_arguments(button.operator("wm.path_open", text="", icon="FILE_FOLDER"), filepath=str(folder))


def _draw_export(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    """Says what the button would export, or why it would fail."""
    export, bake = chosen_export(context), bake_to_export(context)
    if bake is None:
        draw_message(layout, context, "Bake Fire will write the engine's files too.")
        return
    baked, out = present(bake.manifest), export_folder(context, bake, export)
    columns, rows = checked_grid(export, baked.frames, baked.width, baked.height)
    summary = f"{bake.folder.name}: {baked.frames} frames, {columns} x {rows}"
    layout.label(text=summary, icon="IMAGE_DATA", translate=False)
    if not bake.is_in_folder:
        draw_message(layout, context, f"{bake.loss()}, so the fire's own sheet will be exported.")
    row = layout.row(align=True)
    row.scale_y = 1.3
    draw_job_button(row, "fire.export", icon="EXPORT")
    _draw_open(row, out, (out / MANIFEST).exists())


class FIRE_PT_export(FirePanel):
    bl_label, bl_order, page = "Export", 15, "EXPORT"

    def draw(self, context: bpy.types.Context) -> None:
        layout, export = self.form(), export_properties(context)
        layout.prop(export, "target")
        split = layout.split(factor=0.4)
        split.alignment = "RIGHT"
        split.label(text="Format")
        row = split.row(align=True)
        row.use_property_split = False
        for key in FORMATS:  # Blender's own labels would read Png and Exr.
            row.prop_enum(export, "format", key.upper(), text=key.upper())
        column = layout.column(align=True, heading="Passes")
        is_relit = relights(context, chosen_settings(context), wants_volume(context))
        for key in PASS_FLAGS:
            row = column.row()
            row.enabled = not (key == "six_way" and is_relit)
            if row.enabled:
                row.prop(export, key)
            else:  # It is baked anyway, so the box must not look empty.
                row.prop(flame_properties(context), "relight", text="Six-Way Light")
        if not chosen_export(context).for_engine:
            draw_message(layout, context, "The next Bake Fire uses these.")
            return
        layout.prop(export, "name", placeholder="As the bake")
        layout.prop(export, "directory", placeholder="In the bake")
        try:
            _draw_export(layout, context)
        except (InputError, OSError) as error:
            draw_message(layout, context, str(error), "ERROR")


class _Part(FirePanel):
    bl_parent_id, bl_options = "FIRE_PT_export", {"DEFAULT_CLOSED"}


class FIRE_PT_export_sheet(_Part):
    bl_label, bl_order = "Sheet", 31

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return chosen_export(context).for_engine

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.form()
        for key in "max_size", "shrink", "power_of_two", "trim", "border", "columns", "alpha":
            layout.prop(export_properties(context), key)


class FIRE_PT_export_footage(_Part):
    bl_label, bl_order = "Your Own Footage", 32

    def draw(self, context: bpy.types.Context) -> None:
        layout, footage = self.form(), footage_properties(context)
        layout.prop(footage, "loop")
        if chosen_footage(context).loop in ("cross_fade", "burn_through"):
            layout.prop(footage, "overlap")
        keying = ("clear_black", "black_level") if chosen_footage(context).clear_black else ("clear_black",)
        for group in (
            ("skip", "length", "step", "close_gaps"),
            ("fps", "own_rate"),
            ("frame_size", "frame_height"),
            keying,
        ):
            column = layout.column(align=True)
            for key in group:
                column.prop(footage, key)
        layout.prop(footage, "layer", placeholder="The EXR's picture")
        is_running = "fire.import_footage" in JobOperator.running
        operator = "fire.import_footage" if is_running else "fire.choose_footage"
        draw_job_button(layout, operator, text="Import Footage...", icon="RENDERLAYERS")


class FIRE_PT_export_burn(_Part):
    bl_label, bl_order = "Burn Maps", 33

    def draw(self, context: bpy.types.Context) -> None:
        layout, burn_map = self.form(), burn_map_properties(context)
        if not selected_burnables(context):
            draw_message(layout, context, "Select a burnable object.")
            return
        for key in "size", "shaders", "vertex_colours":
            layout.prop(burn_map, key)
        layout.prop(burn_map, "directory", placeholder="With the bakes")
        try:
            folder = next_burn_map_folder(context)
        except (InputError, OSError) as error:
            draw_message(layout, context, str(error), "ERROR")
            return
        row = layout.row(align=True)
        draw_job_button(row, "fire.export_burn_texture", text="Texture", icon="TEXTURE")
        row.operator("fire.export_burn_gltf", text="glTF", icon="GROUP_VCOL")
        _draw_open(row, folder, folder.is_dir())


CLASSES = FIRE_PT_export, FIRE_PT_export_sheet, FIRE_PT_export_footage, FIRE_PT_export_burn
