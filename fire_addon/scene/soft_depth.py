"""Gives Fire Soft Particle its depth.

From Blender 5.1 the shader casts its own ray, and soft objects only have to hide from such rays. Before that, each
soft object gets a modifier that casts rays at one hidden object, which joins a collection of the scene's surfaces.
"""

from typing import Any

import bpy

from ..nodes.burn_effects import burn_effects
from ..nodes.depth_gap import depth_gap, soft_surfaces
from ..nodes.soft_particle import CAN_RAYCAST, soft_particle
from . import compat
from .modifiers import add_modifier, modifier_of

MOST_SURFACE_FACES = 500_000
_JOINED = "fire_soft_surfaces"  # the scene's property that holds the hidden object
_SURFACE_TYPES = {"MESH", "CURVE", "SURFACE", "FONT"}


def _holds_fade(tree: Any, known: dict[Any, bool]) -> bool:
    if tree is None:
        return False
    if tree not in known:
        inner = (node.node_tree for node in tree.nodes if node.type == "GROUP")
        known[tree] = soft_particle.matches(tree) or any(_holds_fade(group, known) for group in inner)
    return known[tree]


def _soft_objects(scene: Any) -> list[Any]:
    known: dict[Any, bool] = {}
    return [
        obj
        for obj in scene.objects
        if obj.type == "MESH"
        and any(slot.material and _holds_fade(slot.material.node_tree, known) for slot in obj.material_slots)
    ]


def _reads_any(obj: Any, others: set[Any]) -> bool:
    """Whether a modifier of the object takes geometry from one of `others`, which would close a dependency cycle."""
    for modifier in obj.modifiers:
        if modifier.type == "NODES" and modifier.node_group:
            sockets = (socket for node in modifier.node_group.nodes for socket in node.inputs)
            read = [socket.default_value for socket in sockets if socket.type in ("OBJECT", "COLLECTION")]
            read += modifier.values()
        else:
            read = [getattr(modifier, key, None) for key in ("object", "target", "collection")]
        for item in read:
            if isinstance(item, bpy.types.Object) and item in others:
                return True
            if isinstance(item, bpy.types.Collection) and others.intersection(item.all_objects):
                return True
    return False


def _surfaces(scene: Any, soft: list[Any]) -> set[Any]:
    """What renders and is not itself soft: the lightest first, up to a budget."""
    rendered: set[Any] = set()
    layers = [scene.view_layers[0].layer_collection]
    while layers:
        layer = layers.pop()
        if not (layer.exclude or layer.collection.hide_render):
            rendered.update(layer.collection.objects)
            layers.extend(layer.children)
    others = set(soft)
    faces = {
        obj: len(obj.data.polygons) if obj.type == "MESH" else 0
        for obj in rendered - others
        if obj.type in _SURFACE_TYPES and obj.visible_camera and not obj.hide_render
        if not _reads_any(obj, others)
    }
    chosen, total = set(), 0
    for obj in sorted(faces, key=lambda obj: (faces[obj], obj.name)):
        total += faces[obj]
        if total <= MOST_SURFACE_FACES:
            chosen.add(obj)
    return chosen


def _joined_surfaces(scene: Any) -> Any:
    if scene.get(_JOINED) is None:
        joined = bpy.data.objects.new(soft_surfaces.name, bpy.data.meshes.new(soft_surfaces.name))
        members = bpy.data.collections.new(soft_surfaces.name)
        compat.set_modifier_inputs(add_modifier(joined, soft_surfaces), {"Collection": members})
        scene[_JOINED] = joined
    return scene[_JOINED]


def _members(joined: Any) -> Any:
    return compat.modifier_input(modifier_of(joined, soft_surfaces), "Collection")


def _forget_surfaces(scene: Any) -> None:
    if _JOINED not in scene:
        return
    joined = scene[_JOINED]
    del scene[_JOINED]
    if joined and all(other.get(_JOINED) != joined for other in bpy.data.scenes):
        bpy.data.batch_remove([joined, joined.data, _members(joined)])


def release_surfaces(scene: Any) -> None:
    """Before an undo. Surfaces join outside any undo step, so the collection could be left pointing at freed ones."""
    if joined := scene.get(_JOINED):
        members = _members(joined).objects
        for obj in list(members):
            members.unlink(obj)


def refresh(scene: Any) -> None:
    """Bring the scene's soft objects and surfaces up to date. Writes nothing where nothing has changed."""
    if scene.library or not (_JOINED in scene or any(map(soft_particle.matches, bpy.data.node_groups))):
        return
    soft = _soft_objects(scene)
    measured = set() if CAN_RAYCAST else {obj for obj in soft if not obj.library}
    for obj in scene.objects:
        if not (obj.library or obj in measured) and (modifier := modifier_of(obj, depth_gap)):
            obj.modifiers.remove(modifier)
    for obj in (*soft, *(item for item in scene.objects if modifier_of(item, burn_effects))):
        if not obj.library and getattr(obj, "visible_raycast", False):
            compat.hide_from_shader_raycasts(obj)
    if not measured:
        _forget_surfaces(scene)
        return
    if any(other != scene and other.get(_JOINED) == scene.get(_JOINED) for other in bpy.data.scenes):
        _forget_surfaces(scene)  # A copied scene gets its own.
    joined = _joined_surfaces(scene)
    members, wanted = _members(joined).objects, _surfaces(scene, soft)
    present = set(members)
    for obj in present - wanted:
        members.unlink(obj)
    for obj in wanted - present:
        members.link(obj)
    for obj in measured:
        modifier = modifier_of(obj, depth_gap) or add_modifier(obj, depth_gap)
        current = compat.modifier_input(modifier, "Surfaces")
        if current != joined and not any(current and other.get(_JOINED) == current for other in obj.users_scene):
            compat.set_modifier_inputs(modifier, {"Surfaces": joined})
