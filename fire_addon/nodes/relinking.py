"""Moves nodes and modifiers to another copy of their group.

Blender matches sockets by identifier and animates them by identifier or position. Those differ between a group that was
upgraded and one that was made afresh, so here they are matched by name.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import cast

import bpy
from bpy.types import ID, AnimData, FCurve, Node, NodesModifier, NodeTree

from .interfaces import local_trees, sockets_of
from .sockets import default_of, group_of, set_default, tree_of

# Before Blender 5.2, a modifier keeps these beside the value of a socket.
_SUFFIXES = "", "_use_attribute", "_attribute_name"
_INPUT_SETTINGS = "type", "value", "attribute_name"  # and from 5.2, these


def _move_node(node: Node, group: NodeTree) -> dict[str, str]:
    """Returns the new paths of its inputs, by their old ones."""
    tree = tree_of(node)
    inputs = {item.name: (item.path_from_id() + ".", default_of(item)) for item in node.inputs}
    links = [link for link in tree.links if node in (link.from_node, link.to_node)]
    ends = [
        (link.to_socket.name, link.from_socket, link.is_muted)
        if link.to_node == node
        else (link.from_socket.name, link.to_socket, link.is_muted)
        for link in links
        if link.from_socket and link.to_socket
    ]
    for link in links:
        tree.links.remove(link)
    cast(bpy.types.ShaderNodeGroup, node).node_tree = group  # type: ignore[assignment]
    defaults = {item.name: default_of(item) for item in sockets_of(group, "INPUT")}
    for socket in node.inputs:
        if (value := inputs[socket.name][1] if socket.name in inputs else defaults[socket.name]) is not None:
            set_default(socket, value)
    for name, other, is_muted in ends:
        if own := next(
            (item for item in (node.inputs if other.is_output else node.outputs) if item.name == name), None
        ):
            cast(bpy.types.NodeLink, tree.links.new(other, own)).is_muted = is_muted
    return {inputs[item.name][0]: item.path_from_id() + "." for item in node.inputs if item.name in inputs}


def _detached(value: object) -> object:
    """A value that outlives the property which held it."""
    return value if value is None or isinstance(value, int | float | str | ID) else list(cast(Sequence[float], value))


def _move_modifier(modifier: NodesModifier, group: NodeTree) -> dict[str, str]:
    """Returns the new paths of its inputs, by their old ones."""
    new = {item.name: item.identifier for item in sockets_of(group, "INPUT")}
    old = sockets_of(cast(NodeTree, modifier.node_group), "INPUT")
    identifiers, path = {item.identifier: new[item.name] for item in old if item.name in new}, modifier.path_from_id()
    if not hasattr(getattr(modifier, "properties", None), "inputs"):
        keys = {before + suffix: after + suffix for before, after in identifiers.items() for suffix in _SUFFIXES}
        stored = modifier.keys()
        values = {after: _detached(modifier[before]) for before, after in keys.items() if before in stored}
        modifier.node_group = group
        for key, value in values.items():
            # Blender keeps a flag as an int in one modifier and as a bool in another, and refuses to mix them.
            modifier[key] = bool(value) if isinstance(modifier.get(key), bool) else value
        return {f'{path}["{before}"]': f'{path}["{after}"]' for before, after in identifiers.items()}

    def holder(identifier: str) -> object:
        return getattr(modifier.properties.inputs, identifier, None)  # type: ignore[attr-defined, union-attr, unused-ignore]

    settings = [
        (after, key, _detached(getattr(holder(before), key)))
        for before, after in identifiers.items()
        for key in _INPUT_SETTINGS
        if hasattr(holder(before), key)
    ]
    modifier.node_group = group
    for identifier, key, value in settings:
        if getattr(holder(identifier), key) != value:
            setattr(holder(identifier), key, value)
    inputs = f"{path}.properties.inputs"
    return {f"{inputs}.{before}.": f"{inputs}.{after}." for before, after in identifiers.items()}


def all_curves(animation: AnimData) -> Iterator[FCurve]:
    """Drivers, and the keyframes of the action and of each NLA strip."""
    yield from animation.drivers
    players: list[AnimData | bpy.types.NlaStrip] = [strip for track in animation.nla_tracks for strip in track.strips]
    players.append(animation)
    for player in players:
        if (action := player.action) and not hasattr(player, "action_slot"):  # before Blender 4.4
            yield from getattr(action, "fcurves", ())
        elif action and player.action_slot:
            for strip in (strip for layer in action.layers for strip in layer.strips):
                channels = cast(bpy.types.ActionKeyframeStrip, strip).channelbag(player.action_slot)
                yield from channels.fcurves if channels else ()


def _moved(path: str, moves: dict[str, str]) -> str:
    return next((new + path.removeprefix(old) for old, new in moves.items() if path.startswith(old)), path)


def _move_animation(moves: dict[ID, dict[str, str]]) -> None:
    """Keyframes and drivers of the inputs that moved, and drivers that read them."""
    data, done = bpy.data, set()
    for owner in (*data.materials, *data.worlds, *data.lights):
        if (tree := owner.node_tree) and tree in moves:
            moves[owner] = {f"node_tree.{old}": f"node_tree.{new}" for old, new in moves[tree].items()}
    for animated in (*local_trees(), *data.objects, *data.materials, *data.lights, *data.shape_keys, *data.scenes):
        if animated.library or (animation := animated.animation_data) is None:
            continue
        for curve in all_curves(animation) if animated in moves else ():
            if curve not in done and (path := _moved(curve.data_path, moves[animated])) != curve.data_path:
                curve.data_path = path
                done.add(curve)  # Several objects can share an action.
        for driver in filter(None, (curve.driver for curve in animation.drivers)):
            for target in (target for variable in driver.variables for target in variable.targets):
                if target.id and target.id in moves:
                    target.data_path = _moved(target.data_path, moves[target.id])


def change_group(users: Sequence[Node | NodesModifier], group: NodeTree) -> None:
    """They keep their values, links, keyframes and drivers."""
    moves: dict[ID, dict[str, str]] = defaultdict(dict)
    for user in users:
        if group_of(user) != group:
            paths = _move_node(user, group) if isinstance(user, Node) else _move_modifier(user, group)
            moves[cast(ID, user.id_data)].update(paths)
            cast(ID, user.id_data).update_tag()
    _move_animation(dict(moves))
