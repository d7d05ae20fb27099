"""What lets a card face the camera from inside an instance.

A modifier runs once for all instances and cannot see them. So an object that is instanced, or linked from a library,
gets spare planes that face every way, and its shader shows the one that suits each instance. The shader knows that
it is in an instance when PROBE is not where the modifier saw it.
"""

from typing import cast

import bpy

from .builder import Group, geometry_group
from .sockets import Socket, set_default
from .view_ray import view_ray
from .viewer import world_point

PROBE = (1.3, 0.7, 0.9)  # in object space, and off every axis that an instance is likely to be turned about
# The values of an attribute that is 0 where there are no spares.
_PERSPECTIVE, _ORTHOGRAPHIC = 1, 2


@geometry_group("Fire Is Linked", revision=1)
def is_linked(g: Group) -> None:
    """Whether this comes from a library, where nobody could know that it would be instanced."""
    g.tree.animation_data_clear()
    is_editable = g.node("ShaderNodeValue")
    # A sum needs no Python.
    driver = cast(bpy.types.Driver, cast(bpy.types.FCurve, is_editable.socket.driver_add("default_value")).driver)
    driver.type = "SUM"
    target = driver.variables.new().targets[0]
    target.id_type = "NODETREE"
    target.id, target.data_path = g.tree, "is_editable"
    set_default(is_editable.socket, 1)
    g.output("Is Linked", "True in every file but the group's own", is_editable < 0.5, "Bool")


def lens_kind(g: Group) -> Socket:
    """For a modifier to store, since a shader cannot tell."""
    return g.mix(g.use(view_ray)["Is Orthographic"], float(_PERSPECTIVE), float(_ORTHOGRAPHIC))


def has_spares(lens: Socket) -> Socket:
    return lens > _PERSPECTIVE - 0.5


def is_orthographic(lens: Socket) -> Socket:
    return lens > _ORTHOGRAPHIC - 0.5


def is_moved(g: Group, seen_probe: Socket) -> Socket:
    """In a shader: whether the object is drawn elsewhere than its modifier saw it."""
    return world_point(g, PROBE, "OBJECT").math("DISTANCE", seen_probe) > seen_probe.math("LENGTH") * 1e-5 + 1e-4
