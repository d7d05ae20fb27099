"""Which objects and node groups other data draws on."""

from collections.abc import Iterator
from typing import cast

import bpy
from bpy.types import Collection, Material, NodeTree, Object

from ..nodes.builder import Recipe, group_name
from . import compat

_SOURCE_TYPES = "OBJECT", "COLLECTION"


class GroupSearch:
    """Looks for some of our groups in materials, at any depth. It remembers what it has seen, so do not keep it."""

    def __init__(self, *recipes: Recipe) -> None:
        self._recipes = recipes
        self._known: dict[NodeTree, bool] = {}

    def _in_tree(self, tree: NodeTree | None) -> bool:
        if tree is None:
            return False
        if tree not in self._known:
            inner = (getattr(node, "node_tree", None) for node in tree.nodes)
            self._known[tree] = any(recipe.matches(tree) for recipe in self._recipes) or any(map(self._in_tree, inner))
        return self._known[tree]

    def in_material(self, material: Material | None) -> bool:
        return material is not None and self._in_tree(material.node_tree)


def objects_in(source: object) -> Iterator[Object]:
    if isinstance(source, Object):
        yield source
    elif isinstance(source, Collection):
        yield from source.all_objects


class ModifierSources:
    """Finds the objects that modifiers read. It remembers what it has seen, so do not keep it."""

    def __init__(self) -> None:
        self._known: dict[NodeTree, set[Object]] = {}

    def _of_tree(self, tree: NodeTree) -> set[Object]:
        if tree not in self._known:
            found = self._known[tree] = set()
            for node in () if group_name(tree) else tree.nodes:  # Ours read objects only through their inputs.
                held = [getattr(item, "default_value", None) for item in node.inputs if item.type in _SOURCE_TYPES]
                for source in *held, getattr(node, "object", None), getattr(node, "collection", None):
                    found.update(objects_in(source))
                if inner := getattr(node, "node_tree", None):
                    found.update(self._of_tree(inner))
        return self._known[tree]

    def of_nodes(self, obj: Object, with_ours: bool = True) -> set[Object]:
        found: set[Object] = set()
        for modifier in (cast(bpy.types.NodesModifier, item) for item in obj.modifiers if item.type == "NODES"):
            if modifier.node_group and (with_ours or not group_name(modifier.node_group)):
                found.update(self._of_tree(modifier.node_group))
                for source in compat.modifier_sources(modifier):
                    found.update(objects_in(source))
        return found

    def of_all(self, obj: Object) -> set[Object]:
        sources = (getattr(item, key, None) for item in obj.modifiers for key in ("object", "target", "collection"))
        return self.of_nodes(obj).union(*map(objects_in, sources))
