"""The objects that show a scene's simulation, and whose they are. Nothing here changes anything."""

from typing import NamedTuple, cast

import bpy

from ...nodes.layer_quads import layer_quads
from .. import compat
from ..modifiers import modifier_of

DISPLAY_KIND = "display"
# On the scene: its display's objects, and the number by which their drivers know it.
PARTS, TOKEN = "fire_display", "fire_display_token"
OWNER = "fire_display_owner"  # on the layers: the id of the scene that they were made for
SUITED = "fire_display_suited"  # on the scene: the render settings that were changed for it
ATLAS_NODE = "Atlas"


class Display(NamedTuple):
    layers: bpy.types.Object  # what the camera sees
    slices: bpy.types.Object  # what mirrors see
    volume: bpy.types.Object

    @property
    def layout(self) -> bpy.types.Image | None:
        return cast(bpy.types.Image | None, self._input("Layout"))

    @property
    def material(self) -> bpy.types.Material | None:
        return cast(bpy.types.Material | None, self._input("Material"))

    @property
    def atlas_node(self) -> bpy.types.ShaderNodeTexImage | None:
        tree = self.material and self.material.node_tree
        return cast(bpy.types.ShaderNodeTexImage | None, tree.nodes.get(ATLAS_NODE)) if tree else None

    def _input(self, name: str) -> object:
        modifier = modifier_of(self.layers, layer_quads)
        return compat.modifier_input(modifier, name) if modifier else None


def listed_parts(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """Those that still exist, by their names in `Display`. A copied scene may list its original's."""
    return {name: obj for name, obj in scene.get(PARTS, {}).items() if obj}


def listed_display(scene: bpy.types.Scene) -> Display | None:
    parts = listed_parts(scene)
    return Display(**parts) if set(parts) == set(Display._fields) and not scene.library else None
