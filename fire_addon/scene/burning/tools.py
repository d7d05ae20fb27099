"""Igniters and extinguishers: empties that the user moves, times, parents and deletes."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...errors import InputError
from .burnable import Burnable
from .meshes import Mesh
from .snapshot import rest_meshes


def nearest_vertex(
    scene: Any, items: list[Burnable], share: int, location: Any, frame: float
) -> tuple[Any, Vector, float]:
    """The object and world position of the burnable vertex nearest to `location`, and that object's size."""
    best: tuple[float, Any, Vector, float] | None = None
    for item, mesh in zip(items, rest_meshes(scene, items, share, frame), strict=True):
        if isinstance(mesh, Mesh):
            world = mesh.in_world()
            distances = np.linalg.norm(world - np.array(location, np.float32), axis=1)
            if best is None or distances.min() < best[0]:
                best = distances.min(), item.obj, Vector(world[distances.argmin()]), mesh.size()
    if best is None:
        raise InputError("Nothing in the scene can burn. Select a mesh and give it a material first.")
    return best[1:]


def gap_to_box(obj: Any, location: Any) -> tuple[float, float]:
    """The least and the greatest distance that the object's nearest vertex can have."""
    corners = np.array([obj.matrix_world @ Vector(corner) for corner in obj.bound_box]) - np.array(location)
    outside = np.maximum(np.maximum(corners.min(axis=0), -corners.max(axis=0)), 0)
    return float(np.linalg.norm(outside)), float(np.linalg.norm(corners, axis=1).max())


def surface_under_ray(
    depsgraph: Any, objects: list[Any], origin: Vector, direction: Vector
) -> tuple[Any, Vector] | None:
    """The nearest hit on these objects. The scene's own ray cast would stop at flames and smoke."""
    hits = []
    for obj in objects:
        evaluated = obj.evaluated_get(depsgraph)
        if obj.visible_get() and evaluated.data.polygons:
            inverse = evaluated.matrix_world.inverted_safe()
            is_hit, place, *_ = evaluated.ray_cast(inverse @ origin, inverse.to_3x3() @ direction)
            if is_hit:
                hits.append((obj, evaluated.matrix_world @ place))
    return min(hits, key=lambda hit: (hit[1] - origin).length, default=None)


def add_empty(context: Any, name: str, location: Any, size: float, parent: Any = None) -> Any:
    empty: Any = bpy.data.objects.new(name, None)
    empty.empty_display_type, empty.empty_display_size, empty.location = "SPHERE", size, location
    if parent:
        empty.parent, empty.matrix_parent_inverse = parent, Matrix(parent.matrix_world).inverted_safe()
    collection = context.collection
    is_editable = collection and not (collection.library or collection.override_library)
    (collection if is_editable else context.scene.collection).objects.link(empty)
    return empty
