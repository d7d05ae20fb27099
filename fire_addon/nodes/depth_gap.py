"""The depth gap from Geometry Nodes ray casts, for a Blender whose shaders cannot cast rays."""

from .builder import Group, geometry_group
from .card import card_attribute
from .card_spares import PLANE, is_spare
from .fields import VECTOR, named
from .soft_particle import GAP_ATTRIBUTE
from .view_ray import view_ray

_FAR = 1e4


@geometry_group("Fire Soft Surfaces", revision=1)
def soft_surfaces(g: Group) -> None:
    """Joins the surfaces that cards fade into, once for all cards."""
    members = g.input("Collection", "Collection", "The objects that cards fade into")
    objects = g.node("GeometryNodeCollectionInfo", members, Separate_Children=True)
    # Only the objects themselves: what they scatter may be a forest, or other cards.
    joined = g.node("GeometryNodeRealizeInstances", objects, Realize_All=False, Depth=1)
    g.output("Geometry", "One mesh in world space", g.node("GeometryNodeSeparateComponents", joined)["Mesh"])


@geometry_group("Fire Depth Gap", revision=2)
def depth_gap(g: Group) -> None:
    """Measures how far behind a card the next surface lies, for Fire Soft Particle before Blender 5.1."""
    mesh = g.input("Geometry", "Geometry", "A card")
    joined = g.input("Object", "Surfaces", "The object that joins all surfaces that cards fade into")
    budget = g.input("Int", "Samples", "At most this many rays for the card", 5000, min_value=16, max_value=1_000_000)
    # Spare planes show only in instances, whose surroundings are unknown.
    spares = g.node("GeometryNodeSeparateGeometry", mesh, is_spare(named(g, PLANE, VECTOR)))
    mesh = spares["Inverted"]
    corners = g.node("GeometryNodeAttributeDomainSize", mesh)["Face Corner Count"]
    level = (4 * budget / corners).math("LOGARITHM", 4).floor().clamp(0, 8)
    mesh = g.node("GeometryNodeSubdivideMesh", mesh, level)

    placed = g.node("GeometryNodeObjectInfo", g.node("GeometryNodeSelfObject"))
    world = g.node("FunctionNodeTransformPoint", g.node("GeometryNodeInputPosition"), placed["Transform"])
    sight, surfaces = g.use(view_ray, world), g.node("GeometryNodeObjectInfo", joined)["Geometry"]
    # A card says how far it looks. Holding the gap near that keeps silhouettes smooth between samples.
    soft = g.node("GeometryNodeInputNamedAttribute", card_attribute("Soft Distance"))
    reach = g.mix(soft["Exists"], _FAR, soft * 1.5)
    behind = g.node("GeometryNodeRaycast", surfaces, Source_Position=world, Ray_Direction=sight, Ray_Length=reach)
    before = g.node(
        "GeometryNodeRaycast", surfaces, Source_Position=world, Ray_Direction=-sight, Ray_Length=sight["Distance"]
    )
    # A buried sample gets a negative gap, so that the ramp reaches 0 exactly on the cut. One that is merely
    # hidden by something in front must not, or the fade would draw a halo around that thing.
    leaves_a_solid = before["Hit Normal"].math("DOT_PRODUCT", sight) < 0
    is_buried = before["Is Hit"] * leaves_a_solid.at_least((1 - behind["Is Hit"]) * (before["Hit Distance"] < reach))
    # Only next to samples in plain view: what covers a whole card may be glass, or a fence.
    is_buried *= g.node("GeometryNodeBlurAttribute", 1 - before["Is Hit"], Iterations=4) > 1e-6
    gap = g.mix(behind["Is Hit"], reach, behind["Hit Distance"])
    gap = g.mix(is_buried, gap, -before["Hit Distance"].at_most(reach))
    gap = g.node("GeometryNodeBlurAttribute", gap, Iterations=2)  # Keeps a ramp, and rounds off a silhouette's steps.
    measure = g.combine(gap, sight["Has Camera"])
    mesh = g.node("GeometryNodeStoreNamedAttribute", mesh, Name=GAP_ATTRIBUTE, Value=measure, data_type="FLOAT_VECTOR")
    mesh = g.node("GeometryNodeJoinGeometry", [mesh, spares])
    g.output("Geometry", "The card, subdivided, with the gap at each vertex", mesh)
