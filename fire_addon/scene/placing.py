"""Where and when a new fire stands in the scene."""

import bpy
from mathutils import Vector

from ..nodes.card import card as card_group
from .access import present, scene_of, view_layer_of
from .modifiers import modifier_of


def scene_fps(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def lift_at_cursor(context: bpy.types.Context) -> float:
    """How far up a fire must stand to be seen, if the cursor is shut in a solid such as the default cube."""
    scene, depsgraph = scene_of(context), context.evaluated_depsgraph_get()
    start = scene.cursor.location
    if scene.camera is None:
        return 0.0
    is_hit, top, normal, _, solid, _ = scene.ray_cast(depsgraph, start + Vector((0, 0, 1e-3)), (0, 0, 1))
    if not is_hit or normal.z <= 0 or modifier_of(present(solid), card_group):
        return 0.0
    # A room is a solid too, but the camera is inside it with the fire.
    middle = (start + top) / 2
    sight = scene.camera.matrix_world.translation - middle
    is_hit, _, normal, _, blocker, _ = scene.ray_cast(depsgraph, middle, sight.normalized(), distance=sight.length)
    return float(top.z - start.z) if is_hit and blocker == solid and normal.dot(sight) > 0 else 0.0


def add_at_cursor(context: bpy.types.Context, obj: bpy.types.Object) -> None:
    """Put a new object in the active collection, and select it alone."""
    scene, collection = scene_of(context), context.collection
    if collection is None or collection.library or collection.override_library:
        collection = scene.collection
    collection.objects.link(obj)
    obj.location = scene.cursor.location
    select_alone(context, obj)


def select_alone(context: bpy.types.Context, obj: bpy.types.Object) -> None:
    layer = view_layer_of(context)
    if context.mode == "OBJECT" and obj.name in layer.objects:
        for other in layer.objects.selected[:]:
            other.select_set(False)
        obj.select_set(True)
        layer.objects.active = obj
