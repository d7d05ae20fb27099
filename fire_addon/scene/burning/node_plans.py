"""Nodes that mirror a user's. A plan says what they should be, and only what differs from it is written."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias, cast

import bpy
from bpy.types import ID, Node, NodeSocket, NodeTree, bpy_struct

from ...nodes.relinking import all_curves
from ...nodes.sockets import Value, default_of, node_of, set_default, tree_of
from ..access import present

_PARTS = "color_ramp", "mapping", "image_user", "texture_mapping", "color_mapping"
_SORTING_PASSES = 8  # Moving a ramp's stop past another reorders them.


class Port(NamedTuple):
    """An output in the tree that is planned."""

    node: str
    place: int


# A link, a number, or an unlinked input of the user's, whose value and animation are followed.
Feed: TypeAlias = Port | float | NodeSocket


@dataclasses.dataclass
class NodePlan:
    kind: str
    inputs: dict[int, Feed] = dataclasses.field(default_factory=dict)
    settings: dict[str, str | bool] = dataclasses.field(default_factory=dict)
    model: Node | None = None  # the user's node, whose settings are copied


def port_of(output: NodeSocket, name: str = "") -> Port:
    """`name` is that of the node's copy."""
    node = node_of(output)
    return Port(name or node.name, list(node.outputs).index(output))


class Wiring:
    """A tree's links. Blender's own `socket.links` searches them all on each call."""

    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree
        self._links = {link.to_socket: link for link in tree.links}

    def linked_to(self, target: NodeSocket) -> NodeSocket | None:
        link = self._links.get(target)
        return link.from_socket if link and link.is_valid and not link.is_muted else None

    def source(self, target: NodeSocket) -> NodeSocket | None:
        """What really feeds an input: past reroutes and muted nodes."""
        output = self.linked_to(target)
        if output is None:
            return None
        node = node_of(output)
        if node.mute:
            passed = next((link.from_socket for link in node.internal_links if link.to_socket == output), None)
            return passed and self.source(passed)
        return self.source(node.inputs[0]) if node.type == "REROUTE" else output

    def upstream(self, target: NodeSocket) -> set[Node]:
        found: set[Node] = set()
        inputs = [target]
        for socket in inputs:
            if (output := self.linked_to(socket)) and (node := node_of(output)) not in found:
                found.add(node)
                inputs.extend(node.inputs)
        return found

    def connect(self, output: NodeSocket | None, target: NodeSocket) -> bool:
        """Link an input, or with None unlink it. Tells whether that was a change."""
        link = self._links.get(target)
        if (link.from_socket if link else None) == output:
            return False
        if output:
            self._links[target] = present(self.tree.links.new(output, target))
        else:
            self.tree.links.remove(self._links.pop(target))
        return True


def _plain(value: object) -> object:
    is_plain = value is None or isinstance(value, int | float | str | set | bpy_struct)
    return value if is_plain else tuple(cast(Iterable[object], value))


@functools.cache
def _shared_by_all_nodes() -> frozenset[str]:
    return frozenset(item.identifier for item in Node.bl_rna.properties)


def _properties(struct: bpy_struct) -> Iterator[bpy.types.Property]:
    skipped = _shared_by_all_nodes() if isinstance(struct, Node) else ("rna_type", "select")
    return (item for item in struct.bl_rna.properties if item.identifier not in skipped)


def _copy_settings(source: bpy_struct, target: bpy_struct) -> bool:
    has_changed = False
    for item in _properties(source):
        key = item.identifier
        value, held = getattr(source, key), getattr(target, key)
        if not item.is_readonly and _plain(value) != _plain(held):
            with contextlib.suppress(TypeError, ValueError):  # A menu can hold a value that it does not offer.
                setattr(target, key, value)
                has_changed = True
        elif key in _PARTS and isinstance(value, bpy_struct):
            has_changed |= _copy_settings(value, held)
        elif key in ("curves", "elements", "points"):
            has_changed |= len(value) != len(held)
            for _ in range(len(value) - len(held)):
                held.new(*((1.0,) if key == "elements" else (1.0, 1.0)))
            for _ in range(len(held) - len(value)):
                held.remove(held[1])
            for index, point in enumerate(value):
                has_changed |= _copy_settings(point, held[index])
    if has_changed and isinstance(target, bpy.types.CurveMapping):
        target.update()
    return has_changed


def _pointers(node: Node | None) -> list[ID]:
    held = (getattr(node, item.identifier) for item in _properties(node) if item.type == "POINTER") if node else ()
    return [value for value in held if isinstance(value, ID)]


def is_animated(socket: NodeSocket) -> bool:
    animation = tree_of(socket).animation_data
    if animation is None:
        return False
    path = socket.path_from_id("default_value")
    return any(curve.data_path == path for curve in all_curves(animation))


def _address(socket: NodeSocket) -> tuple[ID, str]:
    """Where a driver finds a socket's value."""
    tree, path = tree_of(socket), socket.path_from_id("default_value")
    owner = next((item for item in bpy.data.materials if item.node_tree == tree), None)
    return (owner, f"node_tree.{path}") if owner else (tree, path)


def _followed(socket: NodeSocket) -> tuple[ID | None, str] | None:
    """The address that drives an input of ours."""
    animation = tree_of(socket).animation_data
    if animation and animation.drivers and default_of(socket) is not None:
        curve = animation.drivers.find(socket.path_from_id("default_value"))
        if curve and (variables := present(curve.driver).variables):
            target = variables[0].targets[0]
            return target.id, target.data_path.removesuffix("[0]")
    return None


def _follow(socket: NodeSocket, owner: ID, path: str) -> None:
    """By drivers with no expression, which need no Python."""
    curves = socket.driver_add("default_value")
    for index, curve in enumerate(curves if isinstance(curves, list) else [curves]):
        driver = present(curve.driver)
        driver.type = "AVERAGE"
        target = present(driver.variables.new()).targets[0]
        target.id_type = "MATERIAL" if isinstance(owner, bpy.types.Material) else "NODETREE"
        target.id, target.data_path = owner, f"{path}[{index}]" if isinstance(curves, list) else path


def _addresses(plan: NodePlan) -> dict[int, tuple[ID, str]]:
    held = {index: feed for index, feed in plan.inputs.items() if isinstance(feed, NodeSocket)}
    return {index: _address(socket) for index, socket in held.items() if is_animated(socket)}


def _ties(node: Node) -> tuple[list[ID], object]:
    """All by which a node points to data-blocks."""
    return _pointers(node), {index: found for index, item in enumerate(node.inputs) if (found := _followed(item))}


def _set_value(target: NodeSocket, value: Value) -> bool:
    held = default_of(target)
    if held is None or value is None or held == value:
        return False
    set_default(target, value)
    return default_of(target) != held


class Mirror:
    """Those nodes of a tree that follow a plan, by name."""

    def __init__(self, tree: NodeTree, plans: dict[str, NodePlan], is_member: Callable[[Node], bool]) -> None:
        self._tree, self._plans = tree, plans
        self._ties = {name: (_pointers(plan.model), _addresses(plan)) for name, plan in plans.items()}
        members = {node.name: node for node in tree.nodes if is_member(node)}
        self.nodes = {name: node for name, node in members.items() if self._fits(node)}
        self._stale = [node for name, node in members.items() if name not in self.nodes]
        self.added: list[Node] = []

    def _fits(self, node: Node) -> bool:
        plan = self._plans.get(node.name)
        return plan is not None and plan.kind == node.bl_idname and self._ties[node.name] == _ties(node)

    def moves_pointers(self) -> bool:
        """Whether `update` would point to a data-block, or cease to, which only an undo step may."""
        missing = (ties for name, ties in self._ties.items() if name not in self.nodes)
        return any(map(any, missing)) or any(any(_ties(node)) for node in self._stale)

    def update(self) -> bool:
        """Tells whether anything changed."""
        for node in self._stale:
            self._tree.nodes.remove(node)
        has_changed = bool(self._stale)
        for name, plan in self._plans.items():
            has_changed |= self._update_node(name, plan)
        wiring = Wiring(self._tree)
        for name, plan in self._plans.items():
            for index, target in enumerate(self.nodes[name].inputs):
                feed = plan.inputs.get(index)
                has_changed |= wiring.connect(self.output(feed) if isinstance(feed, Port) else None, target)
                if isinstance(feed, float):
                    has_changed |= _set_value(target, feed)
                elif isinstance(feed, NodeSocket) and index not in self._ties[name][1]:
                    has_changed |= _set_value(target, default_of(feed))
        return has_changed

    def output(self, port: Port) -> NodeSocket:
        return (self.nodes.get(port.node) or self._tree.nodes[port.node]).outputs[port.place]

    def _update_node(self, name: str, plan: NodePlan) -> bool:
        is_new = has_changed = name not in self.nodes
        if is_new:
            self.nodes[name] = cast(Node, self._tree.nodes.new(plan.kind))
            self.nodes[name].name, self.nodes[name].select = name, False
            self.added.append(self.nodes[name])
        node = self.nodes[name]
        for key, value in plan.settings.items():
            if getattr(node, key) != value:
                setattr(node, key, value)
                has_changed = True
        if plan.model:
            for _ in range(_SORTING_PASSES):
                if not _copy_settings(plan.model, node):
                    break
                has_changed = True
            if node.type in ("RGB", "NORMAL"):  # These keep their value in an output.
                has_changed |= _set_value(node.outputs[0], default_of(plan.model.outputs[0]))
        for index, address in self._ties[name][1].items() if is_new else ():
            _follow(node.inputs[index], *address)
        return has_changed


def plan_of_copy(node: Node) -> NodePlan:
    """A copy with no input fed yet. A Value node becomes a sum, so that its animation can be followed."""
    if node.type == "VALUE":
        return NodePlan("ShaderNodeMath", {0: node.outputs[0], 1: 0.0}, {"operation": "ADD", "use_clamp": False})
    return NodePlan(node.bl_idname, model=node)
