"""Every difference between the Blender versions that the add-on supports."""

from collections.abc import Mapping
from typing import Any, cast

import bpy

VERSION: tuple[int, ...] = tuple(bpy.app.version)
EEVEE = "BLENDER_EEVEE" if VERSION >= (5, 0) else "BLENDER_EEVEE_NEXT"
HAS_SHADER_RAYCAST = VERSION >= (5, 1)
PATH_OPTIONS = {"PATH_SUPPORTS_BLEND_RELATIVE"} if VERSION >= (4, 5) else set()


def node_tree(owner: Any) -> Any:
    """The node tree of a material, world or light, which older versions make only on request."""
    if VERSION < (5, 0):
        owner.use_nodes = True
    return owner.node_tree


def hide_from_shader_raycasts(obj: Any) -> None:
    """Cycles counts a transparent card as an opaque hit."""
    if HAS_SHADER_RAYCAST:
        obj.visible_raycast = False


def _input_identifier(modifier: Any, name: str) -> str:
    for item in modifier.node_group.interface.items_tree:
        if item.item_type == "SOCKET" and item.in_out == "INPUT" and item.name == name:
            return str(item.identifier)
    raise KeyError(f"'{modifier.node_group.name}' has no input '{name}'")


def modifier_input_property(modifier: Any, name: str) -> tuple[Any, str]:
    """The owner and property of a Geometry Nodes modifier's input, for `layout.prop` and `keyframe_insert`."""
    identifier = _input_identifier(modifier, name)
    if VERSION >= (5, 2):
        return getattr(modifier.properties.inputs, identifier), "value"
    return modifier, f'["{identifier}"]'


def modifier_input(modifier: Any, name: str) -> Any:
    owner, path = modifier_input_property(modifier, name)
    return owner.path_resolve(path)


def set_modifier_inputs(modifier: Any, values: Mapping[str, object]) -> None:
    for name, value in values.items():
        identifier = _input_identifier(modifier, name)
        if VERSION >= (5, 2):
            getattr(modifier.properties.inputs, identifier).value = value
        else:
            # These are untyped properties, where an int would replace a float.
            modifier[identifier] = float(cast(float, value)) if isinstance(modifier.get(identifier), float) else value
    modifier.id_data.update_tag()


def uses_nodes(material: Any) -> bool:
    return VERSION >= (5, 0) or bool(material.use_nodes)


def curves_of(owner: Any) -> Any:
    """The F-Curves that animate an object or its data."""
    animation = owner.animation_data
    if VERSION >= (4, 4):
        return animation.action.layers[0].strips[0].channelbag(animation.action_slot).fcurves
    return animation.action.fcurves


def share_action(source: bpy.types.AnimData, target: bpy.types.AnimData) -> None:
    target.action = source.action
    if VERSION >= (4, 4) and source.action:
        target.action_slot = source.action_slot


def march_volumes(scene: bpy.types.Scene) -> bool:
    """Have Cycles step through volumes, as it did before 5.0. Tells whether that was a change."""
    cycles = getattr(scene, "cycles", None)
    if cycles is None or VERSION < (5, 0) or cycles.volume_biased or cycles.is_property_set("volume_biased"):
        return False
    cycles.volume_biased = True
    return True
