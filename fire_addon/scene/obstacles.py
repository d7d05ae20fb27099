"""The meshes that a baked fire flows round."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

import bpy
import numpy as np
from mathutils import Matrix

from ..errors import InputError
from .cards import is_card
from .flame_sources import SOLID_TYPES, mesh_triangles
from .stamps import is_stamped

MOST_TRIANGLES = 5_000_000


class Obstacles(NamedTuple):
    triangles: list[np.ndarray]  # for each solid, float32 (count, 3, 3) in metres from where the fire stands
    left_out: list[str]  # the names of the objects that gave none


def can_block(obj: bpy.types.Object) -> bool:
    return (obj.type in SOLID_TYPES or obj.instance_type != "NONE") and not (is_card(obj) or is_stamped(obj))


def members(collection: bpy.types.Collection | None) -> list[bpy.types.Object]:
    """An object that the user has deleted lives on in a collection that is in no scene, so it is passed over."""
    return [obj for obj in collection.all_objects if can_block(obj) and obj.users_scene] if collection else []


def new_collection(name: str, objects: Iterable[bpy.types.Object]) -> bpy.types.Collection:
    """It is in no scene, so the objects still show and hide with the collections that they had."""
    collection = bpy.data.collections.new(name)
    for obj in objects:
        collection.objects.link(obj)
    return collection


def _meshes(
    chosen: set[bpy.types.Object], depsgraph: bpy.types.Depsgraph
) -> Iterator[tuple[bpy.types.Object, bpy.types.Mesh, Matrix]]:
    """Each mesh with the chosen object that gives it, and its place. A mesh is valid only until the next."""
    unseen = set(chosen)
    for instance in depsgraph.object_instances:
        obj = cast(bpy.types.Object, instance.object)
        owner = cast(bpy.types.Object, (instance.parent or obj).original)
        unseen.discard(owner)
        # Curves, text and metaballs come as instances of a mesh.
        is_solid = owner in chosen and obj.type == "MESH" and (instance.is_instance or instance.show_self)
        if is_solid and (obj.original == owner or can_block(cast(bpy.types.Object, obj.original))):
            yield owner, cast(bpy.types.Mesh, obj.data), instance.matrix_world
    # A stand-in is often hidden. Blender then does not list it, but evaluates it unless it is disabled.
    for owner in sorted(unseen, key=lambda obj: obj.name):
        obj = cast(bpy.types.Object, owner.evaluated_get(depsgraph))
        if obj.is_evaluated and obj.type in SOLID_TYPES and not owner.hide_viewport and (mesh := obj.to_mesh()):
            yield owner, mesh, obj.matrix_world
            obj.to_mesh_clear()


def read_obstacles(collection: bpy.types.Collection | None, depsgraph: bpy.types.Depsgraph, fire: Matrix) -> Obstacles:
    """`fire` takes the bake's metres to the world. Each instance is a solid of its own, since solids may overlap."""
    chosen = set(members(collection))
    if not chosen:
        return Obstacles([], [])
    if not fire.determinant():
        raise InputError("The fire's object is scaled to nothing, so obstacles have no place in it.")
    to_fire, solids, found, count = np.linalg.inv(np.array(fire)), [], set(), 0
    for owner, mesh, place in _meshes(chosen, depsgraph):
        count += len(mesh.loop_triangles)
        if count > MOST_TRIANGLES:
            raise InputError(
                f"With '{owner.name}', the obstacles have over {MOST_TRIANGLES:,} triangles. Use simpler stand-ins."
            )
        matrix = to_fire @ np.array(place)
        triangles = mesh_triangles(mesh, matrix)
        if not np.isfinite(triangles).all():
            raise InputError(f"The obstacle '{owner.name}' has a vertex whose position is not a number.")
        if len(triangles):
            solids.append(np.ascontiguousarray(triangles[:, ::-1] if np.linalg.det(matrix) < 0 else triangles))
            found.add(owner)
    return Obstacles(solids, sorted(obj.name for obj in chosen - found))
