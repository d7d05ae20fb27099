"""The Bake Fire panel and its closed sub-panels."""

import functools
import importlib.util

import bpy

from ...errors import FireError
from ...scene.access import present, scene_of
from ...scene.fire_stamps import stamp_of
from ...scene.obstacles import members
from ...settings.flames import has_smoke, warnings
from ...settings.relevance import idle_settings
from ...worker.jobs import COMPILING, HOW_TO_MEND
from ..export.options import chosen_export, export_properties
from ..operators import JobOperator, draw_job_button
from ..panels import FirePanel, draw_message, set_arguments
from .arrival import hindrance
from .draft import DRAFT
from .gallery import GALLERY, library
from .state import (
    COLOURS,
    PICTURE_ONLY,
    as_volume_shows,
    bake_folder,
    check_bake,
    chosen_fire,
    chosen_settings,
    flame_properties,
    folder_conflict,
    wants_volume,
)
from .variation_panel import FIRE_PT_variations


@functools.cache
def missing_package() -> str:
    return next((name for name in ("numba", "llvmlite", "PIL") if not importlib.util.find_spec(name)), "")


def _idle_settings(context: bpy.types.Context) -> set[str]:
    settings = chosen_settings(context)
    if not wants_volume(context):
        return idle_settings(settings)
    if chosen_export(context).for_engine:  # The bake's sheet is then wanted too.
        return idle_settings(settings) | {"fps", "overlap"}
    return idle_settings(as_volume_shows(settings)) | {"fps", "overlap", *PICTURE_ONLY}


def _draw_settings(layout: bpy.types.UILayout, context: bpy.types.Context, *groups: tuple[str, ...]) -> None:
    idle = _idle_settings(context)
    for group in groups:
        if keys := [key for key in group if key not in idle]:
            column = layout.column(align=True)
            for key in keys:
                column.prop(flame_properties(context), key)


def _lost_source(context: bpy.types.Context) -> str:
    flame = flame_properties(context)
    if flame.source == "OBJECT" and flame.source_object and not flame.source_object.users_collection:
        return f"'{flame.source_object.name}' was deleted. Choose another object."
    return ""


class FIRE_PT_bake(FirePanel):
    bl_label = "Bake Fire"
    bl_order = 0
    page = "BAKE"

    def draw(self, context: bpy.types.Context) -> None:
        layout = present(self.layout)
        if missing := missing_package():
            draw_message(layout, context, f"The package {missing} is missing. {HOW_TO_MEND}", "ERROR")
            return
        button = layout.row()
        button.scale_y = 1.6
        draw_job_button(button, "fire.bake", icon="RENDER_ANIMATION")
        layout.row().prop(flame_properties(context), "display", expand=True)
        self._draw_picker(context)
        self._draw_messages(context)
        self._draw_essentials(context)

    def _draw_picker(self, context: bpy.types.Context) -> None:
        layout = present(self.layout)
        flame, gallery = flame_properties(context), GALLERY.refresh()
        pictures = layout.split(factor=0.36, align=True)
        picker = pictures.column(align=True)
        picker.template_icon_view(flame, "preset", show_labels=True, scale=5, scale_popup=5)
        draft = pictures.box()
        draft.template_icon(DRAFT.show(flame.play_draft) or gallery.icon(flame.preset_key), scale=5.5)
        buttons, preset = picker.row(align=True), gallery.presets.get(flame.preset_key)
        buttons.operator("fire.save_preset", text="", icon="ADD")
        delete = buttons.row(align=True)
        delete.enabled = bool(preset and library().is_users(preset))
        delete.operator("fire.delete_preset", text="", icon="REMOVE")
        buttons.prop(flame, "play_draft", text="", icon="PAUSE" if flame.play_draft else "PLAY")

    def _draw_messages(self, context: bpy.types.Context) -> None:
        settings, problem = chosen_settings(context), DRAFT.problem
        try:
            check_bake(settings, wants_volume(context))
            baked = chosen_fire(context).objects(scene_of(context))
            conflict = folder_conflict(chosen_fire(context), baked)
        except FireError as error:
            baked, conflict, problem = [], "", str(error)
        layout = present(self.layout)
        name = layout.row(align=True)
        name.prop(flame_properties(context), "fire_name", text="", icon="FILE_REFRESH" if baked else "NONE")
        if baked:
            name.operator("fire.new_fire", text="", icon="DUPLICATE")
        if stamp_of(context.object) and context.object not in baked:
            layout.operator("fire.edit_fire", icon="GREASEPENCIL")
        if conflict and "fire.bake" not in JobOperator.running:
            draw_message(layout, context, conflict, "ERROR")
            set_arguments(layout.operator("fire.bake", text="Bake Over It"), directory=chosen_fire(context).directory)
        job = JobOperator.running.get("fire.bake") or DRAFT.job
        if job and job.progress.activity == COMPILING:
            meanwhile = " Until then, the draft is a flat sketch." * DRAFT.is_sketch
            draw_message(layout, context, f"{COMPILING}: about half a minute.{meanwhile}", "TIME")
        elif job and job is not DRAFT.job and job.outcome is not None and (reason := hindrance(context)):
            draw_message(layout, context, reason, "TIME")
        for message in (_lost_source(context) or problem, *GALLERY.problems):
            if message:
                draw_message(layout, context, message, "ERROR")
        for message in () if wants_volume(context) else warnings(settings):
            draw_message(layout, context, message)

    def _draw_essentials(self, context: bpy.types.Context) -> None:
        layout, flame = self.form(), flame_properties(context)
        if flame.source in ("IMAGE", "TEXT", "OBJECT"):
            layout.prop(flame, "source")
            layout.prop(flame, "source_object" if flame.source == "OBJECT" else flame.source.lower())
        _draw_settings(layout, context, ("size", "flame_height"), ("turbulence", "wind"))
        colour = layout.column(align=True)
        row = colour.row(align=True)
        row.prop(flame, "palette")
        if flame.palette in ("CUSTOM", "TOON"):
            swatches = colour.row(align=True)
            swatches.use_property_split = False
            for key in COLOURS:
                swatches.prop(flame, key, text="")
        else:
            row.operator("fire.edit_palette", text="", icon="COLOR")
        _draw_settings(colour, context, ("temperature",))
        _draw_settings(layout, context, ("seed",), ("width", "height", "frames"))


class _SubPanel(FirePanel):
    bl_parent_id = "FIRE_PT_bake"
    bl_options = {"DEFAULT_CLOSED"}
    groups: tuple[tuple[str, ...], ...] = ()

    def draw(self, context: bpy.types.Context) -> None:
        _draw_settings(self.form(), context, *self.groups)


class FIRE_PT_source(_SubPanel):
    bl_label = "Source"
    groups = (
        ("source",),
        ("font",),
        ("throw_speed", "throw_angle", "obstacle"),
        ("strength", "flicker"),
        ("ground", "tile"),
    )


class FIRE_PT_obstacles(_SubPanel):
    bl_label = "Obstacles"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return chosen_settings(context).solver == "volume"

    def draw(self, context: bpy.types.Context) -> None:
        layout, flame = self.form(), flame_properties(context)
        layout.prop(flame, "obstacles", text="Collection")
        layout.operator("fire.use_obstacles", icon="RESTRICT_SELECT_OFF")
        if flame.obstacles:
            count = len(members(flame.obstacles))
            draw_message(layout, context, f"The fire flows round {count} object{'s' * (count != 1)}.")


class FIRE_PT_look(_SubPanel):
    bl_label = "Look"
    groups = (
        ("brightness", "glow"),
        ("blue_base", "body"),
        ("shutter",),
        ("view_turn", "view_tilt"),
        ("retro", "retro_rows"),
    )

    def draw(self, context: bpy.types.Context) -> None:
        super().draw(context)
        if wants_volume(context):
            self.form().prop(flame_properties(context), "motion_blur")


class FIRE_PT_smoke_and_sparks(_SubPanel):
    bl_label = "Smoke and Sparks"
    groups = (("smoke", "smoke_height", "smoke_colour"), ("sparks", "spark_size", "spark_height", "spark_pop"))

    def draw(self, context: bpy.types.Context) -> None:
        layout, (smoke, sparks) = self.form(), self.groups
        _draw_settings(layout, context, smoke)
        if has_smoke(chosen_settings(context)) and not wants_volume(context):
            export = chosen_export(context)
            if export.for_engine or export.six_way:  # The Export panel's choice then decides.
                layout.prop(export_properties(context), "six_way")
            else:
                layout.prop(flame_properties(context), "relight")
        _draw_settings(layout, context, sparks)


class FIRE_PT_solver(_SubPanel):
    bl_label = "Solver"
    groups = (
        ("solver",),
        ("detail",),
        ("convection", "cooling_contrast"),
        ("shape_image", "shape_text"),
        ("radius", "feed_depth", "feed_chance", "harshness"),
        ("literal",),
    )


class FIRE_PT_output(_SubPanel):
    bl_label = "Loop and Files"
    groups = (("loop", "overlap", "fill_frames"), ("fps", "speed"))

    def draw(self, context: bpy.types.Context) -> None:
        super().draw(context)
        layout = self.form()
        layout.prop(flame_properties(context), "directory", placeholder="Automatic")
        try:
            folder = bake_folder(context)
        except FireError:
            return  # The main panel says why.
        if folder.is_dir():
            set_arguments(layout.operator("wm.path_open", text="Open Folder", icon="FILE_FOLDER"), filepath=str(folder))


CLASSES = (
    FIRE_PT_bake, FIRE_PT_variations, FIRE_PT_source, FIRE_PT_obstacles, FIRE_PT_look, FIRE_PT_smoke_and_sparks,
    FIRE_PT_solver, FIRE_PT_output,
)  # fmt: skip
