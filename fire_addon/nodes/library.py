"""Every group that this package declares."""

import importlib
import pkgutil

import bpy

from .builder import RECIPES, Recipe, group_name
from .sheet import upgrade_sheet_groups


def all_recipes() -> list[Recipe]:
    for module in pkgutil.walk_packages(importlib.import_module(str(__package__)).__path__, f"{__package__}."):
        importlib.import_module(module.name)
    return sorted(RECIPES.values(), key=lambda recipe: recipe.name)


def shader_recipes() -> list[Recipe]:
    return [recipe for recipe in all_recipes() if recipe.tree_type == "ShaderNodeTree"]


def upgrade_all() -> bool:
    """Rebuild, in place, each group that an older release or another Blender made. Tells whether there was one."""
    recipes = all_recipes() if any(map(group_name, bpy.data.node_groups)) else []
    return any([*(recipe.upgrade() for recipe in recipes), upgrade_sheet_groups()])
