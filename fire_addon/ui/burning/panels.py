"""The sidebar's Burn panels for the whole scene."""

from typing import cast

import bpy
import numpy as np

from ...scene.access import present, scene_of
from ...scene.burning.burnable import fire_modifier
from ...scene.burning.properties import object_fire, role_of, scene_fire
from ...scene.burning.spans import span_of
from ...scene.timeline import frame_range
from ...settings.materials import NEVER, MaterialSettings
from ...settings.presets import Preset
from ..panels import FirePanel, Icon, draw_message, set_arguments
from . import auto_solve, object_panels
from .materials import library, presets

_ROLE_ICONS: dict[str, Icon] = {"IGNITER": "LIGHT_SUN", "EXTINGUISHER": "MOD_FLUIDSIM"}
_LONGEST_HALF_LABEL, _ROW_WIDTH, _MOST_OWN_BUTTONS = 12, 6, 4


def state_of(obj: bpy.types.Object, frame: float) -> tuple[str, Icon]:
    """A word for the object at this frame, and its icon."""
    fire = object_fire(obj)
    if fire.role != "NONE":
        return f"Frame {fire.frame:.0f}", _ROLE_ICONS[fire.role]
    if fire.problem:
        return "Skipped", "ERROR"
    if fire.first_frame >= NEVER:
        return "Not lit", "RADIOBUT_OFF"
    if frame < fire.first_frame:
        return f"At frame {fire.first_frame:.0f}", "TIME"
    if frame <= fire.last_frame:
        return "Burning" if fire.combustible else "Hot", "OUTLINER_OB_LIGHT"
    return "Cooling" if not fire.combustible else "Burnt" if fire.reached > 0.95 else "Gone out", "RADIOBUT_ON"


def _start_of(obj: bpy.types.Object) -> float:
    """An igniter sorts just before what it lights."""
    return float(object_fire(obj).first_frame if object_fire(obj).role == "NONE" else object_fire(obj).frame - 1e-3)


class FIRE_UL_burnables(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: object,
        item: bpy.types.Object,
        icon: object,
        owner: object,
        name: object,
    ) -> None:
        state, icon = state_of(item, scene_of(context).frame_current_final)
        row = layout.split(factor=0.55)
        row.label(text=item.name, icon=icon, translate=False)
        row.label(text=span.in_words() if (span := span_of(item)) else state)

    def filter_items(  # type: ignore[override]
        self, context: bpy.types.Context, data: bpy.types.Scene, name: str
    ) -> tuple[list[int], list[int]]:
        objects, wanted = getattr(data, name), self.filter_name.casefold()
        shown = [
            (fire_modifier(item) or role_of(item) != "NONE") and wanted in item.name.casefold() for item in objects
        ]
        times = [_start_of(item) if is_shown else 0 for item, is_shown in zip(objects, shown, strict=True)]
        order = np.argsort(np.argsort(times, kind="stable")).tolist()
        return [self.bitflag_filter_item if item else 0 for item in shown], order


class FIRE_MT_materials(bpy.types.Menu):
    bl_label = "My Presets"

    def draw(self, context: bpy.types.Context | None) -> None:
        for preset in filter(library().is_users, presets()[0]):
            button = present(self.layout).operator("fire.apply_material", text=preset.label, translate=False)
            set_arguments(button, preset=preset.key)


def _place_of(preset: Preset[MaterialSettings]) -> tuple[bool, ...]:
    """The commonest first, and those that do not burn last."""
    settings = preset.settings
    return not settings.combustible, not settings.spreads, settings.burner, preset.key != "wood", preset.key != "paper"


def _draw_presets(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    found, problems = presets()
    current = object_fire(present(context.object)).preset if fire_modifier(context.object) else ""
    own = list(filter(library().is_users, found))
    shown = sorted((item for item in found if item not in own), key=_place_of)
    column = layout.column(align=True)
    row, filled = None, 0
    for preset in shown + own * (len(own) <= _MOST_OWN_BUTTONS):
        width = _ROW_WIDTH if len(preset.label) > _LONGEST_HALF_LABEL else _ROW_WIDTH // 2
        width = _ROW_WIDTH // 3 if not (preset in own or preset.settings.combustible) else width
        if row is None or filled + width > _ROW_WIDTH:
            row, filled = column.row(align=True), 0
        button = row.operator("fire.apply_material", text=preset.label, depress=preset.key == current, translate=False)
        set_arguments(button, preset=preset.key)
        filled += width
    if len(own) > _MOST_OWN_BUTTONS:  # They would push Ignite out of sight.
        column.menu("FIRE_MT_materials")
    for problem in problems:
        draw_message(layout, context, problem, "ERROR")


def _draw_demos(layout: bpy.types.UILayout) -> None:
    row = layout.row(align=True)
    row.operator("fire.add_demo_scene", icon="SCENE_DATA")
    row.operator_menu_enum("fire.add_demo_scene", "demo", text="", icon="DOWNARROW_HLT")


def _draw_solve(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    fire, row = scene_fire(scene_of(context)), layout.row(align=True)
    if run := auto_solve.running():
        fraction, activity = run.progress()
        row.progress(factor=fraction, text=activity)
        row.operator("fire.cancel_solve", text="", icon="X")
    else:
        row.alert = fire.is_out_of_date and not auto_solve.will_solve(context)
        row.operator("fire.solve", text="Out of Date: Solve" if fire.is_out_of_date else "Solve", icon="PHYSICS")
        row.alert = False
        row.prop(fire, "auto_solve", text="", icon="FILE_REFRESH")
    row.prop(fire, "show_ignition", text="", icon="COLOR")
    if fire.burn_problem:
        draw_message(layout, context, fire.burn_problem, "ERROR")
    if fire.burn_notice:
        draw_message(layout, context, fire.burn_notice)
        layout.operator("fire.dismiss_notice")


def _draw_overrun(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    """The fit is kept through edits, so it may cease to fit."""
    scene, span = scene_of(context), span_of(context.object) if context.object else None
    if span and scene_fire(scene).fit_to_range and frame_range(scene)[1] < span.last < NEVER:
        fire = object_fire(present(context.object))
        if (fire.catch_mode, fire.end_mode) == ("AUTO", "AUTO"):
            layout.operator("fire.refit", text="Ends Late: Fit Again", icon="PREVIEW_RANGE")


class FIRE_PT_burn(FirePanel):
    bl_label, bl_order, page = "Burn", 10, "BURN"

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = present(self.layout), scene_of(context)
        _draw_presets(layout, context)
        row = layout.row(align=True)
        row.scale_y, row.enabled = 1.4, bool(scene_fire(scene).burn_digest)
        row.operator("fire.ignite", icon=_ROLE_ICONS["IGNITER"])
        row.operator("fire.add_extinguisher", text="Extinguish", icon=_ROLE_ICONS["EXTINGUISHER"])
        if not scene_fire(scene).burn_digest:
            draw_message(layout, context, "Select objects and click a material. Then click Ignite, and press play.")
            _draw_demos(layout)
            return
        layout.template_list("FIRE_UL_burnables", "", scene, "objects", scene_fire(scene), "burnable_index", rows=3)
        _draw_solve(layout, context)
        _draw_overrun(layout, context)
        shading = cast(bpy.types.SpaceView3D, context.space_data).shading
        if shading.type in ("SOLID", "WIREFRAME") and not scene_fire(scene).show_ignition:
            layout.prop_enum(shading, "type", "MATERIAL", text="Show Char and Flames")


class FIRE_PT_burn_scene(FirePanel):
    bl_label, bl_order, bl_options, page = "Pace and Scene", 18, {"DEFAULT_CLOSED"}, "BURN"

    @classmethod
    def applies(cls, context: bpy.types.Context) -> bool:
        return bool(scene_fire(scene_of(context)).burn_digest)

    def draw(self, context: bpy.types.Context) -> None:
        layout, fire = present(self.layout), scene_fire(scene_of(context))
        row = layout.row(align=True)
        row.prop(fire, "fit_to_range")
        if fire.fit_to_range:
            row.operator("fire.refit", text="", icon="FILE_REFRESH")
        row = layout.row()
        row.enabled = not fire.fit_to_range
        row.prop(fire, "time_scale")
        for key in "buoyancy", "flame_budget", "viewport_share", "simplify_idle", "show_spans":
            layout.prop(fire, key)
        _draw_demos(layout)


CLASSES = FIRE_UL_burnables, FIRE_MT_materials, FIRE_PT_burn, *object_panels.CLASSES, FIRE_PT_burn_scene
