"""Merges the copies of our groups that an append brings into those that the file already has."""

import re
from collections.abc import Collection, Iterable
from typing import cast

import bpy
from bpy.types import ID, Node, NodeTree

from .builder import disown, group_name, revision_of
from .interfaces import modifiers_using, nodes_using, sockets_of
from .relinking import change_group
from .sockets import default_of, group_of, node_of

_DIGITS = 5  # Blender's versions round a few defaults differently.


def _rounded(value: object) -> object:
    if isinstance(value, float):
        return round(value, _DIGITS)
    if value is None or isinstance(value, int | str | set | ID):
        return value
    return [_rounded(item) for item in cast(Iterable[object], value)]


def _settings(struct: bpy.types.bpy_struct, skipped: Collection[str] = ("rna_type",)) -> list[object]:
    found: list[object] = []
    for item in struct.bl_rna.properties:
        if item.identifier in skipped:
            continue
        value = getattr(struct, item.identifier)
        if item.identifier in ("color_ramp", "mapping") and item.type == "POINTER":
            found.append(_settings(value))
        elif item.identifier in ("elements", "curves", "points"):
            found.append([_settings(part) for part in value])
        elif not item.is_readonly and (item.type != "POINTER" or isinstance(value, ID)):
            found.append(_rounded(value))
    return found


def _idle_parts(node: Node) -> set[str]:
    """What has no effect, and gets other defaults from other versions of Blender."""
    weight = node.inputs["Subsurface Weight"] if node.type == "BSDF_PRINCIPLED" else None
    is_idle = weight is not None and not (weight.is_linked or default_of(weight))
    return {"subsurface_method", "Subsurface Scale", "Subsurface Radius"} if is_idle else set()


def _is_animated(tree: NodeTree) -> bool:
    """By the user. A driver that reads only its own group is a part of the recipe."""
    if (animation := tree.animation_data) is None:
        return False
    drivers = [curve.driver for curve in animation.drivers if curve.driver]
    read = [{target.id for variable in driver.variables for target in variable.targets} for driver in drivers]
    return bool(animation.action or animation.nla_tracks) or any(blocks != {tree} for blocks in read)


def _contents(tree: NodeTree) -> object:
    """All that decides what a group does. The order and the identifiers of its sockets are no part of that."""
    layout = {item.identifier for item in Node.bl_rna.properties} - {"mute"}

    def end(socket: bpy.types.NodeSocket) -> tuple[str, str]:
        node = node_of(socket)
        return node.name, socket.name if node.type.startswith("GROUP") else socket.identifier

    nodes = {node.name: (node.bl_idname, _settings(node, layout | _idle_parts(node))) for node in tree.nodes}
    unlinked = [item for node in tree.nodes for item in node.inputs if not (item.is_linked or item.is_unavailable)]
    unlinked += [node.outputs[0] for node in tree.nodes if node.type in ("VALUE", "RGB")]
    drivers = tree.animation_data.drivers if tree.animation_data else ()
    driven = {curve.data_path: _settings(curve.driver, ("rna_type", "is_valid")) for curve in drivers if curve.driver}
    values = {
        end(socket): (driven and driven.get(f"{socket.path_from_id()}.default_value")) or _rounded(default_of(socket))
        for socket in unlinked
        if socket.name not in _idle_parts(node_of(socket))
    }
    ends = ((link.from_socket, link.to_socket, link.is_muted) for link in tree.links)
    links = {(end(source), end(target), is_muted) for source, target, is_muted in ends if source and target}
    sockets = {(item.in_out, item.name, item.socket_type) for item in sockets_of(tree)}
    return revision_of(tree), sockets, nodes, values, links


def _stem(tree: NodeTree) -> str:
    return re.sub(r"\.\d{3,}$", "", tree.name)


def _depth(tree: NodeTree) -> int:
    return 1 + max(map(_depth, set(filter(None, map(group_of, tree.nodes)))), default=0)


def _twin(copy: NodeTree, candidates: list[NodeTree]) -> NodeTree | None:
    """A copy that the user has renamed is merged only into one of the same name, and an animated one never."""
    name = group_name(copy)
    suited = [
        tree
        for tree in candidates
        if group_name(tree) == name and _stem(copy) in (name, _stem(tree)) and not _is_animated(tree)
    ]
    if _is_animated(copy) or not suited:
        return None
    contents = _contents(copy)
    return next((tree for tree in suited if _contents(tree) == contents), None)


def _layout(tree: NodeTree) -> list[tuple[str, str]]:
    return [(item.name, item.identifier) for item in sockets_of(tree)]


def merge_copies(appended: Collection[NodeTree]) -> list[NodeTree]:
    """Hand the users of each appended group to a group that does the very same. Returns those left with none."""
    ours = [tree for tree in bpy.data.node_groups if group_name(tree) and not tree.library]
    kept, merged = [tree for tree in ours if tree not in appended], []
    # Inner groups first, since two groups are the same only once they use the same ones.
    for copy in sorted((tree for tree in ours if tree in appended), key=_depth):
        if (twin := _twin(copy, kept)) is None:
            kept.append(copy)
            continue
        if _layout(copy) != _layout(twin):
            change_group([*nodes_using(copy), *modifiers_using(copy)], twin)
        copy.user_remap(twin)
        disown(copy)
        merged.append(copy)
    return merged
