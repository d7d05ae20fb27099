"""The Export panel and its parts."""

from pathlib import Path
from typing import Any

from ...errors import InputError
from ...files import manifest
from ...files.engines.description import MANIFEST
from ...settings.export import FORMATS
from ...settings.layout import checked_grid
from ..operators import JobOperator, draw_job_button
from ..panels import FirePanel, draw_message
from .burn_operators import selected_burnables
from .options import chosen_export
from .places import bake_to_export, burn_map_folder, export_folder


def _draw_open(layout: Any, folder: Path, is_there: bool) -> None:
    button = layout.row(align=True)
    button.enabled = is_there
    button.operator("wm.path_open", text="", icon="FILE_FOLDER").filepath = str(folder)


def _draw_export(layout: Any, context: Any) -> None:
    """Says what the button would export, or why it would fail."""
    export, bake = chosen_export(context), bake_to_export(context)
    if not (bake / manifest.NAME).exists():
        draw_message(layout, context, "Bake Fire will write the engine's files too.")
        return
    baked, out = manifest.read_manifest(bake), export_folder(context, bake, export)
    columns, rows = checked_grid(export, baked.frames, baked.width, baked.height)
    layout.label(text=f"{bake.name}: {baked.frames} frames, {columns} x {rows}", icon="IMAGE_DATA", translate=False)
    row = layout.row(align=True)
    row.scale_y = 1.3
    draw_job_button(row, "fire.export", icon="EXPORT")
    _draw_open(row, out, (out / MANIFEST).exists())


class FIRE_PT_export(FirePanel):
    bl_label, bl_order, bl_options = "Export", 15, {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout, export = self.form(), context.scene.fire.export
        layout.prop(export, "target")
        split = layout.split(factor=0.4)
        split.alignment = "RIGHT"
        split.label(text="Format")
        row = split.row(align=True)
        row.use_property_split = False
        for key in FORMATS:  # Blender's own labels would read Png and Exr.
            row.prop_enum(export, "format", key.upper(), text=key.upper())
        column = layout.column(align=True)
        column.prop(export, "motion")
        column.prop(export, "data")
        if export.target == "BLENDER":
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
    def poll(cls, context: Any) -> bool:
        return bool(context.scene.fire.export.target != "BLENDER")

    def draw(self, context: Any) -> None:
        layout = self.form()
        for key in "max_size", "shrink", "power_of_two", "trim", "border", "columns", "alpha":
            layout.prop(context.scene.fire.export, key)


class FIRE_PT_export_footage(_Part):
    bl_label, bl_order = "Your Own Footage", 32

    def draw(self, context: Any) -> None:
        layout, footage = self.form(), context.scene.fire.footage
        layout.prop(footage, "loop")
        if footage.loop in ("CROSS_FADE", "BURN_THROUGH"):
            layout.prop(footage, "overlap")
        for key in "fps", "frame_height", "clear_black":
            layout.prop(footage, key)
        is_running = "fire.import_footage" in JobOperator.running
        operator = "fire.import_footage" if is_running else "fire.choose_footage"
        draw_job_button(layout, operator, text="Import Footage...", icon="RENDERLAYERS")


class FIRE_PT_export_burn(_Part):
    bl_label, bl_order = "Burn Maps", 33

    def draw(self, context: Any) -> None:
        layout, burn_map = self.form(), context.scene.fire.burn_map
        if not selected_burnables(context):
            draw_message(layout, context, "Select a burnable object.")
            return
        layout.prop(burn_map, "size")
        layout.prop(burn_map, "directory", placeholder="With the bakes")
        try:
            folder = burn_map_folder(context)
        except InputError as error:
            draw_message(layout, context, str(error), "ERROR")
            return
        row = layout.row(align=True)
        draw_job_button(row, "fire.export_burn_texture", text="Texture", icon="TEXTURE")
        row.operator("fire.export_burn_gltf", text="glTF", icon="GROUP_VCOL")
        _draw_open(row, folder, folder.is_dir())


CLASSES = FIRE_PT_export, FIRE_PT_export_sheet, FIRE_PT_export_footage, FIRE_PT_export_burn
