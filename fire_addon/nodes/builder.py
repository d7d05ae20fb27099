"""Node groups written as functions. Each is made once per file and upgraded in place by its revision."""

import dataclasses
import inspect
from collections.abc import Callable
from typing import Literal, Protocol, cast, overload

import bpy
from bpy.types import Node, NodeTree, NodeTreeInterfaceSocket

from .batching import batched
from .interfaces import Side, fill_new_inputs, new_socket, sockets_of
from .layout import arrange
from .sharing import sharing_nodes
from .sockets import FinalKind, Socket, Value, add_node, default_of, feed, group_of, is_vector, set_default

_NAME, _REVISION, _VARIANT = "fire_group", "fire_revision", "fire_variant"
_SOCKET_KINDS = {"VALUE": "Float", "RGBA": "Color", "BOOLEAN": "Bool"}

TreeType = Literal["ShaderNodeTree", "GeometryNodeTree"]

# Every group that has been declared, by name.
RECIPES: dict[str, "Recipe"] = {}


def new_group(name: str, tree_type: TreeType) -> NodeTree:
    return cast(NodeTree, bpy.data.node_groups.new(name, tree_type))


def group_name(tree: NodeTree) -> str:
    """The name of the recipe that made a group, or nothing."""
    return str(tree.get(_NAME, ""))


def disown(tree: NodeTree) -> None:
    """No recipe will find this group again."""
    del tree[_NAME]


def revision_of(tree: NodeTree) -> int:
    return int(tree.get(_REVISION, 0))


class Nodes:
    """Adds nodes to any tree, such as a material's."""

    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree

    @overload
    def node(self, kind: FinalKind, /, *positional: Value, **named: Value) -> Node: ...  # type: ignore[overload-overlap]
    @overload
    def node(self, kind: str, /, *positional: Value, **named: Value) -> Socket: ...
    def node(self, kind: str, /, *positional: Value, **named: Value) -> Socket | Node:
        return add_node(self.tree, kind, *positional, **named)

    def use(self, recipe: "Recipe", /, *positional: Value, **named: Value) -> Socket:
        """Add one of our groups as a node."""
        kind = recipe.tree_type.replace("Tree", "Group")
        return self.node(kind, *positional, node_tree=recipe.tree(), width=180, **named)

    def combine(self, x: Value = 0.0, y: Value = 0.0, z: Value = 0.0) -> Socket:
        return self.node("ShaderNodeCombineXYZ", x, y, z)

    def attribute(self, name: str, kind: str = "GEOMETRY") -> Socket:
        """A shader's Attribute node, as a number. Its other outputs are `["Vector"]` and `["Color"]`."""
        return self.node("ShaderNodeAttribute", attribute_type=kind, attribute_name=name, label=name, width=180)["Fac"]

    def is_seen(self) -> Socket:
        """1 where the camera sees the surface: directly, or through heat haze, glass or a mirror."""
        path = self.node("ShaderNodeLightPath")
        return path["Is Camera Ray"].at_least(path["Is Singular Ray"] * (path["Diffuse Depth"] < 0.5))

    def mix(self, factor: Value, start: Value, end: Value) -> Socket:
        """Blend two numbers, vectors, colours or shaders."""
        types = {item.type for item in (start, end) if isinstance(item, Socket)}
        if "SHADER" in types:
            return self.node("ShaderNodeMixShader", factor, start, end)
        data_type = "RGBA" if "RGBA" in types else "VECTOR" if is_vector(start) or is_vector(end) else "FLOAT"
        return self.node("ShaderNodeMix", factor, start, end, data_type=data_type)


class Group(Nodes):
    """A group under construction. Sockets that it already has are kept, and with them users' values and links."""

    def __init__(self, tree: NodeTree) -> None:
        super().__init__(tree)
        tree.nodes.clear()
        self._inputs, self._outputs = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")

    def _declare(self, name: str, kind: str, side: Side, tooltip: str) -> NodeTreeInterfaceSocket:
        item = next((item for item in sockets_of(self.tree, side) if item.name == name), None)
        item = item or new_socket(self.tree, name, kind, side)
        item.description = tooltip
        return item

    def input(self, kind: str, name: str, tooltip: str, default: Value = None, **details: Value) -> Socket:
        """An input of any kind: `Shader`, `Geometry`, `Object`, `Bool`, `Int`..."""
        item = self._declare(name, kind, "INPUT", tooltip)
        if subtype := details.pop("subtype", None):
            item.subtype = subtype  # type: ignore[attr-defined]
            item = self._declare(name, kind, "INPUT", tooltip)  # A new subtype changes the item's class.
        for key, value in details.items():
            setattr(item, key, value)
        if default is not None:
            set_default(item, default)
        return Socket(next(socket for socket in self._inputs.outputs if socket.identifier == item.identifier))

    def passed_on(self, recipe: "Recipe") -> tuple[Socket, dict[str, Socket]]:
        """Takes on the inputs of another group, and feeds it with them. Gives its node, and those inputs by name.

        Blender sets up every node of a modifier's own group on each frame, and those of an inner group only if it runs.
        """
        inputs = {
            item.name: self.input(
                item.socket_type.removeprefix("NodeSocket"), item.name, item.description, default_of(item),
                hide_in_modifier=item.hide_in_modifier,
            )
            for item in sockets_of(recipe.tree(), "INPUT")
        }  # fmt: skip
        return self.use(recipe, **inputs), inputs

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
        kind = kind or _SOCKET_KINDS.get(value.type, value.type.title())
        item = self._declare(name, kind, "OUTPUT", tooltip)
        feed(next(socket for socket in self._outputs.inputs if socket.identifier == item.identifier), value)


@dataclasses.dataclass(frozen=True)
class Recipe:
    name: str
    revision: int
    tree_type: TreeType
    build: Callable[[Group], None]
    variant: str = ""  # names the optional nodes that this Blender has, where the group depends on them

    def matches(self, tree: NodeTree | None) -> bool:
        return tree is not None and tree.get(_NAME) == self.name

    def nodes_in(self, tree: NodeTree | None) -> list[Node]:
        """The nodes of `tree` that use this group."""
        return [node for node in tree.nodes if self.matches(group_of(node))] if tree else []

    def copies(self) -> list[NodeTree]:
        """This file's own copies, found by stamp, since users rename groups and appending adds `.001`."""
        return [tree for tree in bpy.data.node_groups if self.matches(tree) and not tree.library]

    def is_outdated(self, tree: NodeTree) -> bool:
        revision = revision_of(tree)
        return revision < self.revision or (revision == self.revision and tree.get(_VARIANT, "") != self.variant)

    def upgrade(self) -> bool:
        """Tells whether there was anything to upgrade."""
        outdated = list(filter(self.is_outdated, self.copies()))
        for tree in outdated:
            self.rebuild(tree)
        return bool(outdated)

    def rebuild(self, tree: NodeTree) -> None:
        known = {item.identifier for item in sockets_of(tree)}
        with batched(tree), sharing_nodes(tree):
            self.build(Group(tree))
        if known:
            fill_new_inputs(tree, known)
        arrange(tree)
        tree.description = (inspect.getdoc(self.build) or "").split("\n")[0].rstrip(".")
        tree[_NAME], tree[_REVISION], tree[_VARIANT] = self.name, self.revision, self.variant

    def tree(self) -> NodeTree:
        """The group in the open file, made or upgraded if need be."""
        self.upgrade()
        if copies := self.copies():
            return min(copies, key=lambda tree: (revision_of(tree) != self.revision, tree.session_uid))
        tree = new_group(self.name, self.tree_type)
        self.rebuild(tree)
        return tree


class _Declarer(Protocol):
    def __call__(self, name: str, revision: int, variant: str = "") -> Callable[[Callable[[Group], None]], Recipe]: ...


def _declarer(tree_type: TreeType) -> _Declarer:
    def declare(name: str, revision: int, variant: str = "") -> Callable[[Callable[[Group], None]], Recipe]:
        def register(build: Callable[[Group], None]) -> Recipe:
            RECIPES[name] = Recipe(name, revision, tree_type, build, variant)
            return RECIPES[name]

        return register

    return declare


shader_group = _declarer("ShaderNodeTree")
geometry_group = _declarer("GeometryNodeTree")
