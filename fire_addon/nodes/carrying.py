"""Carries values from the rows of a stored burn to the vertices of a surface."""

from collections.abc import Mapping

import bpy

from .builder import Group
from .fields import VECTOR, named, sample, store, switch
from .sockets import Socket

# From Blender 5.2. Where the rows are the vertices, it shares their arrays and copies nothing.
TRANSFERS = hasattr(bpy.types, "GeometryNodeTransferAttributes")
_INDEX, _OFFSET = "fire_solved_index", "fire_offset"


def _kind(value: Socket) -> str:
    return VECTOR if value.type == "VECTOR" else "FLOAT"


class Carrier:
    """A mesh that has changed since the solve takes the nearest solved vertex, so it is never scrambled."""

    def __init__(self, g: Group, surface: Socket, burn: Socket, is_same: Socket) -> None:
        self._g, self._burn, self._is_same = g, burn, is_same
        own, nearest = g.node("GeometryNodeInputIndex"), g.node("GeometryNodeSampleNearest", burn)
        self.mesh = store(g, surface, _INDEX, switch(g, "INT", is_same, nearest, own), "INT")
        self.index = named(g, _INDEX, "INT")  # Sample Index reads an array several times faster than the Index node.
        if TRANSFERS:
            self.mesh = switch(g, "GEOMETRY", is_same, self.mesh, surface)
            self.index = switch(g, "INT", is_same, self.index, own)

    def stored(self, mesh: Socket, values: Mapping[str, Socket]) -> Socket:
        """`mesh` with attributes whose values are worked out on the burn."""
        g, source = self._g, self._burn
        for name, value in values.items():
            if TRANSFERS:
                source = store(g, source, name, value, _kind(value))
            else:
                mesh = store(g, mesh, name, sample(g, source, value, self.index, _kind(value)), _kind(value))
        if not TRANSFERS:
            return mesh
        names = g.node("FunctionNodeSplitString", ",".join(values), ",")
        return g.node("GeometryNodeTransferAttributes", mesh, self.index, Source=source, Attribute_Names=names)

    def moved(self, mesh: Socket, direction: Socket, amount: Socket) -> Socket:
        """`direction` is of the burn, and `amount` of `mesh`."""
        g = self._g
        if TRANSFERS:
            mesh, direction = self.stored(mesh, {_OFFSET: direction}), named(g, _OFFSET, VECTOR)
        else:
            direction = sample(g, self._burn, direction, self.index, VECTOR)
        mesh = g.node(
            "GeometryNodeSetPosition", mesh, Offset=g.node("ShaderNodeVectorMath", direction, amount, operation="SCALE")
        )
        return g.node("GeometryNodeRemoveAttribute", mesh, Name=_OFFSET) if TRANSFERS else mesh

    def finished(self, mesh: Socket) -> Socket:
        without = self._g.node("GeometryNodeRemoveAttribute", mesh, Name=_INDEX)
        return switch(self._g, "GEOMETRY", self._is_same, without, mesh) if TRANSFERS else without
