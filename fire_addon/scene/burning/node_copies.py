"""A Mid-Burn or Burnt material's surface as a node group, since one material cannot use another."""

import zlib

import bpy
from bpy.types import Material, NodeSocket, NodeTree

from ...nodes.builder import new_group
from ...nodes.interfaces import new_socket
from ...nodes.layout import arrange
from ...nodes.sockets import node_of, tree_of
from ..stamps import is_ours, stamp
from .node_plans import Feed, Mirror, NodePlan, Port, Wiring, plan_of_copy, port_of
from .render_outputs import own_surface

_SOURCE, _NUMBER = "fire_source", "fire_number"
_NUMBERS = 1_000_000  # A shader's floats tell this many apart.


def state_source(tree: NodeTree) -> Material | None:
    """The material that a group copies."""
    return tree.get(_SOURCE)


def state_groups() -> dict[Material, NodeTree]:
    """This file's own groups, by the material that each copies."""
    sources = ((state_source(tree), tree) for tree in bpy.data.node_groups if is_ours(tree, "state"))
    return {source: tree for source, tree in sources if source}


def _first_number(material: Material) -> int:
    """Scattered, so that those of two libraries hardly ever meet."""
    return zlib.crc32(material.name.encode()) % _NUMBERS + 1


def _numbers() -> dict[NodeTree, int]:
    """Linked groups come first, since their numbers cannot change."""
    trees = sorted((tree for tree in bpy.data.node_groups if state_source(tree)), key=lambda tree: not tree.library)
    return {tree: tree.get(_NUMBER) or _first_number(tree[_SOURCE]) for tree in trees}


def state_number(material: Material | None) -> float:
    """Lets an object pick its own state among those of all the objects that share a material."""
    if material is None:
        return 0.0
    return float(next((number for tree, number in _numbers().items() if state_source(tree) == material), 0))


def number_states() -> bool:
    """Give each copied material a number of its own, which outlasts its name. Tells whether that was a change."""
    taken: dict[Material, int] = {}
    has_changed = False
    for tree, number in _numbers().items():
        source = tree[_SOURCE]
        while not tree.library and source not in taken and number in taken.values():
            number = number % _NUMBERS + 1
        number = taken.setdefault(source, number)
        if not tree.library and tree.get(_NUMBER) != number:
            tree[_NUMBER], has_changed = number, True
    return has_changed


def new_state_group(material: Material) -> NodeTree:
    tree = new_group(f".Fire State {material.name}", "ShaderNodeTree")
    stamp(tree, "state")
    new_socket(tree, "Shader", "Shader", "OUTPUT")
    tree.nodes.new("NodeGroupOutput")
    tree[_SOURCE] = material
    return tree


def _plan(surface: NodeSocket | None) -> tuple[dict[str, NodePlan], Feed | None]:
    """Copies of the nodes that feed an input, and what feeds it."""
    plans: dict[str, NodePlan] = {}
    if surface is None:
        return plans, None
    wiring = Wiring(tree_of(surface))

    def copied(target: NodeSocket) -> Feed:
        if (output := wiring.source(target)) is None:
            return target
        node = node_of(output)
        if node.name not in plans:
            plan = plans[node.name] = plan_of_copy(node)
            plan.inputs.update(enumerate(map(copied, node.inputs)))
        return port_of(output)

    return plans, copied(surface)


class StateCopy:
    """Brings a group up to date with its material."""

    def __init__(self, material: Material, tree: NodeTree) -> None:
        plans, self._shader = _plan(own_surface(material))
        self._tree, self._mirror = tree, Mirror(tree, plans, lambda node: node.type != "GROUP_OUTPUT")

    def moves_pointers(self) -> bool:
        return self._mirror.moves_pointers()

    def update(self) -> bool:
        """Tells whether anything changed."""
        has_changed = self._mirror.update()
        shader = self._mirror.output(self._shader) if isinstance(self._shader, Port) else None
        for node in self._tree.nodes:
            if node.type == "GROUP_OUTPUT":
                has_changed |= Wiring(self._tree).connect(shader, node.inputs[0])
        if self._mirror.added:
            arrange(self._tree)
        return has_changed
