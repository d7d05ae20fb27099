"""The objects that carry a burn's flames and lamps. They are made anew by each solve, in one collection."""

from typing import Any

import bpy
import numpy as np

from ...nodes.burn_effects import burn_effects
from ...nodes.burn_instances import emitter
from ...worker.results import SolvedBody, SolvedLamp
from .. import compat
from ..access import present
from ..lamps import new_lamp, set_keys
from ..modifiers import add_modifier, modifier_of, update_inputs
from ..stamps import discard, is_ours, stamp
from .burnable import Burnable
from .look import linear
from .meshes import Mesh
from .store import point_mesh

_LAMP_COLOUR = (1.0, 0.35, 0.04)


def _collections(scene: Any) -> list[Any]:
    return [item for item in scene.collection.children_recursive if is_ours(item, "effects")]


def _collection(scene: Any) -> Any:
    if found := _collections(scene):
        return found[0]
    collection = stamp(bpy.data.collections.new("Fire Effects"), "effects")
    collection.hide_select = True
    scene.collection.children.link(collection)
    return collection


def surface_of(effects: Any) -> Any:
    modifier = modifier_of(effects, burn_effects)
    return compat.modifier_input(modifier, "Surface") if modifier else None


def effects_by_surface(scene: Any) -> dict[Any, Any]:
    return {surface_of(obj): obj for obj in scene.objects if is_ours(obj, "effects")}


def clear_effects(scene: Any, surfaces: list[Any] | None = None) -> None:
    """Those of some objects, or all. The lamps go with the last."""
    ours = [obj for obj in scene.objects if is_ours(obj, "effects")]
    gone = [obj for obj in ours if surfaces is None or surface_of(obj) in surfaces]
    burnt = {surface_of(obj) for obj in gone} - {None}
    discard(gone + [obj for obj in scene.objects if len(gone) == len(ours) and is_ours(obj, "lamp")])
    # Blender kept an object that the user deleted only because its flames referred to it.
    for surface in [surface for surface in burnt if not surface.users]:
        bpy.data.objects.remove(surface)


def discard_empty_collection(scene: Any) -> None:
    for collection in _collections(scene):
        if not (collection.objects or collection.children):
            bpy.data.collections.remove(collection)


def discard_orphans() -> None:
    """An undo can bring back flames that no scene holds any more."""
    for collection in [item for item in bpy.data.collections if is_ours(item, "effects") and not item.users]:
        bpy.data.collections.remove(collection)
    ours = (obj for obj in bpy.data.objects if is_ours(obj, "effects") or is_ours(obj, "lamp"))
    discard([obj for obj in ours if not obj.users])


def add_effects(
    scene: Any, item: Burnable, mesh: Mesh, result: SolvedBody, metres: float, shared: dict[str, Any]
) -> Any:
    """`shared` holds further inputs of the modifier: the flame's card and the materials."""
    columns = result["emitters"]
    if not len(columns["vertex"]):
        return None
    columns = columns | {"height": columns["height"] / metres}
    columns["normal"] = columns["normal"] @ np.linalg.pinv(mesh.matrix[:3, :3]).T
    name = f"{item.obj.name[:50]} Flames"
    points = point_mesh(name, mesh.positions[columns["vertex"]], {emitter(key): data for key, data in columns.items()})
    effects = stamp(bpy.data.objects.new(name, points), "effects")
    effects.visible_shadow = effects.visible_diffuse = effects.visible_volume_scatter = False
    effects.display.show_shadows = False
    compat.hide_from_shader_raycasts(effects)
    inputs = {
        "Surface": item.obj,
        "Vertices": len(mesh.positions),
        "Render Vertices": len((mesh.for_render or mesh).positions),
        "Solid": result["is_solid"],
        "Most Alight": result["crowd"],
        "Lean": result["lean"].tolist(),
        "Height": result["height"] / metres,
        "Cooling Frames": result["cooling"],
    }
    update_inputs(add_modifier(effects, burn_effects), inputs | shared)
    _collection(scene).objects.link(effects)
    return effects


def set_effects_look(effects: Any, item: Burnable, viewport_share: float) -> None:
    material = item.material
    inputs = {
        "Viewport Level": viewport_share,
        "Smoke": material.smoke * material.combustible,
        "Smoke Color": [*linear(material.smoke_colour), 1.0],
        "Embers": material.embers * material.combustible,
        "Heat Min": material.heat_min,
        "Heat Max": material.heat_max,
    }
    update_inputs(present(modifier_of(effects, burn_effects)), inputs)
    if effects.hide_render != item.obj.hide_render:
        effects.hide_render = item.obj.hide_render


def add_lamp(scene: Any, lamp: SolvedLamp, metres: float) -> None:
    obj = stamp(new_lamp("Fire Light", _LAMP_COLOUR, lamp["radius"] / metres), "lamp")
    set_keys(obj.data, "energy", lamp["frames"], lamp["watts"][:, None] / metres**2)
    set_keys(obj, "location", lamp["frames"], lamp["places"] / metres)
    _collection(scene).objects.link(obj)
