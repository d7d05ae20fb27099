"""The sidebar's panels for the active burnable object, igniter or extinguisher."""

import math

import bpy

from ...scene.access import present, scene_of, view_layer_of
from ...scene.burning import claims
from ...scene.burning.burnable import fire_modifier, is_editable, own_modifiers
from ...scene.burning.properties import ObjectProperties, object_fire, role_of
from ...scene.compat import EEVEE
from ...settings.materials import IN_PLACE, NEVER, PRESET_ONLY, TIMING_RULES
from ..panels import FirePanel, draw_message, set_arguments
from .materials import library, presets

Context = bpy.types.Context


def _fire(context: Context) -> ObjectProperties:
    return object_fire(present(context.object))


def story_of(fire: ObjectProperties) -> str:
    """What the last solve found for a burnable object."""
    if fire.first_frame >= NEVER:
        return "No fire reaches it."
    start = f"{'Catches' if fire.combustible else 'Heats up'} at frame {fire.first_frame:.0f}"
    if fire.catch_mode == "ALREADY":
        start = "Alight from the start" if fire.combustible else "Hot from the start"
    elif fire.lit_by:
        start += f", from {fire.lit_by}"
    end = "It never ends" if fire.last_frame >= NEVER else f"It ends at frame {fire.last_frame:.0f}"
    return f"{start}. {end}" + (f", with {fire.reached:.0%} reached." if fire.reached < 0.995 else ".")


class FIRE_PT_burn_tool(FirePanel):
    bl_label, bl_order, page = "", 12, "BURN"

    @classmethod
    def applies(cls, context: Context) -> bool:
        return context.object is not None and role_of(context.object) != "NONE"

    def draw_header(self, context: Context) -> None:
        present(self.layout).label(text=_fire(context).role.title())

    def draw(self, context: Context) -> None:
        layout, obj, fire = present(self.layout), present(context.object), _fire(context)
        layout.prop(fire, "role", text="")
        layout.prop(fire, "frame")
        if fire.role == "IGNITER":
            if fire.target:
                layout.label(text=f"Lights {fire.target.name}", icon="OBJECT_DATA", translate=False)
            layout.prop(fire, "torch_reach")
            layout.prop(fire, "torch_frames")
        else:
            row = layout.row(align=True)
            for shape in "SPHERE", "CUBE":
                row.prop_enum(obj, "empty_display_type", shape)


class _ObjectPanel(FirePanel):
    page = "BURN"

    @classmethod
    def applies(cls, context: Context) -> bool:
        return fire_modifier(context.object) is not None

    def fields(self, context: Context, *groups: str) -> bpy.types.UILayout:
        """Each group is a few property names that stand together."""
        layout, fire = self.form(), _fire(context)
        for group in groups:
            column = layout.column(align=True)
            for key in group.split():
                # A number holds its own label, which a narrow sidebar would cut short if it stood beside it.
                column.use_property_split = not isinstance(getattr(fire, key), int | float)
                column.prop(fire, key)
        return layout


class FIRE_PT_burn_object(_ObjectPanel):
    bl_label, bl_order = "", 12

    def draw_header(self, context: Context) -> None:
        present(self.layout).label(text=present(context.object).name, translate=False)

    def draw_header_preset(self, context: Context) -> None:
        present(self.layout).operator("fire.remove", text="", icon="TRASH", emboss=False)

    def draw(self, context: Context) -> None:
        layout, obj, fire = self.form(), present(context.object), _fire(context)
        if other := claims.burning_elsewhere(scene_of(context), [obj]).get(obj):
            draw_message(layout, context, f"It shows its burn from the scene '{other.name}'.")
            layout.operator("fire.take_over_burn", icon="SCENE_DATA")
        elif not is_editable(obj):
            draw_message(layout, context, "It shows its library's burn. An editable library override can change that.")
        elif fire.problem:
            draw_message(layout, context, f"Skipped: {fire.problem}.", "ERROR")
        else:
            draw_message(layout, context, story_of(fire))
        column = layout.column(align=True)
        for mode, frame in ("catch_mode", "catch_frame"), ("end_mode", "end_frame"):
            column.prop(fire, mode)
            if getattr(fire, mode) == "AT_FRAME":
                column.prop(fire, frame, text=" ")
        if fire.combustible and not fire.burner:
            self.fields(context, "falling")


class _Closed(_ObjectPanel):
    bl_parent_id, bl_options = "FIRE_PT_burn_object", {"DEFAULT_CLOSED"}


class FIRE_PT_burn_flames(_Closed):
    bl_label, bl_order = "Flames and Smoke", 13

    @classmethod
    def applies(cls, context: Context) -> bool:
        return super().applies(context) and _fire(context).combustible

    def keyed(self, context: Context, *keys: str) -> None:
        """With the dot that sets a key."""
        column, fire = present(self.layout).column(align=True), _fire(context)
        for key in keys:
            row = column.row(align=True)
            row.use_property_split = not isinstance(getattr(fire, key), float)
            row.prop(fire, key)
            row.prop_decorator(fire, key, index=-1)

    def draw(self, context: Context) -> None:
        layout, palette = self.form(), _fire(context).palette
        self.keyed(context, "flame_size", "flame_height", "flame_speed")
        self.keyed(context, "brightness", "light")
        colours = ("colour_edge", "colour_body", "colour_core", "colour_peak") * (palette in ("CUSTOM", "TOON"))
        self.keyed(context, "palette", *colours, *("temperature",) * (palette == "TEMPERATURE"))
        self.keyed(context, "embers", "smoke", "smoke_colour")
        self.fields(context, "flame_density", "flame_bake")
        if flames := _fire(context).flames:
            row = layout.row()
            row.use_property_split = False
            row.prop(flames, "hide_select", text="Selectable Flames", invert_checkbox=True)


class FIRE_PT_burn_spread(_Closed):
    bl_label, bl_order = "Fuel and Spread", 14

    def draw(self, context: Context) -> None:
        layout, obj, fire = self.form(), present(context.object), _fire(context)
        if fire.timing_rules < TIMING_RULES:
            draw_message(layout, context, "It keeps an earlier release's timing, with one thickness and one wind.")
            layout.operator("fire.update_timing")
        if fire.combustible:
            layout.row().prop(fire, "spread_mode", expand=True)
        if fire.combustible and not fire.burner:
            self.fields(context, "fuel")
        if not (fire.combustible and fire.spread_mode == "SPHERE"):
            self.fields(context, "speed_up speed_sideways speed_down")
        self.fields(context, "irregularity seed", "ignitable_distance search_margin bridges_gaps", "detail")
        if obj.type == "EMPTY" or any(modifier.type == "NODES" for modifier in own_modifiers(obj)):
            self.fields(context, "instances surface_burns")
        if obj.type == "MESH":
            self._draw_painting(context)
        wind = layout.operator("object.effector_add", text="Add Wind", icon="FORCE_WIND")
        set_arguments(wind, type="WIND", rotation=(0, math.pi / 2, 0))

    def _draw_painting(self, context: Context) -> None:
        layout, fire = self.form(), _fire(context)
        row = layout.row(align=True)
        row.prop_search(fire, "fuel_group", context.object, "vertex_groups")
        row.prop(fire, "invert_fuel", text="", icon="ARROW_LEFTRIGHT")
        if context.mode == "PAINT_WEIGHT":
            set_arguments(layout.operator("object.mode_set", text="Finish Painting", icon="CHECKMARK"), mode="OBJECT")
        elif fire.combustible:
            adds_fuel = fire.fuel_group in present(context.object).vertex_groups and not fire.invert_fuel
            layout.operator(
                "fire.paint_fuel", text="Paint Fuel" if adds_fuel else "Paint Firebreaks", icon="WPAINT_HLT"
            )


class FIRE_PT_burn_surface(_Closed):
    bl_label, bl_order = "Surface", 15

    def draw(self, context: Context) -> None:
        obj, fire = present(context.object), _fire(context)
        if not fire.burner:
            self.fields(context, "emissiveness_min emissiveness_max")
        if fire.combustible and not fire.burner:
            self.fields(context, "deformation_style", "deformation_min deformation_max", "cracks ash melt burn_away")
            self.fields(context, "burning_material burnt_material")
        if not obj.material_slots or not all(slot.material for slot in obj.material_slots):
            self.fields(context, "base_colour", "base_roughness base_metallic base_grain")
        elif fire.burner:
            draw_message(self.form(), context, "A burner leaves the surface as it is.")


class FIRE_PT_burn_heat(_Closed):
    bl_label, bl_order = "Heat Distortion", 16

    def draw(self, context: Context) -> None:
        layout, fire, scene, layer = present(self.layout), _fire(context), scene_of(context), view_layer_of(context)
        column = layout.column(align=True)
        column.prop(fire, "heat_min", text="When Just Hot")
        column.prop(fire, "heat_max", text="At the Hottest")
        if scene.render.engine != EEVEE or not fire.heat_max:
            return
        if not present(scene.eevee).use_raytracing:
            draw_message(layout, context, "EEVEE shows heat distortion only with Raytracing.")
            layout.prop(scene.eevee, "use_raytracing", text="Raytracing")
        if layer.use_pass_z or layer.use_pass_mist:
            draw_message(layout, context, "EEVEE leaves heat distortion out where a Depth or Mist pass is on.")


class FIRE_PT_burn_preset(_Closed):
    bl_label, bl_order = "Material Facts", 17

    def draw(self, context: Context) -> None:
        layout, fire = self.form(), _fire(context)
        facts = layout.column(align=True)
        facts.enabled = False
        for key in ("preset_label", "vertices", *(key for key in PRESET_ONLY if key not in IN_PLACE)):
            facts.use_property_split = isinstance(getattr(fire, key), str)
            facts.prop(fire, key)
        row = layout.row(align=True)
        row.operator("fire.save_material", text="Save as My Preset", icon="FILE_TICK")
        if any(item.key == fire.preset and library().is_users(item) for item in presets()[0]):
            set_arguments(row.operator("fire.delete_material", text="", icon="TRASH"), preset=fire.preset)


CLASSES = (
    FIRE_PT_burn_tool, FIRE_PT_burn_object, FIRE_PT_burn_flames, FIRE_PT_burn_spread, FIRE_PT_burn_surface,
    FIRE_PT_burn_heat, FIRE_PT_burn_preset,
)  # fmt: skip
