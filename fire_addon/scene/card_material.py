"""A card's material: its sheet, faded where it meets a surface, and turned into light."""

from typing import cast

import bpy
from bpy.types import Material, NodeSocket, ShaderNodeGroup

from ..nodes.builder import Nodes
from ..nodes.card import card_info, face_viewport
from ..nodes.flame_light import flame_light
from ..nodes.layout import arrange
from ..nodes.sheet import Sheet, is_sheet_group, sheet_group, sheet_of
from ..nodes.smoke_light import smoke_light
from ..nodes.sockets import Socket, Value, default_of, feed, group_of
from ..nodes.soft_particle import soft_particle
from . import compat
from .access import copy_of, present

_FIRE_NAME = "fire_name"
_END_FADE = "End Fade"
_SOLID_VIEW_COLOUR = (1.0, 0.35, 0.05, 0.6)


def sheet_node(material: Material | None) -> ShaderNodeGroup | None:
    """The node that plays the material's sheet, or None."""
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return next((cast(ShaderNodeGroup, node) for node in nodes if is_sheet_group(group_of(node))), None)


def fire_name(material: Material) -> str:
    return str(material.get(_FIRE_NAME, ""))


def feeder(socket: NodeSocket) -> NodeSocket | None:
    return socket.links[0].from_socket if socket.links else None


def readers_of(socket: NodeSocket) -> list[NodeSocket]:
    return [present(link.to_socket) for link in socket.links or ()]


def source_of(socket: NodeSocket) -> Value:
    """What feeds an input: a Socket, or its own value."""
    source = feeder(socket)
    return Socket(source) if source else default_of(socket)


def blend_softly(material: Material) -> None:
    """EEVEE gives a Dithered material no depth to fade by."""
    material.surface_render_method = "BLENDED"


def new_material(sheet: Sheet, name: str, size: float) -> Material:
    material = bpy.data.materials.new(name)
    material[_FIRE_NAME] = name
    material.diffuse_color = _SOLID_VIEW_COLOUR  # type: ignore[assignment]
    material.displacement_method, material.max_vertex_displacement = "DISPLACEMENT", size
    blend_softly(material)
    nodes = Nodes(compat.node_tree(material))
    nodes.tree.nodes.clear()
    info = nodes.use(card_info)
    timing = (info[setting] for setting in ("Start Frame", "Speed", "Phase", "Random Phase"))
    frame = nodes.node("ShaderNodeGroup", info["UV"], *timing, node_tree=sheet_group(sheet, name), width=180)
    alpha = frame["Alpha"] * nodes.use(soft_particle, info["Soft Distance"], Near_Fade=size / 4) * info[_END_FADE]
    alpha.node.name = alpha.node.label = _END_FADE
    alpha.node.mute = not sheet.tiles
    nodes.node(
        "ShaderNodeOutputMaterial",
        nodes.use(flame_light, Color=frame, Alpha=alpha),
        Displacement=nodes.use(face_viewport),
    )
    arrange(nodes.tree)
    return material


def replace_sheet(material: Material, sheet: Sheet, name: str) -> None:
    """Play another sheet and keep every other node. The old images go, unless something else uses them."""
    node = present(sheet_node(material))
    group = present(node.node_tree)
    old = sheet_of(group)
    if group.users > 1 or group.library:
        group = node.node_tree = copy_of(group)
    sheet_group(sheet, name, group)
    for image in old.image, old.motion:
        if image and not image.users:
            bpy.data.images.remove(image)
    if ends := present(material.node_tree).nodes.get(_END_FADE):
        ends.mute = not sheet.tiles
    if fire_name(material) != name:
        material[_FIRE_NAME], material.name, group.name = name, name, f"{name} Sheet"


def take_scene_light(material: Material, keep_flames: bool = True) -> None:
    """Put Fire Smoke Light after the flame's own light, unless it is there."""
    tree = present(material.node_tree)
    if smoke_light.nodes_in(tree):
        return
    for flame in flame_light.nodes_in(tree):
        readers = readers_of(flame.outputs[0])
        picture = (source_of(flame.inputs[name]) for name in ("Color", "Alpha"))
        lit = Nodes(tree).use(smoke_light, Socket(flame.outputs[0]), *picture, Keep_Flames=keep_flames)
        for reader in readers:
            feed(reader, lit)
    arrange(tree)
