"""The sidebar's Burn panels."""

from typing import cast

import bpy
import numpy as np

from ...scene.access import present, scene_of, view_layer_of
from ...scene.burning import claims
from ...scene.burning.burnable import fire_modifier, is_editable
from ...scene.burning.properties import object_fire, role_of, scene_fire
from ...scene.compat import EEVEE
from ...settings.materials import NEVER, PRESET_ONLY
from ..panels import FirePanel, Icon, draw_message, set_arguments
from . import auto_solve
from .materials import library, presets

_ROLE_ICONS: dict[str, Icon] = {"IGNITER": "LIGHT_SUN", "EXTINGUISHER": "MOD_FLUIDSIM"}
_LONGEST_HALF_LABEL = 12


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
        row.label(text=state)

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


def _draw_presets(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    found, problems = presets()
    current = object_fire(present(context.object)).preset if fire_modifier(context.object) else ""
    column = layout.column(align=True)
    row, filled = None, 0
    ordered = sorted(
        found, key=lambda item: (library().is_users(item), not item.settings.combustible, not item.settings.spreads)
    )
    for preset in ordered:
        width = 1 if len(preset.label) <= _LONGEST_HALF_LABEL else 2
        if row is None or filled + width > 2:
            row, filled = column.row(align=True), 0
        button = row.operator("fire.apply_material", text=preset.label, depress=preset.key == current, translate=False)
        set_arguments(button, preset=preset.key)
        filled += width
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


class FIRE_PT_burn(FirePanel):
    bl_label, bl_order = "Burn", 10

    def draw(self, context: bpy.types.Context) -> None:
        layout = present(self.layout)
        scene = scene_of(context)
        _draw_presets(layout, context)
        if not scene_fire(scene).burn_digest:
            draw_message(layout, context, "Select meshes and click a material. Then click Ignite, and press play.")
            _draw_demos(layout)
            return
        row = layout.row(align=True)
        row.scale_y = 1.4
        row.operator("fire.ignite", icon=_ROLE_ICONS["IGNITER"])
        row.operator("fire.add_extinguisher", text="", icon=_ROLE_ICONS["EXTINGUISHER"])
        layout.template_list("FIRE_UL_burnables", "", scene, "objects", scene_fire(scene), "burnable_index", rows=3)
        _draw_solve(layout, context)
        shading = cast(bpy.types.SpaceView3D, context.space_data).shading
        if shading.type in ("SOLID", "WIREFRAME") and not scene_fire(scene).show_ignition:
            layout.prop_enum(shading, "type", "MATERIAL", text="Show Char and Flames")


class _Child(FirePanel):
    bl_parent_id = "FIRE_PT_burn"


class _ObjectPanel(_Child):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return fire_modifier(context.object) is not None

    def fields(self, context: bpy.types.Context, *groups: str) -> bpy.types.UILayout:
        """Each group is a few property names that stand together."""
        layout = self.form()
        for group in groups:
            column = layout.column(align=True)
            for key in group.split():
                # A number holds its own label, which a narrow sidebar would cut short if it stood beside it.
                column.use_property_split = not isinstance(
                    getattr(object_fire(present(context.object)), key), int | float
                )
                column.prop(object_fire(present(context.object)), key)
        return layout


class FIRE_PT_burn_tool(_Child):
    bl_label, bl_order = "Igniter or Extinguisher", 11

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.object is not None and role_of(context.object) != "NONE"

    def draw(self, context: bpy.types.Context) -> None:
        layout = present(self.layout)
        obj = present(context.object)
        layout.prop(object_fire(obj), "role", text="")
        layout.prop(object_fire(obj), "frame")
        if object_fire(obj).role == "IGNITER":
            if target := object_fire(obj).target:
                layout.label(text=f"Lights {target.name}", icon="OBJECT_DATA", translate=False)
            layout.prop(object_fire(obj), "torch_reach")
            layout.prop(object_fire(obj), "torch_frames")
        else:
            row = layout.row(align=True)
            for shape in "SPHERE", "CUBE":
                row.prop_enum(obj, "empty_display_type", shape)


class FIRE_PT_burn_object(_ObjectPanel):
    bl_label, bl_order = "Object", 12

    def draw(self, context: bpy.types.Context) -> None:
        layout, fire = self.form(), object_fire(present(context.object))
        obj = present(context.object)
        if other := claims.burning_elsewhere(scene_of(context), [obj]).get(obj):
            draw_message(layout, context, f"It shows its burn from the scene '{other.name}'.")
            layout.operator("fire.take_over_burn", icon="SCENE_DATA")
        elif not is_editable(obj):
            draw_message(layout, context, "It shows its library's burn. An editable library override can change that.")
        elif fire.problem:
            draw_message(layout, context, f"Skipped: {fire.problem}.", "ERROR")
        elif fire.first_frame < NEVER:
            verb = "Catches" if fire.combustible else "Heats up"
            story = f"{verb} at frame {fire.first_frame:.0f}, from {fire.lit_by or 'the fire'}."
            draw_message(layout, context, f"{story} {fire.reached:.0%} is reached, until frame {fire.last_frame:.0f}.")
        if fire.combustible:
            layout.row().prop(fire, "spread_mode", expand=True)
            self.fields(context, "burning_material burnt_material")
            if context.mode == "PAINT_WEIGHT":
                set_arguments(
                    layout.operator("object.mode_set", text="Finish Painting", icon="CHECKMARK"), mode="OBJECT"
                )
            else:
                layout.operator("fire.paint_fuel", icon="WPAINT_HLT")
        layout.operator("fire.remove", icon="X")


class _Closed(_ObjectPanel):
    bl_options = {"DEFAULT_CLOSED"}


class FIRE_PT_burn_spread(_Closed):
    bl_label, bl_order = "Spread", 13

    def draw(self, context: bpy.types.Context) -> None:
        obj = present(context.object)
        layout = self.fields(context, "irregularity seed", "ignitable_distance search_margin", "detail")
        row = layout.row(align=True)
        row.prop_search(object_fire(obj), "fuel_group", obj, "vertex_groups")
        row.prop(object_fire(obj), "invert_fuel", text="", icon="ARROW_LEFTRIGHT")


class FIRE_PT_burn_surface(_Closed):
    bl_label, bl_order = "Surface", 14

    def draw(self, context: bpy.types.Context) -> None:
        obj = present(context.object)
        self.fields(context, "emissiveness_min emissiveness_max", "heat_min heat_max")
        scene = scene_of(context)
        if scene.render.engine == EEVEE and object_fire(obj).heat_max and not present(scene.eevee).use_raytracing:
            draw_message(self.form(), context, "EEVEE shows heat distortion only with Raytracing.")
            self.form().prop(scene.eevee, "use_raytracing", text="Raytracing")
        layer = view_layer_of(context)
        if scene.render.engine == EEVEE and object_fire(obj).heat_max and (layer.use_pass_z or layer.use_pass_mist):
            draw_message(self.form(), context, "EEVEE leaves heat distortion out where a Depth or Mist pass is on.")
        if object_fire(obj).combustible:
            self.fields(context, "deformation_style", "deformation_min deformation_max", "cracks ash melt burn_away")
        if not obj.material_slots or not all(slot.material for slot in obj.material_slots):
            self.fields(context, "base_colour", "base_roughness base_metallic base_grain")


class FIRE_PT_burn_flames(_Closed):
    bl_label, bl_order = "Flames and Smoke", 15

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and object_fire(present(context.object)).combustible

    def draw(self, context: bpy.types.Context) -> None:
        self.fields(context, "flame_size flame_density", "flame_bake", "light embers", "smoke smoke_colour")
        if flames := object_fire(present(context.object)).flames:
            row = present(self.layout).row()
            row.use_property_split = False
            row.prop(flames, "hide_select", text="Selectable Flames", invert_checkbox=True)


class FIRE_PT_burn_preset(_Closed):
    bl_label, bl_order = "Material Facts", 16

    def draw(self, context: bpy.types.Context) -> None:
        layout, fire = self.form(), object_fire(present(context.object))
        facts = layout.column(align=True)
        facts.enabled = False
        for key in ("preset_label", "vertices", *PRESET_ONLY):
            facts.use_property_split = isinstance(getattr(fire, key), str)
            facts.prop(fire, key)
        row = layout.row(align=True)
        row.operator("fire.save_material", text="Save as My Preset", icon="FILE_TICK")
        if any(item.key == fire.preset and library().is_users(item) for item in presets()[0]):
            set_arguments(row.operator("fire.delete_material", text="", icon="TRASH"), preset=fire.preset)


class FIRE_PT_burn_scene(_Child):
    bl_label, bl_order, bl_options = "Scene", 17, {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(scene_fire(scene_of(context)).burn_digest)

    def draw(self, context: bpy.types.Context) -> None:
        layout = present(self.layout)
        fire = scene_fire(scene_of(context))
        layout.prop(fire, "fit_to_range")
        row = layout.row()
        row.enabled = not fire.fit_to_range
        row.prop(fire, "time_scale")
        for key in "buoyancy", "flame_budget", "viewport_share":
            layout.prop(fire, key)
        _draw_demos(layout)


CLASSES = (
    FIRE_UL_burnables, FIRE_PT_burn, FIRE_PT_burn_tool, FIRE_PT_burn_object, FIRE_PT_burn_spread, FIRE_PT_burn_surface,
    FIRE_PT_burn_flames, FIRE_PT_burn_preset, FIRE_PT_burn_scene,
)  # fmt: skip
