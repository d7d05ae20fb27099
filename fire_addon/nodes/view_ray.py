"""The scene camera's line of sight, in Geometry Nodes."""

import bpy

from .builder import Group, geometry_group

_KNOWS_LENS = hasattr(bpy.types, "GeometryNodeCameraInfo")


@geometry_group("Fire View Ray", revision=2, variant="lens" if _KNOWS_LENS else "perspective")
def view_ray(g: Group) -> None:
    """The direction in which the scene's camera sees a point."""
    position = g.vector("Position", "A point in world space")
    camera = g.node("GeometryNodeInputActiveCamera")
    placed = g.node("GeometryNodeObjectInfo", camera)
    offset = position - placed["Location"]
    is_parallel = g.node("FunctionNodeInputBool")
    if _KNOWS_LENS:
        ahead = g.node("FunctionNodeRotateVector", (0, 0, -1), placed["Rotation"])
        is_parallel = g.node("GeometryNodeCameraInfo", camera)["Is Orthographic"]
        offset = g.mix(is_parallel, offset, ahead * offset.math("DOT_PRODUCT", ahead))
    g.output("Direction", "Away from the camera, in world space", offset.unit())
    g.output("Distance", "From the camera to the point", offset.math("LENGTH"))
    g.output("Up", "The top of the camera's picture", g.node("FunctionNodeRotateVector", (0, 1, 0), placed["Rotation"]))
    g.output("Has Camera", "Whether the scene has a camera", placed["Scale"].math("LENGTH") > 0, "Bool")
    g.output("Is Orthographic", "Whether all lines of sight are parallel", is_parallel, "Bool")
