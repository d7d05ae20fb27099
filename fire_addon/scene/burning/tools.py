"""Placing igniters and extinguishers: empties that the user moves, times, parents and deletes."""

from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Vector

from ...errors import InputError
from ..access import evaluated, mesh_of, scene_of
from ..arrays import read_positions
from .burnable import Burnable
from .homes import home_collections
from .meshes import Mesh, MeshReader
from .motion import matrices_at
from .motion_sources import is_simulated, world_matrix
from .pacing import Slice, finish
from .readings import Readings


def meshes_at(scene: bpy.types.Scene, items: Sequence[Burnable], share: int, frame: float) -> list[Mesh | str]:
    """Each object's unburnt mesh, or the reason that it cannot burn."""
    matrices = matrices_at(scene, [item.obj for item in items], frame)
    return finish(MeshReader(scene, frame, Readings(), Slice()).read(items, matrices, share))


def nearest_vertex(
    context: bpy.types.Context, items: Sequence[Burnable], share: int, location: Sequence[float]
) -> tuple[bpy.types.Object, Vector, float]:
    """The object and world position of the burnable vertex that is now nearest to `location`, and its size."""
    scene, found = scene_of(context), []
    for item, mesh in zip(items, meshes_at(scene, items, share, scene.frame_current_final), strict=True):
        if isinstance(mesh, Mesh):
            # A copy of a cloth has no cache, so only the object itself has its present shape.
            shown = evaluated(item.obj, context.evaluated_depsgraph_get()) if is_simulated(item.obj) else None
            world = mesh.in_world(read_positions(mesh_of(shown)) if shown and mesh_of(shown).vertices else None)
            distances = np.linalg.norm(world - np.array(location, np.float32), axis=1)
            found.append((distances.min(), item.obj, Vector(world[distances.argmin()].tolist()), mesh.size()))
    if not found:
        raise InputError("Nothing in the scene can burn. Select a mesh and give it a material first.")
    return min(found, key=lambda nearest: nearest[0])[1:]


def gap_to_box(obj: bpy.types.Object, location: Sequence[float]) -> tuple[float, float]:
    """The least and the greatest distance that the object's nearest vertex can have."""
    matrix = world_matrix(obj)
    corners = np.array([matrix @ Vector(corner) for corner in obj.bound_box]) - np.array(location)
    outside = np.maximum(np.maximum(corners.min(axis=0), -corners.max(axis=0)), 0)
    return float(np.linalg.norm(outside)), float(np.linalg.norm(corners, axis=1).max())


def surface_under_ray(
    depsgraph: bpy.types.Depsgraph, objects: Sequence[bpy.types.Object], origin: Vector, direction: Vector
) -> tuple[bpy.types.Object, Vector] | None:
    """The nearest hit on these objects. The scene's own ray cast would stop at flames and smoke."""
    hits = []
    for obj in objects:
        shown = evaluated(obj, depsgraph)
        if obj.visible_get() and mesh_of(shown).polygons:
            inverse = shown.matrix_world.inverted_safe()
            is_hit, place, *_ = shown.ray_cast(inverse @ origin, inverse.to_3x3() @ direction)
            if is_hit:
                hits.append((obj, shown.matrix_world @ place))
    return min(hits, key=lambda hit: (hit[1] - origin).length, default=None)


def add_empty(
    context: bpy.types.Context, name: str, location: Vector, size: float, parent: bpy.types.Object | None = None
) -> bpy.types.Object:
    """One with a parent joins that object's collection, so that it goes along with the asset."""
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type, empty.empty_display_size, empty.location = "SPHERE", size, location
    if parent:
        empty.parent, empty.matrix_parent_inverse = parent, parent.matrix_world.inverted_safe()
    scene = scene_of(context)
    shown = {scene.collection, *scene.collection.children_recursive} & home_collections()
    choices = *(item for item in (parent.users_collection if parent else ()) if item in shown), context.collection
    editable = (item for item in choices if item and not (item.library or item.override_library))
    next(editable, scene.collection).objects.link(empty)
    return empty
