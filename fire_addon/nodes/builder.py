"""Node groups written as functions. Each is made once per file and upgraded in place by its revision."""

import dataclasses
import inspect
from collections.abc import Callable
from typing import Any

import bpy

from .layout import arrange
from .sockets import Socket, add_node, feed, is_vector

_NAME, _REVISION, _VARIANT = "fire_group", "fire_revision", "fire_variant"
_SOCKET_KINDS = {"VALUE": "Float", "RGBA": "Color", "BOOLEAN": "Bool"}

# Every group that has been declared, by name.
RECIPES: dict[str, "Recipe"] = {}


def group_name(tree: bpy.types.NodeTree) -> str:
    """The name of the recipe that made a group, or nothing."""
    return str(tree.get(_NAME, ""))


def revision_of(tree: bpy.types.NodeTree) -> int:
    return int(tree.get(_REVISION, 0))


class Nodes:
    """Adds nodes to any tree, such as a material's."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def node(self, kind: str, /, *positional: Any, **named: Any) -> Any:
        return add_node(self.tree, kind, *positional, **named)

    def use(self, recipe: "Recipe", /, *positional: Any, **named: Any) -> Socket:
        """Add one of our groups as a node."""
        kind = recipe.tree_type.replace("Tree", "Group")
        return self.node(kind, *positional, node_tree=recipe.tree(), width=180, **named)

    def combine(self, x: Any = 0.0, y: Any = 0.0, z: Any = 0.0) -> Socket:
        return self.node("ShaderNodeCombineXYZ", x, y, z)

    def attribute(self, name: str, kind: str = "GEOMETRY") -> Socket:
        """A shader's Attribute node, as a number. Its other outputs are `["Vector"]` and `["Color"]`."""
        return self.node("ShaderNodeAttribute", attribute_type=kind, attribute_name=name, label=name, width=180)["Fac"]

    def is_seen(self) -> Socket:
        """1 where the camera sees the surface: directly, or through heat haze, glass or a mirror."""
        path = self.node("ShaderNodeLightPath")
        return path["Is Camera Ray"].at_least(path["Is Singular Ray"] * (path["Diffuse Depth"] < 0.5))

    def mix(self, factor: Any, start: Any, end: Any) -> Socket:
        """Blend two numbers, vectors, colours or shaders."""
        types = {item.socket.type for item in (start, end) if isinstance(item, Socket)}
        if "SHADER" in types:
            return self.node("ShaderNodeMixShader", factor, start, end)
        data_type = "RGBA" if "RGBA" in types else "VECTOR" if is_vector(start) or is_vector(end) else "FLOAT"
        return self.node("ShaderNodeMix", factor, start, end, data_type=data_type)


class Group(Nodes):
    """A group under construction. Sockets that it already has are kept, and with them users' values and links."""

    def __init__(self, tree: Any) -> None:
        super().__init__(tree)
        tree.nodes.clear()
        self._inputs, self._outputs = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")

    def _declare(self, name: str, kind: str, side: str, tooltip: str) -> Any:
        for item in self.tree.interface.items_tree:
            if item.item_type == "SOCKET" and item.in_out == side and item.name == name:
                break
        else:
            item = self.tree.interface.new_socket(name, in_out=side, socket_type=f"NodeSocket{kind}")
        item.description = tooltip
        return item

    def input(self, kind: str, name: str, tooltip: str, default: Any = None, **details: Any) -> Socket:
        """An input of any kind: `Shader`, `Geometry`, `Object`, `Bool`, `Int`..."""
        item = self._declare(name, kind, "INPUT", tooltip)
        if subtype := details.pop("subtype", None):
            item.subtype = subtype
            item = self._declare(name, kind, "INPUT", tooltip)  # A new subtype changes the item's class.
        for key, value in details.items():
            setattr(item, key, value)
        if default is not None:
            item.default_value = default
        return Socket(next(socket for socket in self._inputs.outputs if socket.identifier == item.identifier))

    def number(self, name: str, tooltip: str, default: float, low: float, high: float, subtype: str = "") -> Socket:
        return self.input("Float", name, tooltip, default, min_value=low, max_value=high, subtype=subtype)

    def vector(self, name: str, tooltip: str, default: tuple[float, float, float] = (0, 0, 0)) -> Socket:
        return self.input("Vector", name, tooltip, default)

    def factor(self, name: str, tooltip: str, default: float) -> Socket:
        return self.number(name, tooltip, default, 0, 1, "FACTOR")

    def flag(self, name: str, tooltip: str, default: bool) -> Socket:
        return self.input("Bool", name, tooltip, default)

    def colour(self, name: str, tooltip: str, default: tuple[float, float, float] = (0, 0, 0)) -> Socket:
        return self.input("Color", name, tooltip, (*default, 1))

    def output(self, name: str, tooltip: str, value: Socket, kind: str = "") -> None:
        kind = kind or _SOCKET_KINDS.get(value.socket.type, value.socket.type.title())
        item = self._declare(name, kind, "OUTPUT", tooltip)
        feed(next(socket for socket in self._outputs.inputs if socket.identifier == item.identifier), value)


def _fill_new_inputs(tree: Any, known: set[str]) -> None:
    """Blender gives a new input zero, not its default, on the nodes and modifiers that already use the group."""
    defaults = {
        item.identifier: item.default_value
        for item in tree.interface.items_tree
        if hasattr(item, "default_value") and item.identifier not in known
    }
    data: Any = bpy.data
    owned = [owner.node_tree for owner in (*data.materials, *data.worlds, *data.lights) if owner.node_tree]
    for node in (node for user in (*owned, *data.node_groups) for node in user.nodes):
        if getattr(node, "node_tree", None) == tree:
            for socket in node.inputs:
                if socket.identifier in defaults:
                    socket.default_value = defaults[socket.identifier]
    for modifier in (item for obj in data.objects if not obj.library for item in obj.modifiers):
        if getattr(modifier, "node_group", None) == tree:
            for identifier, value in defaults.items():
                if hasattr(getattr(modifier, "properties", None), "inputs"):  # from Blender 5.2
                    stored: Any = getattr(modifier.properties.inputs, identifier, None)
                    if hasattr(stored, "value"):
                        stored.value = value
                elif identifier in modifier:
                    modifier[identifier] = value


@dataclasses.dataclass(frozen=True)
class Recipe:
    name: str
    revision: int
    tree_type: str
    build: Callable[[Group], None]
    variant: str = ""  # names the optional nodes that this Blender has, where the group depends on them

    def matches(self, tree: Any) -> bool:
        return tree is not None and tree.get(_NAME) == self.name

    def nodes_in(self, tree: Any) -> list[Any]:
        """The nodes of `tree` that use this group."""
        return [node for node in tree.nodes if self.matches(getattr(node, "node_tree", None))] if tree else []

    def copies(self) -> list[Any]:
        """This file's own copies, found by stamp, since users rename groups and appending adds `.001`."""
        return [tree for tree in bpy.data.node_groups if self.matches(tree) and not tree.library]

    def is_outdated(self, tree: Any) -> bool:
        revision = revision_of(tree)
        return revision < self.revision or (revision == self.revision and tree.get(_VARIANT, "") != self.variant)

    def upgrade(self) -> bool:
        """Tells whether there was anything to upgrade."""
        outdated = list(filter(self.is_outdated, self.copies()))
        for tree in outdated:
            self.rebuild(tree)
        return bool(outdated)

    def rebuild(self, tree: Any) -> None:
        known = {item.identifier for item in tree.interface.items_tree if item.item_type == "SOCKET"}
        self.build(Group(tree))
        if known:
            _fill_new_inputs(tree, known)
        arrange(tree)
        tree.description = (inspect.getdoc(self.build) or "").split("\n")[0].rstrip(".")
        tree[_NAME], tree[_REVISION], tree[_VARIANT] = self.name, self.revision, self.variant

    def tree(self) -> Any:
        """The group in the open file, made or upgraded if need be."""
        self.upgrade()
        if copies := self.copies():
            return copies[0]
        groups: Any = bpy.data.node_groups
        tree = groups.new(self.name, self.tree_type)
        self.rebuild(tree)
        return tree


def _declarer(tree_type: str) -> Callable[..., Callable[[Callable[[Group], None]], Recipe]]:
    def declare(name: str, revision: int, variant: str = "") -> Callable[[Callable[[Group], None]], Recipe]:
        def register(build: Callable[[Group], None]) -> Recipe:
            RECIPES[name] = Recipe(name, revision, tree_type, build, variant)
            return RECIPES[name]

        return register

    return declare


shader_group = _declarer("ShaderNodeTree")
geometry_group = _declarer("GeometryNodeTree")
