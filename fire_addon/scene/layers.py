"""Layers: sets of nodes that one click adds to a material, and another takes out again."""

import contextlib
from collections.abc import Iterator

from bpy.types import Material, Node, NodeSocket, NodeTree

from ..errors import InputError
from ..nodes.builder import Nodes
from ..nodes.layout import arrange, arrange_new
from ..nodes.sockets import feed
from . import compat
from .card_material import feeder, readers_of, sheet_node, source_of

FLICKER, RIPPLES, PAINTED, SOFT = "Flicker", "Ripples", "Painted Flow", "Soft Edges"
LAYER = "fire_layer"  # on each node that a layer added


def editable(material: Material | None) -> NodeTree:
    """The material's node tree, or an error that says why it cannot be changed."""
    if material is None:
        raise InputError("The active object has no material.")
    if material.library or material.override_library:
        raise InputError(f"The material '{material.name}' is linked from another file. Make it local first.")
    return compat.node_tree(material)


def layer_nodes(material: Material | None, layer: str) -> list[Node]:
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return [node for node in nodes if node.get(LAYER) == layer]


@contextlib.contextmanager
def adding(material: Material, layer: str) -> Iterator[Nodes]:
    """Stamp and place the nodes that are added inside the block."""
    tree = editable(material)
    old = set(tree.nodes.keys())
    yield Nodes(tree)
    for node in tree.nodes:
        if node.name not in old:
            node[LAYER] = layer
    if sheet_node(material):
        arrange(tree)
    else:
        arrange_new(tree, old)


def remove_layer(material: Material, layer: str) -> None:
    """Take a layer's nodes out, and join up what they lay between."""
    tree, nodes = editable(material), layer_nodes(material, layer)
    for node in nodes:
        if node.type in ("GROUP", "MIX_SHADER") and node.outputs[0].name in ("UV", "Shader"):
            entry = node.inputs[2 if node.type == "MIX_SHADER" else 0]
            for reader in readers_of(node.outputs[0]) if entry.is_linked else ():
                feed(reader, source_of(entry))
    for node in nodes:
        tree.nodes.remove(node)


def surface_inputs(tree: NodeTree) -> list[NodeSocket]:
    """The linked Surface input of each Material Output."""
    return [node.inputs[0] for node in tree.nodes if node.type == "OUTPUT_MATERIAL" and node.inputs[0].is_linked]


def upstream(socket: NodeSocket) -> Node | None:
    """The node that feeds an input, through reroutes, or None."""
    source = feeder(socket)
    node = source.node if source else None
    return upstream(node.inputs[0]) if node and node.type == "REROUTE" else node
