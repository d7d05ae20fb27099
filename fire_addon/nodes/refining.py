"""Subdivides a mesh for the burn, and keeps it shaded as it was."""

import bpy

from .builder import Group
from .fields import VECTOR, named, store
from .sockets import Socket

SETS_NORMALS = hasattr(bpy.types, "GeometryNodeSetMeshNormal")


def _kept_normals(suffix: str) -> tuple[str, str]:
    return f"fire_normal_corner{suffix}", f"fire_normal_refined{suffix}"


def affordable(level: Socket, most_faces: Socket, corners: Socket) -> Socket:
    """The level suits the mesh as it was solved. On one that has since been subdivided, it would exhaust the memory."""
    return level.at_most((most_faces * 4.04 / corners).math("LOGARITHM", 4).floor())


def subdivided(g: Group, mesh: Socket, level: Socket) -> Socket:
    # Subdividing a concave n-gon would spill outside it.
    mesh = g.node("GeometryNodeTriangulate", mesh, g.node("GeometryNodeInputMeshFaceNeighbors")["Vertex Count"] > 4)
    return g.node("GeometryNodeSubdivideMesh", mesh, level)


def is_flat_shaded(g: Group, mesh: Socket) -> Socket:
    normal = g.node("GeometryNodeInputNormal")
    apart = normal.math("DISTANCE", g.node("GeometryNodeFieldOnDomain", normal, data_type=VECTOR, domain="FACE"))
    return g.node("GeometryNodeAttributeStatistic", mesh, Attribute=apart, domain="CORNER")["Max"] < 1e-3


def refined(g: Group, mesh: Socket, level: Socket, suffix: str = "") -> Socket:
    """`suffix` keeps apart the normals of meshes that are joined later."""
    of_corner, of_refined = _kept_normals(suffix)
    if SETS_NORMALS:
        mesh = store(g, mesh, of_corner, g.node("GeometryNodeInputNormal"), VECTOR, "CORNER")
    mesh = subdivided(g, mesh, level)
    return store(g, mesh, of_refined, g.node("GeometryNodeInputNormal"), VECTOR) if SETS_NORMALS else mesh


def shaded_as_before(g: Group, mesh: Socket, suffix: str = "") -> Socket:
    """Refining would show a smooth mesh's facets. Keep its normals, turned as far as the burn has bent it."""
    of_corner, of_refined = _kept_normals(suffix)
    bend = g.node("GeometryNodeInputNormal") - named(g, of_refined, VECTOR)
    bend = g.node("GeometryNodeFieldOnDomain", bend, data_type=VECTOR, domain="POINT")
    normal = (named(g, of_corner, VECTOR) + bend).unit()
    mesh = g.node("GeometryNodeSetMeshNormal", mesh, Custom_Normal=normal, mode="FREE", domain="CORNER")
    for name in of_corner, of_refined:
        mesh = g.node("GeometryNodeRemoveAttribute", mesh, Name=name)
    return mesh
