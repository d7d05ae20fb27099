"""Gives each of a few instances a mesh of its own, which a front can cross, and then makes it an instance again."""

from .builder import Group, geometry_group
from .fields import VECTOR, named, sample, store, switch
from .instance_survey import instance_count
from .refining import SETS_NORMALS, refined, shaded_as_before
from .sockets import Socket

NUMBER = "fire_instance_number"  # on each vertex: its instance, from 1. The object's own surface has 0
_MATRIX, _MATRIX_TYPE, _OWN_SPACE = "fire_instance_matrix", "FLOAT4X4", "_instanced"
_HAS_FRONT = "fire_has_front"
_DEPTHS = 4  # What is nested deeper becomes part of the instance that holds it.


def _without(g: Group, geometry: Socket, *names: str) -> Socket:
    for name in names:
        geometry = g.node("GeometryNodeRemoveAttribute", geometry, Name=name)
    return geometry


@geometry_group("Fire Instances to Mesh", revision=2, variant="normals" * SETS_NORMALS)
def instances_to_mesh(g: Group) -> None:
    """One refined mesh of all instances, and a point for each that remembers its place."""
    instances = g.input("Geometry", "Instances", "What the object's own modifiers have made")
    level = g.input("Int", "Level", "How often their meshes are subdivided", 0)
    instances = refined(g, instances, level.at_least(0), _OWN_SPACE)
    meshes, places, others = [], [], []
    first: Socket | float = 1.0
    for depth in range(1, _DEPTHS + 1):
        placed = store(g, instances, _MATRIX, g.node("GeometryNodeInstanceTransform"), _MATRIX_TYPE, "INSTANCE")
        places.append(g.node("GeometryNodeInstancesToPoints", placed))
        numbered = store(g, instances, NUMBER, g.node("GeometryNodeInputIndex") + first, "INT", "INSTANCE")
        realised = g.node("GeometryNodeRealizeInstances", numbered, Realize_All=depth == _DEPTHS, Depth=1)
        parts = g.node("GeometryNodeSeparateComponents", realised)
        meshes.append(parts["Mesh"])
        others += [Socket(socket) for socket in parts.node.outputs if socket.name not in ("Mesh", "Instances")]
        first, instances = instance_count(g, instances) + first, parts["Instances"]
    g.output("Mesh", "In the object's space", g.node("GeometryNodeJoinGeometry", meshes))
    g.output("Places", "A point for each instance", g.node("GeometryNodeJoinGeometry", places))
    g.output("Others", "What the instances hold besides meshes", g.node("GeometryNodeJoinGeometry", others))


@geometry_group("Fire Mesh to Instances", revision=2, variant="normals" * SETS_NORMALS)
def mesh_to_instances(g: Group) -> None:
    """Parts the burning mesh again, so that each instance keeps its texture space and its attributes."""
    mesh = g.input("Geometry", "Mesh", "The object's own surface, with its instances'")
    places = g.input("Geometry", "Places", "A point for each instance")
    number, matrix = named(g, NUMBER, "INT"), named(g, _MATRIX, _MATRIX_TYPE)
    index, position = g.node("GeometryNodeInputIndex"), g.node("GeometryNodeInputPosition")
    parted = g.node("GeometryNodeSeparateGeometry", mesh, number > 0.5)
    inverse = sample(g, places, g.node("FunctionNodeInvertMatrix", matrix), number - 1, _MATRIX_TYPE)
    local = g.node("GeometryNodeSetPosition", parted, Position=g.node("FunctionNodeTransformPoint", position, inverse))
    if SETS_NORMALS:
        local = shaded_as_before(g, _without(g, local, "custom_normal"), _OWN_SPACE)
    split = g.node("GeometryNodeSplitToInstances", local, Group_ID=number, domain="POINT")
    # An instance that only holds others has no mesh. Each place looks for its own along a line of their numbers.
    line = g.node("GeometryNodeInstancesToPoints", split, Position=g.combine(split["Group ID"]))
    own = g.combine(index + 1)
    found = g.node("GeometryNodeSampleNearest", line, own)
    has_mesh = (sample(g, line, position, found, VECTOR) - own).math("LENGTH") < 0.5
    instances = g.node("GeometryNodeInstanceOnPoints", places, has_mesh, split, True, found)
    instances = g.node("GeometryNodeSetInstanceTransform", instances, Transform=matrix)
    instances = store(g, instances, _HAS_FRONT, True, "BOOLEAN", "INSTANCE")
    joined = g.node("GeometryNodeJoinGeometry", [parted["Inverted"], _without(g, instances, _MATRIX)])
    is_split = instance_count(g, split) > 0
    g.output("Geometry", "The object's own surface, and its instances", switch(g, "GEOMETRY", is_split, mesh, joined))


@geometry_group("Fire Solved Surface", revision=1)
def solved_surface(g: Group) -> None:
    """A burning object's vertices in the order of its solve, with those of the instances that have a front."""
    geometry = g.input("Geometry", "Geometry", "What the Fire modifier gives")
    has_fronts = g.node("GeometryNodeSampleIndex", geometry, named(g, _HAS_FRONT), 0, domain="INSTANCE")
    realised = g.node("GeometryNodeRealizeInstances", geometry)
    g.output("Geometry", "With those instances realised", switch(g, "GEOMETRY", has_fronts, geometry, realised))
