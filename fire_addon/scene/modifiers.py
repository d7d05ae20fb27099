"""Geometry Nodes modifiers that run our groups."""

import math
from collections.abc import Iterable, Mapping
from typing import cast

import bpy

from ..nodes.builder import Recipe
from . import compat
from .access import present


def modifier_of(obj: bpy.types.Object, recipe: Recipe) -> bpy.types.NodesModifier | None:
    """The object's modifier that runs one of our groups."""
    for item in obj.modifiers:
        if isinstance(item, bpy.types.NodesModifier) and recipe.matches(item.node_group):
            return item
    return None


def add_modifier(obj: bpy.types.Object, recipe: Recipe, name: str = "") -> bpy.types.NodesModifier:
    modifier = cast(bpy.types.NodesModifier, present(obj.modifiers.new(name or recipe.name, "NODES")))
    modifier.node_group = recipe.tree()
    return modifier


def has_input(modifier: bpy.types.NodesModifier, name: str) -> bool:
    """A linked group is as old as its library. A local one is upgraded, and so has them all."""
    group = present(modifier.node_group)
    return not group.library or present(group.interface).items_tree.get(name) is not None


def number_input(modifier: bpy.types.NodesModifier, name: str) -> float:
    return cast(float, compat.modifier_input(modifier, name))


def object_input(modifier: bpy.types.NodesModifier, name: str) -> bpy.types.Object | None:
    return cast(bpy.types.Object | None, compat.modifier_input(modifier, name))


def _differs(held: object, value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_differs, cast(Iterable[float], held), value))
    if isinstance(value, float):  # Blender may hold it in single precision.
        return not math.isclose(cast(float, held), value, rel_tol=1e-6)
    return bool(held != value)


def update_inputs(modifier: bpy.types.NodesModifier, values: Mapping[str, object]) -> bool:
    """Set only what differs, since every write makes Blender evaluate the object again. Tells whether any did."""
    known = ((name, value) for name, value in values.items() if has_input(modifier, name))
    changed = {name: value for name, value in known if _differs(compat.modifier_input(modifier, name), value)}
    if changed:
        compat.set_modifier_inputs(modifier, changed)
    return bool(changed)
