"""A group's sockets, and the nodes and modifiers that hold values for them."""

from collections.abc import Iterator
from typing import Literal, cast

import bpy
from bpy.types import Node, NodesModifier, NodeTree, NodeTreeInterface, NodeTreeInterfaceSocket

from .sockets import default_of, group_of, set_default

Side = Literal["INPUT", "OUTPUT"]


def sockets_of(tree: NodeTree, side: Side | None = None) -> list[NodeTreeInterfaceSocket]:
    items = cast(NodeTreeInterface, tree.interface).items_tree
    return [item for item in items if isinstance(item, NodeTreeInterfaceSocket) and side in (None, item.in_out)]


def new_socket(tree: NodeTree, name: str, kind: str, side: Side) -> NodeTreeInterfaceSocket:
    interface = cast(NodeTreeInterface, tree.interface)
    socket = interface.new_socket(name, in_out=side, socket_type=f"NodeSocket{kind}")  # type: ignore[arg-type]
    return cast(NodeTreeInterfaceSocket, socket)


def local_trees() -> Iterator[NodeTree]:
    data = bpy.data
    for owners in data.materials, data.worlds, data.lights:
        yield from (owner.node_tree for owner in owners if owner.node_tree and not owner.library)
    yield from (tree for tree in data.node_groups if not tree.library)


def nodes_using(group: NodeTree) -> list[Node]:
    return [node for tree in local_trees() for node in tree.nodes if group_of(node) == group]


def modifiers_using(group: NodeTree) -> list[NodesModifier]:
    modifiers = (modifier for obj in bpy.data.objects if not obj.library for modifier in obj.modifiers)
    return [cast(NodesModifier, modifier) for modifier in modifiers if group_of(modifier) == group]


def fill_new_inputs(group: NodeTree, known: set[str]) -> None:
    """Blender gives a new input zero, not its default, on the nodes and modifiers that already use the group."""
    new = (item for item in sockets_of(group, "INPUT") if item.identifier not in known)
    defaults = {item.identifier: value for item in new if (value := default_of(item)) is not None}
    if not defaults:
        return
    for node in nodes_using(group):
        for socket in node.inputs:
            if socket.identifier in defaults:
                set_default(socket, defaults[socket.identifier])
    for modifier in modifiers_using(group):
        inputs = getattr(getattr(modifier, "properties", None), "inputs", None)  # from Blender 5.2
        for identifier, value in defaults.items():
            if inputs is None:
                modifier[identifier] = value
            elif (stored := getattr(inputs, identifier, None)) and hasattr(stored, "value"):
                stored.value = value
