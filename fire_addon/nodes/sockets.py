"""Arithmetic on node sockets, so that a group reads like its formula."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Literal, TypeAlias, cast, overload

import bpy
from bpy.types import Node, NodeSocket, NodeTree
from mathutils import Color, Vector

from . import batching
from .sharing import shared

# What an input or a node's property can take. None leaves it as it is.
Value: TypeAlias = "Socket | float | str | bpy.types.ID | Vector | Color | Sequence[Value] | None"
# The nodes that have no output.
FinalKind = Literal["ShaderNodeOutputMaterial", "ShaderNodeOutputWorld", "ShaderNodeOutputLight", "ShaderNodeOutputAOV"]
_VECTOR_TYPES = {"VECTOR", "RGBA"}
_VECTORS_TO_NUMBER = {"DOT_PRODUCT", "DISTANCE", "LENGTH"}
_INPUTS = {"SCALE": (0, 3), "REFRACT": (0, 1, 3)}  # Other operations take theirs in order.


def find_socket(sockets: Iterable[NodeSocket], key: str | int) -> NodeSocket:
    """An available socket by position, name or identifier. `_` stands for a space; `Fac` and `Factor` are one."""
    available = [socket for socket in sockets if not socket.is_unavailable]
    if isinstance(key, int):
        return available[key]
    names = {"Fac", "Factor"} if key in ("Fac", "Factor") else {key, key.replace("_", " ")}
    for attribute in "name", "identifier":
        for socket in available:
            if getattr(socket, attribute) in names:
                return socket
    raise KeyError(f"No socket '{key}' among {[socket.name for socket in available]}")


def tree_of(part: Node | NodeSocket) -> NodeTree:
    return cast(NodeTree, part.id_data)


def node_of(socket: NodeSocket) -> Node:
    return cast(Node, socket.node)


def group_of(user: Node | bpy.types.Modifier) -> NodeTree | None:
    """The group that a node or a modifier runs, if it runs one."""
    return getattr(user, "node_tree" if isinstance(user, Node) else "node_group", None)


def default_of(socket: NodeSocket | bpy.types.NodeTreeInterfaceSocket) -> Value:
    """The value of an unlinked socket, with arrays as tuples. A shader or a geometry has None."""
    value = getattr(socket, "default_value", None)
    is_plain = value is None or isinstance(value, int | float | str | bpy.types.ID)
    return value if is_plain else tuple(cast(Iterable[float], value))


def number_of(socket: NodeSocket) -> float:
    return cast(float, default_of(socket))


def set_default(socket: NodeSocket | bpy.types.NodeTreeInterfaceSocket, value: Value) -> None:
    socket.default_value = value  # type: ignore[union-attr]  # Only the subclasses declare it.


def is_vector(value: Value) -> bool:
    return value.type in _VECTOR_TYPES if isinstance(value, Socket) else isinstance(value, tuple | list)


class Socket:
    """An output socket. Operators add Math or Vector Math nodes; `node["Name"]` gives another output of its node."""

    def __init__(self, socket: NodeSocket) -> None:
        self._socket: NodeSocket | None = socket
        self.tree, self.type = tree_of(socket), str(socket.type)
        self._parts: Socket | None = None
        self.identity: Hashable = node_of(socket).name, socket.identifier

    @property
    def socket(self) -> NodeSocket:
        if self._socket is None:
            batching.catch_up(self.tree)
        return cast(NodeSocket, self._socket)

    @property
    def node(self) -> Node:
        return node_of(self.socket)

    def __getitem__(self, key: str | int) -> "Socket":
        return Socket(find_socket(self.node.outputs, key))

    def math(self, operation: str, *others: Value) -> "Socket":
        """Value Math or Vector Math operation, such as `SINE` or `CROSS_PRODUCT`."""
        return _math(self, operation, self, *others)

    def saturated(self, operation: str, *others: Value) -> "Socket":
        """A Math operation on numbers, clamped from 0 to 1 in the same node."""
        return _math(self, operation, self, *others, clamps=True)

    def __add__(self, other: Value) -> "Socket":
        return self.math("ADD", other)

    def __sub__(self, other: Value) -> "Socket":
        return self.math("SUBTRACT", other)

    def __rsub__(self, other: Value) -> "Socket":
        return _math(self, "SUBTRACT", other, self)

    def __mul__(self, other: Value) -> "Socket":
        return self.math("MULTIPLY", other)

    def __truediv__(self, other: Value) -> "Socket":
        return self.math("DIVIDE", other)

    def __rtruediv__(self, other: Value) -> "Socket":
        return _math(self, "DIVIDE", other, self)

    def __pow__(self, other: Value) -> "Socket":
        return self.math("POWER", other)

    def __mod__(self, other: Value) -> "Socket":
        return self.math("FLOORED_MODULO", other)

    def __neg__(self) -> "Socket":
        return self * -1

    def __abs__(self) -> "Socket":
        return self.math("ABSOLUTE")

    def __lt__(self, other: Value) -> "Socket":
        return self.math("LESS_THAN", other)

    def __gt__(self, other: Value) -> "Socket":
        return self.math("GREATER_THAN", other)

    __radd__, __rmul__ = __add__, __mul__

    def floor(self) -> "Socket":
        return self.math("FLOOR")

    def unit(self) -> "Socket":
        return self.math("NORMALIZE")

    def cross(self, other: Value) -> "Socket":
        return self.math("CROSS_PRODUCT", other)

    def at_least(self, other: Value) -> "Socket":
        return self.math("MAXIMUM", other)

    def at_most(self, other: Value) -> "Socket":
        return self.math("MINIMUM", other)

    def clamp(self, low: Value = 0.0, high: Value = 1.0) -> "Socket":
        return add_node(self.tree, "ShaderNodeClamp", self, low, high)

    def remap(self, start: Value, end: Value, low: Value = 0.0, high: Value = 1.0, smooth: bool = False) -> "Socket":
        """Map `start`..`end` onto `low`..`high`, clamped."""
        is_plain = not smooth and self.type == "VALUE" and batching.is_batched(self.tree)
        # Map Range has 14 sockets, each of half a kilobyte in every file. Outside a recipe, its inputs may be edited.
        if is_plain and isinstance(start, int | float) and isinstance(end, int | float):
            start, end, low, high = (end, start, 0, 1) if (low, high) == (1, 0) else (start, end, low, high)
            if (low, high) == (0, 1):
                return self.saturated("MULTIPLY_ADD", 1 / (end - start), start / (start - end))
        shape = "SMOOTHSTEP" if smooth else "LINEAR"
        return add_node(self.tree, "ShaderNodeMapRange", self, start, end, low, high, interpolation_type=shape)

    def _part(self, axis: str) -> "Socket":
        self._parts = self._parts or add_node(self.tree, "ShaderNodeSeparateXYZ", self)
        return self._parts[axis]

    @property
    def x(self) -> "Socket":
        return self._part("X")

    @property
    def y(self) -> "Socket":
        return self._part("Y")

    @property
    def z(self) -> "Socket":
        return self._part("Z")


class _Math(Socket):
    """Most nodes are of this kind. Its sockets are known beforehand, so it can wait for its tree's batch."""

    def __init__(self, tree: NodeTree, operation: str, operands: Sequence[Value], clamps: bool) -> None:
        self._socket, self._parts, self.tree, self.identity = None, None, tree, object()
        takes_vectors, gives_number = any(map(is_vector, operands)), operation in _VECTORS_TO_NUMBER
        self.type = "VECTOR" if takes_vectors and not gives_number else "VALUE"

        def make() -> None:
            node = tree.nodes.new("ShaderNodeVectorMath" if takes_vectors else "ShaderNodeMath")
            node.operation = operation  # type: ignore[attr-defined]
            if clamps:
                node.use_clamp = True  # type: ignore[attr-defined]
            for index, value in zip(_INPUTS.get(operation, range(3)), operands, strict=False):
                feed(node.inputs[index], value)
            self._socket = node.outputs[int(gives_number)]

        batching.change(tree, make)


def _identity(value: Value) -> Hashable:
    if isinstance(value, Socket):
        return Socket, value.identity
    is_several = isinstance(value, tuple | list | Vector | Color)
    return tuple(map(_identity, cast(Iterable[Value], value))) if is_several else cast(Hashable, value)


def _math(anchor: Socket, operation: str, *operands: Value, clamps: bool = False) -> Socket:
    tree, parts = anchor.tree, (operation, operands, clamps)
    return shared(tree, "ShaderNodeMath", lambda: _identity(parts), lambda: _Math(tree, *parts))


def feed(target: NodeSocket, value: Value) -> None:
    """Link a socket to an input, or set the input's value. A list of sockets fills a multi-input."""
    if isinstance(value, Socket):
        batching.change(value.tree, lambda: tree_of(target).links.new(value.socket, target))
    elif target.is_multi_input:
        for item in reversed(cast(Sequence[Value], value)):
            feed(target, item)
    elif isinstance(value, tuple | list) and any(isinstance(item, Socket) for item in value):
        feed(target, add_node(tree_of(target), "ShaderNodeCombineXYZ", *value))
    elif target.type in _VECTOR_TYPES:
        items = tuple(value) if isinstance(value, tuple | list) else (value,) * 3
        length = len(cast(Sequence[float], default_of(target)))
        set_default(target, (*items, 0.0 if len(items) < 3 else 1.0, 1.0)[:length])
    else:
        set_default(target, value)


@overload
def add_node(tree: NodeTree, kind: FinalKind, /, *positional: Value, **named: Value) -> Node: ...  # type: ignore[overload-overlap]
@overload
def add_node(tree: NodeTree, kind: str, /, *positional: Value, **named: Value) -> Socket: ...
def add_node(tree: NodeTree, kind: str, /, *positional: Value, **named: Value) -> Socket | Node:
    """Add a node and return its first output as a Socket, or the node itself if it has none.

    Lower-case keywords set the node's properties, first. Capitalised keywords and positional values feed inputs;
    None skips one.
    """
    return shared(
        tree,
        kind,
        lambda: _identity((positional, sorted(named.items()))),
        lambda: _new_node(tree, kind, positional, named),
    )


def _new_node(tree: NodeTree, kind: str, positional: Sequence[Value], named: dict[str, Value]) -> Socket | Node:
    node = tree.nodes.new(kind)
    for key, value in named.items():
        if key[0].islower():
            setattr(node, key, value)
    inputs: list[tuple[str | int, Value]] = [*enumerate(positional)]
    inputs += [(key, value) for key, value in named.items() if not key[0].islower()]
    for socket, value in inputs:
        if value is not None:
            feed(find_socket(node.inputs, socket), value)
    outputs = [socket for socket in node.outputs if not socket.is_unavailable]
    return Socket(outputs[0]) if outputs else node
