"""A material's surface as a node group, since one material cannot use another."""

import contextlib
from typing import Any

import bpy

from ...nodes.sockets import find_socket
from ..stamps import is_ours, stamp

_SOURCE = "fire_source"
_NOT_COPIED = {"rna_type", "name", "parent", "select", "bl_idname"}


def _copy_settings(source: Any, target: Any) -> None:
    for item in source.bl_rna.properties:
        key, value = item.identifier, getattr(source, item.identifier)
        if key in _NOT_COPIED or key.startswith("bl_"):
            continue
        if not item.is_readonly:
            with contextlib.suppress(TypeError, ValueError):  # A menu can hold a value that it does not offer.
                setattr(target, key, value)
        elif key in ("color_ramp", "mapping", "image_user", "texture_mapping", "color_mapping") and value:
            _copy_settings(value, getattr(target, key))
        elif key == "curves":
            for curve, copy in zip(value, target.curves, strict=True):
                _copy_settings(curve, copy)
        elif key in ("elements", "points"):
            copies = getattr(target, key)
            for _ in range(len(value) - len(copies)):
                copies.new(*((1.0,) if key == "elements" else (1.0, 1.0)))
            for _ in range(len(copies) - len(value)):
                copies.remove(copies[-1])
            for index, point in enumerate(value):
                _copy_settings(point, copies[index])


def _fill(tree: Any, surface: Any) -> None:
    """Copy the nodes that feed the socket `surface`."""
    tree.nodes.clear()
    output, copies = tree.nodes.new("NodeGroupOutput"), {}

    def copied(socket: Any) -> Any:
        node = socket.node
        if node not in copies:
            copy = copies[node] = tree.nodes.new(node.bl_idname)
            _copy_settings(node, copy)
            for original, twin in zip((*node.inputs, *node.outputs), (*copy.inputs, *copy.outputs), strict=False):
                if hasattr(original, "default_value") and hasattr(twin, "default_value"):
                    twin.default_value = original.default_value
            for original, twin in zip(node.inputs, copy.inputs, strict=False):
                if original.is_linked and original.links[0].is_valid and not original.links[0].is_muted:
                    tree.links.new(copied(original.links[0].from_socket), twin)
        return copies[node].outputs[list(node.outputs).index(socket)]

    if surface is not None and surface.is_linked:
        tree.links.new(copied(surface.links[0].from_socket), find_socket(output.inputs, 0))


def _shape(surface: Any) -> object:
    if surface is None or not surface.is_linked:
        return None
    source = surface.links[0].from_socket
    node = source.node
    pointers = [item.name_full for key in ("image", "object", "node_tree") if (item := getattr(node, key, None))]
    return node.bl_idname, source.identifier, pointers, list(map(_shape, node.inputs))


def shape_of(tree: Any) -> object:
    return _shape(tree.nodes[0].inputs[0])


def copy_values(tree: Any, surface: Any) -> bool:
    """Tells whether values were all that differed."""
    if shape_of(tree) != _shape(surface):
        return False
    pairs = [(surface, tree.nodes[0].inputs[0])] if surface else []
    for original, twin in pairs:
        if original.is_linked:
            node, copy = original.links[0].from_node, twin.links[0].from_node
            _copy_settings(node, copy)
            pairs += zip(node.inputs, copy.inputs, strict=False)
        elif hasattr(original, "default_value"):
            twin.default_value = original.default_value
    return True


def state_groups() -> dict[Any, Any]:
    """The groups made so far, by the material that each copies."""
    return {tree.get(_SOURCE): tree for tree in bpy.data.node_groups if is_ours(tree, "state")}


def as_group(material: Any, surface: Any) -> Any:
    """The group for a material, brought up to date. `surface` is the input that its shader goes into."""
    groups: Any = bpy.data.node_groups
    if (tree := state_groups().get(material)) is None:
        tree = stamp(groups.new(f".Fire State {material.name}", "ShaderNodeTree"), "state")
        tree.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
        tree[_SOURCE] = material
    if not (tree.nodes and copy_values(tree, surface)):
        _fill(tree, surface)
    return tree
