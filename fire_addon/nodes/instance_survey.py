"""Measures instances without realising them: each mesh is first cut down to a point or two."""

from .builder import Group, geometry_group
from .fields import named, store
from .sockets import Socket

ROLE, OWNER, AMOUNT, WEIGHT = (f"fire_survey_{name}" for name in ("role", "owner", "amount", "weight"))
# What a vertex of the survey stands for, and what its amount is.
ORIGIN = 0  # an instance, and its scale
BOX_END = 1  # one of two opposite corners of a mesh's box
MESH = 2  # a mesh, and its face corners
_PROBES, _MOST_MESHES = 16, 400_000


def instance_count(g: Group, geometry: Socket) -> Socket:
    return g.node("GeometryNodeAttributeDomainSize", geometry, component="INSTANCES")["Instance Count"]


def _realised_vertices(g: Group, instances: Socket, chosen: Socket) -> Socket:
    """Of the instances' meshes alone."""
    kept = g.node("GeometryNodeSeparateGeometry", instances, chosen)
    return g.node("GeometryNodeSeparateComponents", g.node("GeometryNodeRealizeInstances", kept))["Mesh"]


def _meshes(g: Group, instances: Socket) -> Socket:
    """A vertex for each mesh, at any depth."""
    corners = g.node("GeometryNodeAccumulateField", 1.0, domain="CORNER")["Total"]
    corners = g.node("GeometryNodeFieldAtIndex", Index=0, Value=corners, domain="CORNER")
    return _realised_vertices(g, store(g, instances, AMOUNT, corners), g.node("GeometryNodeInputIndex") < 0.5)


def corner_count(g: Group, instances: Socket) -> Socket:
    """The face corners that realising them would give."""
    return g.node("GeometryNodeAttributeStatistic", _meshes(g, instances), Attribute=named(g, AMOUNT))["Sum"]


def _every(g: Group, instances: Socket, stride: Socket) -> Socket:
    is_skipped = g.node("GeometryNodeInputIndex") % (stride.floor() + 1) > 0.5
    return g.node("GeometryNodeDeleteGeometry", instances, is_skipped, domain="INSTANCE")


@geometry_group("Fire Instance Survey", revision=2)
def instance_survey(g: Group) -> None:
    """Vertices that tell where instances are, and how large."""
    instances = g.input("Geometry", "Instances", "What the object's own modifiers have made")
    weight = g.number("Weight", "Each instance's painted fuel", 0, 0, 1)
    index, count = g.node("GeometryNodeInputIndex"), instance_count(g, instances)
    instances = store(g, instances, OWNER, index, "INT", "INSTANCE")
    scale = g.node("GeometryNodeInputInstanceScale").math("LENGTH")
    origins = store(g, store(g, instances, AMOUNT, scale, domain="INSTANCE"), WEIGHT, weight, domain="INSTANCE")
    origins = g.node("GeometryNodePointsToVertices", g.node("GeometryNodeInstancesToPoints", origins))
    # Each tree of a forest may hold thousands of leaves. Then only some trees are measured.
    probes = _every(g, instances, count / _PROBES)
    each = g.node("GeometryNodeAttributeDomainSize", _meshes(g, probes))["Point Count"] / instance_count(g, probes)
    measured = _every(g, instances, count * each / _MOST_MESHES)
    ends = _realised_vertices(g, g.node("GeometryNodeBoundBox", measured), index % 7 < 0.5)
    parts = {ORIGIN: origins, BOX_END: ends, MESH: _meshes(g, measured)}
    joined = g.node("GeometryNodeJoinGeometry", [store(g, part, ROLE, role, "INT") for role, part in parts.items()])
    g.output("Geometry", "Loose vertices", joined)
