"""`object.fire`, and the burn's part of `scene.fire`."""

import dataclasses
from typing import Any

import bpy

from ...scene.burning.snapshot import needs_solve
from ...scene.compat import EEVEE
from ...settings.materials import NEVER, BurnSettings, MaterialSettings, ObjectSettings, ToolSettings
from ...settings.schema import specs
from ..properties import Update, as_property, path_property
from . import auto_solve
from .cast import is_own_change, own_changes, refresh_looks, refresh_materials

props: Any = bpy.props


def _solve_again(owner: Any, context: Any) -> None:
    if not is_own_change():
        holder = owner.id_data
        for scene in getattr(holder, "users_scene", [holder]):
            if scene.fire.burn_digest:
                auto_solve.changed(scene)


def _restyle(owner: Any, context: Any) -> None:
    if not is_own_change():
        with own_changes():
            is_scene = isinstance(owner.id_data, bpy.types.Scene)
            refresh_looks(owner.id_data if is_scene else context.scene, None if is_scene else [owner.id_data])


def _change_states(owner: Any, context: Any) -> None:
    if not is_own_change():
        with own_changes():
            refresh_looks(context.scene, [owner.id_data])
            refresh_materials()


def _heat_update(key: str) -> Update:
    """Raytracing changes how the whole scene looks, so it is turned on only for someone who asks for the haze."""

    def update(owner: Any, context: Any) -> None:
        scene, is_wanted = context.scene, not is_own_change() and getattr(owner, key)
        if is_wanted and scene.render.engine == EEVEE and not scene.eevee.use_raytracing:
            scene.eevee.use_raytracing = True
            scene.fire.burn_notice = "Turned on EEVEE's Raytracing, which heat distortion needs."
        _restyle(owner, context)

    return update


def _change_distance(owner: Any, context: Any) -> None:
    """A search box smaller than the distance would silently cut it short."""
    if not is_own_change() and owner.search_margin < owner.ignitable_distance:
        owner.search_margin = owner.ignitable_distance
    _solve_again(owner, context)


def _show_ignition(owner: Any, context: Any) -> None:
    _restyle(owner, context)
    shown, other = (
        ("VERTEX", owner.solid_colour_before) if owner.show_ignition else (owner.solid_colour_before, "VERTEX")
    )
    for area in context.screen.areas if context.screen else ():
        if area.type == "VIEW_3D":
            shading = area.spaces.active.shading
            if owner.show_ignition:
                shading.type = "SOLID"
                owner.solid_colour_before, shading.color_type = shading.color_type, shown
            elif shading.type == "SOLID" and shading.color_type == other:
                shading.color_type = shown


_OWN_UPDATES = {"ignitable_distance": _change_distance} | {key: _heat_update(key) for key in ("heat_min", "heat_max")}


def setting_properties(declaration: Any, updates: bool = True) -> dict[str, Any]:
    found = {}
    for key, spec in specs(declaration).items():
        update = _OWN_UPDATES.get(key, _solve_again if needs_solve(key) else _restyle)
        # These are metres whatever the scene's unit scale, which Blender's own length fields would apply.
        shown = dataclasses.replace(spec, unit="", label=f"{spec.label} (m)") if spec.unit == "m" else spec
        if spec.unit == "m":
            shown = dataclasses.replace(shown, soft=(0, 2))
        found[key] = as_property(shown, update if updates else None)
    return found


def _state(name: str, tooltip: str) -> Any:
    return props.PointerProperty(type=bpy.types.Material, name=name, description=tooltip, update=_change_states)


_ROLES = [
    ("NONE", "None", "Neither lights nor puts out fire"),
    ("IGNITER", "Igniter", "Lights the nearest vertex or, if it moves, all that it touches"),
    ("EXTINGUISHER", "Extinguisher", "Puts out fire inside its sphere or cube, and keeps that surface from burning"),
]


class FireObject(bpy.types.PropertyGroup):
    __annotations__ = {
        **setting_properties(MaterialSettings),
        **setting_properties(ObjectSettings),
        **setting_properties(ToolSettings),
        "preset": props.StringProperty(name="Preset", description="The material preset that was last applied"),
        "preset_label": props.StringProperty(name="Material", description="The name of that preset"),
        "role": props.EnumProperty(
            name="Role", description="What the object does to fire", items=_ROLES, options=set(), update=_solve_again
        ),
        "fuel_group": props.StringProperty(
            name="Fuel Group", description="A vertex group that paints fuel: 1 is full, 0 is a firebreak",
            update=_solve_again,
        ),
        "invert_fuel": props.BoolProperty(
            name="Invert", description="The group paints firebreaks instead, where its weight is over a third",
            options=set(), update=_solve_again,
        ),
        "burning_material": _state("Mid-Burn", "Your own material for the surface while it burns"),
        "burnt_material": _state("Burnt", "Your own material for the surface once its fuel is spent"),
        "flame_bake": path_property(
            name="Own Flame", description="The folder of a looping bake of yours, to burn with instead of the template",
            subtype="DIR_PATH", update=_solve_again,
        ),
        "problem": props.StringProperty(description="Why the last solve skipped the object"),
        "vertices": props.IntProperty(name="Vertices", description="The vertices of the refined surface"),
        "first_frame": props.FloatProperty(description="When fire or heat reaches the object", default=NEVER),
        "last_frame": props.FloatProperty(description="When its last flame dies", default=NEVER),
        "reached": props.FloatProperty(description="The share of its area that fire or heat reaches"),
        "lit_by": props.StringProperty(description="The igniter or object that reaches it first"),
    }  # fmt: skip


SCENE_PROPERTIES = {
    **setting_properties(BurnSettings),
    "auto_solve": props.BoolProperty(
        name="Solve Automatically", description="Solve again in the background after every change", default=True,
        options=set(), update=_solve_again,
    ),
    "show_ignition": props.BoolProperty(
        name="Show Ignition Time", options=set(), update=_show_ignition,
        description="Colour surfaces in Solid view by when they catch: yellow first, blue last, grey never",
    ),
    "solid_colour_before": props.StringProperty(description="Solid view's colouring before that", default="MATERIAL"),
    "burn_material": props.StringProperty(description="The material preset that was last applied", default="wood"),
    "burn_digest": props.StringProperty(description="Identifies what was last solved"),
    "is_out_of_date": props.BoolProperty(description="Whether the scene has changed since it was solved"),
    "burn_problem": props.StringProperty(description="What went wrong in the last solve"),
    "burn_notice": props.StringProperty(description="The render settings that a solve has raised"),
    "burnable_index": props.IntProperty(
        name="Object", description="Click to select this object", options=set(),
        get=lambda self: self.id_data.objects.find(getattr(bpy.context.object, "name", "")),
        set=lambda self, index: select_only(bpy.context, self.id_data.objects[index]),
    ),
}  # fmt: skip


def select_only(context: Any, obj: Any) -> None:
    if context.mode == "OBJECT" and obj.name in context.view_layer.objects:
        for other in context.selected_objects:
            other.select_set(False)
        obj.select_set(True)
        context.view_layer.objects.active = obj
