"""`object.fire`, and the burn's part of `scene.fire`."""

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

import bpy

from ...scene.access import scene_of
from ...scene.burning import held_fit, templates
from ...scene.burning.burnable import fire_modifier, is_editable
from ...scene.burning.effects import has_own_look
from ...scene.burning.fuel_groups import follow_fuel_group
from ...scene.burning.making import provide_fall
from ...scene.burning.parts import LAMP_SLOTS
from ...scene.burning.properties import ObjectProperties, scene_fire
from ...scene.burning.snapshot import SHAPING, needs_solve
from ...scene.compat import EEVEE
from ...scene.placing import select_alone
from ...settings.flame_look import KEYED
from ...settings.materials import NEVER, BurnSettings, MaterialSettings, ObjectSettings, ToolSettings
from ...settings.schema import specs
from ..own_changes import is_own_change, own_changes
from ..panels import redraw_sidebars
from ..properties import Property, Update, as_property, declare, path_property
from . import auto_solve
from .participants import refresh_looks, refresh_materials

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

# Blender calls these before it records an edit's undo step, so they may make data-blocks.
Group = bpy.types.bpy_struct
Context = bpy.types.Context


def _object_of(group: Group) -> bpy.types.Object:
    return cast(bpy.types.Object, group.id_data)


def _solve_again(group: Group, context: Context) -> None:
    if is_own_change():
        return
    holder = group.id_data
    for scene in [holder] if isinstance(holder, bpy.types.Scene) else _object_of(group).users_scene:
        if scene_fire(scene).burn_digest:
            auto_solve.changed(scene, needs_upkeep=False)


def _restyle(group: Group, context: Context) -> None:
    if not is_own_change():
        with own_changes():
            if isinstance(holder := group.id_data, bpy.types.Scene):
                refresh_looks(holder)
            else:
                refresh_looks(scene_of(context), [_object_of(group)])


def _change_keyed(group: Group, context: Context) -> None:
    """A new duplicate or override may still play another's flames."""
    if not is_own_change() and fire_modifier(obj := _object_of(group)) and is_editable(obj) and not has_own_look(obj):
        auto_solve.prepare(scene_of(context), [obj])
    _restyle(group, context)


def _change_states(group: Group, context: Context) -> None:
    if not is_own_change():
        with own_changes():
            refresh_materials()
            refresh_looks(scene_of(context), [_object_of(group)])


def _change_holes(group: Group, context: Context) -> None:
    _change_states(group, context)
    _solve_again(group, context)


def _change_template(group: Group, context: Context) -> None:
    if not is_own_change() and is_editable(obj := _object_of(group)):
        with own_changes(evaluates=False):
            if templates.provide_card(obj, templates.own_cards()):
                templates.discard_unused_cards()
    _solve_again(group, context)


def _change_falling(group: Group, context: Context) -> None:
    if is_editable(obj := _object_of(group)):
        with own_changes(evaluates=False):
            provide_fall(obj)
    _solve_again(group, context)


def _change_shape(group: Group, context: Context) -> None:
    _restyle(group, context)
    if cast(ObjectProperties, group).falling:
        _solve_again(group, context)


def _change_fuel_group(group: Group, context: Context) -> None:
    if not is_own_change():
        with own_changes(evaluates=False):
            follow_fuel_group(_object_of(group))
    _solve_again(group, context)


def _heat_update(key: str) -> Update:
    """Raytracing changes how the whole scene looks, so it is turned on only for someone who asks for the haze."""

    def update(group: Group, context: Context) -> None:
        scene, is_wanted = scene_of(context), not is_own_change() and getattr(group, key)
        if is_wanted and scene.render.engine == EEVEE and scene.eevee and not scene.eevee.use_raytracing:
            scene.eevee.use_raytracing = True
            scene_fire(scene).burn_notice = "Turned on EEVEE's Raytracing, which heat distortion needs."
        _restyle(group, context)

    return update


def _change_distance(group: Group, context: Context) -> None:
    """A search box smaller than the distance would silently cut it short."""
    fire = cast(ObjectProperties, group)
    if not is_own_change() and fire.search_margin < fire.ignitable_distance:
        fire.search_margin = fire.ignitable_distance
    _solve_again(group, context)


def _change_fit(group: Group, context: Context) -> None:
    if not is_own_change():
        held_fit.forget(cast(bpy.types.Scene, group.id_data))
    _solve_again(group, context)


def _shadings(context: Context) -> Iterator[bpy.types.View3DShading]:
    for area in context.screen.areas if context.screen else ():
        if isinstance(space := area.spaces.active, bpy.types.SpaceView3D):
            yield space.shading


def _show_ignition(group: Group, context: Context) -> None:
    _restyle(group, context)
    fire = scene_fire(cast(bpy.types.Scene, group.id_data))
    for shading in _shadings(context):
        if fire.show_ignition:
            shading.type = "SOLID"
            if shading.color_type != "VERTEX":
                fire.solid_colour_before, shading.color_type = shading.color_type, "VERTEX"
        elif shading.type == "SOLID" and shading.color_type == "VERTEX":
            shading.color_type = fire.solid_colour_before  # type: ignore[assignment]


_OWN_UPDATES: dict[str, Update] = {
    **dict.fromkeys(KEYED, _change_keyed),
    "ignitable_distance": _change_distance,
    "burn_away": _change_holes,
    "falling": _change_falling,
    **dict.fromkeys(SHAPING, _change_shape),
    "fit_to_range": _change_fit,
    "flame_template": _change_template,
    "combustible": _change_template,
    **{key: _heat_update(key) for key in ("heat_min", "heat_max")},
}


def setting_properties(declaration: "type[DataclassInstance]", updates: bool = True) -> dict[str, Property]:
    found = {}
    for key, spec in specs(declaration).items():
        update = _OWN_UPDATES.get(key, _solve_again if needs_solve(key) else _restyle)
        if spec.unit == "m":  # These are metres whatever the unit scale, which Blender's own length fields would apply.
            spec = dataclasses.replace(spec, unit="", label=f"{spec.label} (m)", soft=(0, 2))
        found[key] = as_property(spec, update if updates else None, key in KEYED)
    return found


def _state(name: str, tooltip: str) -> Property:
    return declare("Pointer", type=bpy.types.Material, name=name, description=tooltip, update=_change_states)


def _link(tooltip: str) -> Property:
    return declare("Pointer", type=bpy.types.Object, description=tooltip)


_ROLES = [
    ("NONE", "None", "Neither lights nor puts out fire"),
    ("IGNITER", "Igniter", "Lights the nearest vertex or, if it moves, all that it touches"),
    ("EXTINGUISHER", "Extinguisher", "Puts out fire inside its sphere or cube, and keeps that surface from burning"),
]
OBSTACLE_MODES = [
    ("AUTO", "Auto", "If it is rendered, and near the fire or its plume"),
    ("ALWAYS", "Always", "Even if it is hidden, as a simple stand-in may be"),
    ("NEVER", "Never", "Flames and smoke pass through it"),
]


class FireObject(bpy.types.PropertyGroup):
    __annotations__ = {
        **setting_properties(MaterialSettings),
        **setting_properties(ObjectSettings),
        **setting_properties(ToolSettings),
        "preset": declare("String", name="Preset", description="The material preset that was last applied"),
        "preset_label": declare("String", name="Material", description="The name of that preset"),
        "role": declare(
            "Enum", name="Role", description="What the object does to fire", items=_ROLES, options=set(),
            update=_solve_again,
        ),
        "obstacle": declare(
            "Enum", name="Obstacle", description="Whether it stops simulated flames, smoke and falling pieces",
            items=OBSTACLE_MODES, options=set(),
        ),
        "fuel_group": declare(
            "String", name="Fuel Group", description="A vertex group that paints fuel: 1 is full, 0 is a firebreak",
            update=_change_fuel_group,
        ),
        "invert_fuel": declare(
            "Bool", name="Invert", description="The group paints firebreaks instead, where its weight is over a third",
            options=set(), update=_solve_again,
        ),
        "known_groups": declare("String", description="The names that its vertex groups last had"),
        "burning_material": _state("Mid-Burn", "Your own material for the surface while it burns"),
        "burnt_material": _state("Burnt", "Your own material for the surface once its fuel is spent"),
        "flame_bake": path_property(
            name="Own Flame", description="The folder of a looping bake of yours, to burn with instead of the template",
            subtype="DIR_PATH", update=_change_template,
        ),
        "problem": declare("String", description="Why the last solve skipped the object"),
        "vertices": declare("Int", name="Vertices", description="The vertices of the refined surface"),
        "first_frame": declare("Float", description="When fire or heat reaches the object", default=NEVER),
        "last_frame": declare("Float", description="When its last flame dies", default=NEVER),
        "reached": declare("Float", description="The share of its area that fire or heat reaches"),
        "lit_by": declare("String", description="The igniter or object that reaches it first"),
        "burn_scene": declare("String", description="The id of the scene whose burn it shows"),
        "result": declare("String", description="Identifies what a solve last wrote to it"),
        "flames": _link("The object that carries its flames, smoke and embers"),
        **{slot: _link("A lamp that carries its fire's light") for slot in LAMP_SLOTS},
        "owner": _link("The burnable object that this is a part of"),
        "target": _link("The object that this igniter lights"),
        "target_name": declare("String", description="That object's name, for when it is gone"),
        "aimed_from": declare("FloatVector", description="Where the igniter was when it took its target"),
    }  # fmt: skip


def _active_index(group: Group) -> int:
    return cast(bpy.types.Scene, group.id_data).objects.find(getattr(bpy.context.object, "name", ""))


def _select(group: Group, index: int) -> None:
    select_alone(bpy.context, cast(bpy.types.Scene, group.id_data).objects[index])


SCENE_PROPERTIES = {
    **setting_properties(BurnSettings),
    "auto_solve": declare(
        "Bool", name="Solve Automatically", description="Solve again in the background after every change",
        default=True, options=set(), update=_solve_again,
    ),
    "show_ignition": declare(
        "Bool", name="Show Ignition Time", options=set(), update=_show_ignition,
        description="Colour surfaces in Solid view by when they catch: yellow first, blue last, grey never",
    ),
    "simplify_idle": declare(
        "Bool", name="Simplify Idle Objects", options=set(), update=_restyle,
        description="For faster playback, the viewport leaves a mesh unrefined and undeformed before it catches and "
        "once it has burnt out. Renders do not change",
    ),
    "show_spans": declare(
        "Bool", name="Spans in Timeline", description="Draw in the Timeline from when to when each object burns",
        default=True, options=set(), update=lambda group, context: redraw_sidebars(),
    ),
    "solid_colour_before": declare("String", description="Solid view's colouring before that", default="MATERIAL"),
    "burn_material": declare("String", description="The material preset that was last applied", default="wood"),
    "burn_id": declare("String", description="Tells this scene's burn from another's"),
    "fit_basis": declare("String", description="What Fit to Frame Range last fitted the time scale to"),
    "burn_digest": declare("String", description="Identifies what was last solved"),
    "parts_digest": declare("String", description="Identifies what that solve stored"),
    "is_out_of_date": declare("Bool", description="Whether the scene has changed since it was solved"),
    "is_solve_wanted": declare("Bool", description="Whether a solve that the user asked for has yet to end"),
    "has_allowed_overlap": declare("Bool", description="Whether a solve has seen to Cycles' transparent bounces"),
    "burn_problem": declare("String", description="What went wrong in the last solve"),
    "burn_notice": declare("String", description="The render settings that a solve has raised"),
    "burnable_index": bpy.props.IntProperty(
        name="Object", description="Click to select this object", options=set(), get=_active_index, set=_select
    ),
}  # fmt: skip
