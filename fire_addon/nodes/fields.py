"""Short forms of the Geometry Nodes that the burn's groups use most."""

from .builder import Group
from .sockets import Socket, Value

VECTOR = "FLOAT_VECTOR"


def named(g: Group, name: Value, data_type: str = "FLOAT") -> Socket:
    return g.node("GeometryNodeInputNamedAttribute", name, data_type=data_type)


def store(
    g: Group, geometry: Socket, name: str, value: Value, data_type: str = "FLOAT", domain: str = "POINT"
) -> Socket:
    return g.node(
        "GeometryNodeStoreNamedAttribute", geometry, Name=name, Value=value, data_type=data_type, domain=domain
    )


def sample(g: Group, geometry: Socket, value: Socket, index: Value, data_type: str = "FLOAT") -> Socket:
    return g.node("GeometryNodeSampleIndex", geometry, value, index, data_type=data_type)


def switch(g: Group, kind: str, condition: Value, if_false: Value, if_true: Value) -> Socket:
    """Only the chosen branch is evaluated."""
    return g.node("GeometryNodeSwitch", condition, if_false, if_true, input_type=kind)


def point_count(g: Group, mesh: Socket) -> Socket:
    return g.node("GeometryNodeAttributeDomainSize", mesh)["Point Count"]


def if_any(g: Group, points: Socket, made: Socket) -> Socket:
    """Nothing more is evaluated where a mesh has no points to make it from."""
    return switch(g, "GEOMETRY", point_count(g, points), None, made)


def managed(g: Group, kind: str, name: str, tooltip: str, default: Value = None) -> Socket:
    """An input that the add-on sets, and so the modifier's panel does not show."""
    return g.input(kind, name, tooltip, default, hide_in_modifier=True)
