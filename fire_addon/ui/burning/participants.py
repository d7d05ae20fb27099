"""From the properties of a scene and its objects to what takes part in its burn."""

from collections.abc import Iterable

import bpy

from ...scene.burning.burnable import Burnable, burnable_objects, fire_modifier, is_editable
from ...scene.burning.effects import refresh_look
from ...scene.burning.pacing import Steps
from ...scene.burning.properties import object_fire, scene_fire, tool_objects
from ...scene.burning.snapshot import Participants, Tool
from ...scene.burning.wrapping import sync_materials
from ...settings.materials import BurnSettings, MaterialSettings, ObjectSettings, ToolSettings
from ..properties import read_settings

_MATERIAL, _OBJECT = MaterialSettings(), ObjectSettings()


def burnable(obj: bpy.types.Object) -> Burnable:
    fire = object_fire(obj)
    return Burnable(
        obj, read_settings(fire, _MATERIAL), read_settings(fire, _OBJECT), fire.fuel_group, fire.invert_fuel,
        fire.burning_material, fire.burnt_material,
    )  # fmt: skip


def participants_of(scene: bpy.types.Scene) -> Steps[Participants]:
    tools, burnables = [], []
    for role in "IGNITER", "EXTINGUISHER":
        tools.append([Tool(obj, read_settings(object_fire(obj), ToolSettings())) for obj in tool_objects(scene, role)])
        yield "Reading the scene", 0.0
    for obj in burnable_objects(scene):
        burnables.append(burnable(obj))
        yield "Reading the scene", 0.0
    return Participants(scene, read_settings(scene_fire(scene), BurnSettings()), burnables, *tools)


def refresh_looks(scene: bpy.types.Scene, objects: Iterable[bpy.types.Object] | None = None) -> None:
    for obj in scene.objects if objects is None else objects:
        if fire_modifier(obj) and is_editable(obj):
            refresh_look(scene, burnable(obj))


def refresh_materials() -> bool:
    """Materials are shared between scenes, so this covers the file. Tells whether anything changed."""
    return sync_materials([burnable(obj) for obj in bpy.data.objects if fire_modifier(obj) and not obj.library])
