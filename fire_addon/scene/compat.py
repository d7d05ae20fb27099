"""Differences between the Blender versions that the add-on supports."""

from collections.abc import Mapping
from typing import cast

import bpy

from .access import present

VERSION: tuple[int, ...] = tuple(bpy.app.version)
EEVEE = "BLENDER_EEVEE" if VERSION >= (5, 0) else "BLENDER_EEVEE_NEXT"
HAS_SHADER_RAYCAST = VERSION >= (5, 1)
PATH_OPTIONS = {"PATH_SUPPORTS_BLEND_RELATIVE"} if VERSION >= (4, 5) else set()


def node_tree(owner: bpy.types.Material | bpy.types.World | bpy.types.Light) -> bpy.types.ShaderNodeTree:
    """The node tree of a material, world or light, which older versions make only on request."""
    if VERSION < (5, 0):
        owner.use_nodes = True
    return cast(bpy.types.ShaderNodeTree, owner.node_tree)


def hide_from_shader_raycasts(obj: bpy.types.Object) -> None:
    """Cycles counts a transparent card as an opaque hit."""
    if HAS_SHADER_RAYCAST:
        obj.visible_raycast = False


def _input_identifier(modifier: bpy.types.NodesModifier, name: str) -> str:
    group = present(modifier.node_group)
    items = present(group.interface).items_tree
    if getattr(first := items.get(name), "in_out", "") == "INPUT":
        return cast(bpy.types.NodeTreeInterfaceSocket, first).identifier
    for item in items:  # An output or a panel may share the name.
        if isinstance(item, bpy.types.NodeTreeInterfaceSocket) and item.in_out == "INPUT" and item.name == name:
            return item.identifier
    raise KeyError(f"'{group.name}' has no input '{name}'")


def modifier_input_property(modifier: bpy.types.NodesModifier, name: str) -> tuple[bpy.types.bpy_struct, str]:
    """The owner and property of a Geometry Nodes modifier's input, for `layout.prop` and `keyframe_insert`."""
    identifier = _input_identifier(modifier, name)
    if VERSION >= (5, 2):
        return getattr(modifier.properties.inputs, identifier), "value"  # type: ignore[union-attr]
    return modifier, f'["{identifier}"]'


def modifier_input_properties(modifier: bpy.types.NodesModifier) -> list[tuple[bpy.types.bpy_struct, str]]:
    """The same for each input that holds a value."""
    items = present(modifier.node_group.interface).items_tree if modifier.node_group else ()
    identifiers = [item.identifier for item in items if isinstance(item, bpy.types.NodeTreeInterfaceSocket)]
    if VERSION >= (5, 2):
        owners = (getattr(modifier.properties.inputs, key, None) for key in identifiers)  # type: ignore[union-attr]
        return [(owner, "value") for owner in owners if owner and hasattr(owner, "value")]
    return [(modifier, f'["{key}"]') for key in identifiers if modifier.get(key) is not None]


def modifier_input(modifier: bpy.types.NodesModifier, name: str) -> object:
    owner, path = modifier_input_property(modifier, name)
    return owner.path_resolve(path)


def set_modifier_inputs(modifier: bpy.types.NodesModifier, values: Mapping[str, object]) -> None:
    for name, value in values.items():
        if VERSION >= (5, 2):
            setattr(*modifier_input_property(modifier, name), value)
        else:
            # These are untyped properties, where an int would replace a float.
            identifier = _input_identifier(modifier, name)
            modifier[identifier] = float(cast(float, value)) if isinstance(modifier.get(identifier), float) else value
    present(modifier.id_data).update_tag()


def uses_nodes(material: bpy.types.Material) -> bool:
    return VERSION >= (5, 0) or bool(material.use_nodes)


def animation_of(owner: bpy.types.ID | None) -> bpy.types.AnimData | None:
    return cast(bpy.types.AnimData | None, getattr(owner, "animation_data", None))


def _channels(
    action: bpy.types.Action, owner: bpy.types.AnimData | bpy.types.NlaStrip
) -> "bpy.types.ActionChannelbag | None":
    """What holds the curves: before slots, the action itself."""
    if VERSION < (4, 4):
        return cast("bpy.types.ActionChannelbag", action)
    strips = (cast(bpy.types.ActionKeyframeStrip, strip) for layer in action.layers for strip in layer.strips)
    return next((strip.channelbag(owner.action_slot) for strip in strips if owner.action_slot), None)


def action_curves(player: bpy.types.AnimData | bpy.types.NlaStrip | None) -> list[bpy.types.FCurve]:
    channels = _channels(player.action, player) if player and player.action else None
    return list(channels.fcurves) if channels else []


def curves_of(owner: bpy.types.ID) -> list[bpy.types.FCurve]:
    """The F-Curves in a data-block's action."""
    return action_curves(animation_of(owner))


def find_curve(owner: bpy.types.ID, path: str, index: int = 0) -> bpy.types.FCurve | None:
    return next((curve for curve in curves_of(owner) if (curve.data_path, curve.array_index) == (path, index)), None)


def remove_curve(owner: bpy.types.ID, curve: bpy.types.FCurve) -> None:
    animation = present(animation_of(owner))
    present(_channels(present(animation.action), animation)).fcurves.remove(curve)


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


def modifier_sources(modifier: bpy.types.NodesModifier) -> list[bpy.types.ID]:
    """The objects and collections in a Geometry Nodes modifier's inputs."""
    held: list[object] = []
    for item in modifier.node_group.interface.items_tree:  # type: ignore[union-attr]
        if getattr(item, "socket_type", "") in ("NodeSocketObject", "NodeSocketCollection"):
            identifier = cast(bpy.types.NodeTreeInterfaceSocket, item).identifier
            if VERSION >= (5, 2):
                inputs = modifier.properties.inputs  # type: ignore[union-attr]
                held.append(getattr(getattr(inputs, identifier, None), "value", None))
            else:
                held.append(modifier.get(identifier))
    return [value for value in held if isinstance(value, bpy.types.ID)]


def set_quietly(group: bpy.types.PropertyGroup, name: str, value: float) -> None:
    """Without the property's update, after which Blender would evaluate all that depends on the group's owner."""
    stored = group.bl_system_properties_get(do_create=True) if VERSION >= (5, 0) else group
    stored[name] = value  # type: ignore[index]
