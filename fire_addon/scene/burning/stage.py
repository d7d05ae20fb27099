"""Evaluates objects at other frames and leaves the user's scene as it was."""

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy

from .. import compat
from .burnable import fire_modifier

_SIMULATED = {"CLOTH", "SOFT_BODY", "DYNAMIC_PAINT", "EXPLODE"}
_TIMED = _SIMULATED | {"WAVE", "OCEAN", "BUILD", "MESH_CACHE", "MESH_SEQUENCE_CACHE"}
_TIMED_NODES = {
    "GeometryNodeInputSceneTime",
    "GeometryNodeObjectInfo",
    "GeometryNodeCollectionInfo",
    "GeometryNodeBake",
}
_SIMULATION_NODE = "GeometryNodeSimulationOutput"
_BRUSH_MODES = {"SCULPT", "VERTEX_PAINT", "WEIGHT_PAINT", "TEXTURE_PAINT"}


def _is_animated(data: Any) -> bool:
    animation = getattr(data, "animation_data", None)
    return bool(animation and (animation.action or animation.drivers or animation.nla_tracks))


def _targets(owner: Any) -> list[Any]:
    values = (getattr(owner, item.identifier) for item in owner.bl_rna.properties if item.type == "POINTER")
    return [value for value in values if isinstance(value, bpy.types.Object)]


def _node_kinds(tree: Any) -> set[str]:
    nodes = tree.nodes if tree else ()
    kinds = {node.bl_idname for node in nodes} | ({"GeometryNodeInputSceneTime"} if _is_animated(tree) else set())
    return kinds.union(*(_node_kinds(node.node_tree) for node in nodes if node.type == "GROUP"))


def _own_modifiers(obj: Any) -> list[Any]:
    return [item for item in obj.modifiers if item != fire_modifier(obj)]


def may_move(obj: Any) -> bool:
    """By its own keys or constraints, or by a parent's."""
    if obj is None:
        return False
    is_thrown = obj.rigid_body and obj.rigid_body.type == "ACTIVE"
    is_posed = obj.pose and any(bone.constraints for bone in obj.pose.bones)
    follows_mesh = obj.parent and obj.parent_type.startswith("VERTEX") and may_deform(obj.parent)
    is_driven = _is_animated(obj) or (obj.type == "CURVE" and _is_animated(obj.data)) or obj.constraints
    return bool(is_driven or is_thrown or is_posed or follows_mesh or may_move(obj.parent))


def may_deform(obj: Any, seen: tuple[Any, ...] = ()) -> bool:
    if obj in seen:
        return False
    if _is_animated(obj.data) or _is_animated(getattr(obj.data, "shape_keys", None)):
        return True
    if obj.parent_type in ("ARMATURE", "LATTICE") and may_move(obj.parent):
        return True
    for modifier in _own_modifiers(obj):
        if modifier.type in _TIMED or _is_animated(obj):
            return True
        if modifier.type == "NODES" and _node_kinds(modifier.node_group) & {*_TIMED_NODES, _SIMULATION_NODE}:
            return True
        if any(may_move(target) or may_deform(target, (*seen, obj)) for target in _targets(modifier)):
            return True
    return False


def _is_simulated(obj: Any) -> bool:
    return obj is not None and bool(
        obj.rigid_body
        or any(item.type in _SIMULATED for item in obj.modifiers)
        or any(_SIMULATION_NODE in _node_kinds(item.node_group) for item in _own_modifiers(obj) if item.type == "NODES")
        or any(target.rigid_body for constraint in obj.constraints for target in _targets(constraint))
        or _is_simulated(obj.parent)
    )


class Stage:
    def __init__(self, scene: Any, layer: Any, stand_ins: dict[Any, Any]) -> None:
        self.scene, self._layer, self._stand_ins = scene, layer, stand_ins

    def go_to(self, frame: float) -> None:
        self.scene.frame_set(int(frame // 1), subframe=frame % 1)

    def update(self) -> None:
        self._layer.update()

    def evaluated(self, obj: Any) -> Any:
        return self._stand_ins.get(obj, obj).evaluated_get(self._layer.depsgraph)


@contextlib.contextmanager
def _scratch_scene(scene: Any, whole: list[Any], placed: list[Any]) -> Iterator[Stage]:
    scratch: Any = bpy.data.scenes.new(".Fire Sampling")
    # An empty child has its parent's matrix, and does not make Blender evaluate the parent's mesh.
    stand_ins = {obj: bpy.data.objects.new(".Fire Sampling", None) for obj in placed if obj not in whole}
    try:
        scratch.frame_start, scratch.frame_end, scratch.camera = scene.frame_start, scene.frame_end, scene.camera
        for name in "fps", "fps_base", "use_simplify", "simplify_subdivision":
            if getattr(scratch.render, name) != getattr(scene.render, name):
                setattr(scratch.render, name, getattr(scene.render, name))
        for obj, stand_in in stand_ins.items():
            stand_in.parent = obj
        for obj in (*whole, *stand_ins.values()):
            scratch.collection.objects.link(obj)
        yield Stage(scratch, scratch.view_layers[0], stand_ins)
    finally:
        bpy.data.scenes.remove(scratch)
        bpy.data.batch_remove(list(stand_ins.values()))


@contextlib.contextmanager
def _own_scene(scene: Any) -> Iterator[Stage]:
    """Changing the frame drops poses that are not yet keyed, so they are put back."""
    frame = scene.frame_current + scene.frame_subframe
    animated = [obj for obj in scene.objects if _is_animated(obj)]
    posed = [*animated, *(bone for obj in animated if obj.pose for bone in obj.pose.bones)]
    channels = "location", "rotation_euler", "rotation_quaternion", "scale"
    before = [(item, name, getattr(item, name).copy()) for item in posed for name in channels]
    layer = bpy.context.view_layer if bpy.context.scene == scene else scene.view_layers[0]
    stage = Stage(scene, layer, {})
    try:
        yield stage
    finally:
        stage.go_to(frame)
        for item, name, value in before:
            if getattr(item, name) != value:
                setattr(item, name, value)


@contextlib.contextmanager
def staged(scene: Any, whole: list[Any], placed: list[Any]) -> Iterator[Stage]:
    """`whole` objects are evaluated in full, burnable ones unburnt. Of `placed` ones only the matrix is wanted."""
    modifiers = [modifier for obj in whole if (modifier := fire_modifier(obj))]
    # A simulation belongs to its scene. Everything else is sampled apart, which is faster and disturbs nothing.
    # Blender crashes when another scene evaluates a mesh that is being painted or sculpted.
    stays = any(map(_is_simulated, (*whole, *placed))) or any(obj.mode in _BRUSH_MODES for obj in scene.objects)
    with contextlib.ExitStack() as restore:
        stage = restore.enter_context(_own_scene(scene) if stays else _scratch_scene(scene, whole, placed))
        for modifier in modifiers:
            restore.callback(compat.set_modifier_inputs, modifier, {"Solving": False})
            compat.set_modifier_inputs(modifier, {"Solving": True})
            change(restore, modifier, "show_viewport", True)
        for obj in (*whole, *placed):
            if not obj.library:
                change(restore, obj, "hide_viewport", False)
        yield stage


def change(restore: contextlib.ExitStack, owner: Any, name: str, value: Any) -> bool:
    """Set a property until the stack unwinds. Tells whether that was a change."""
    if getattr(owner, name) == value:
        return False
    restore.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)
    return True
