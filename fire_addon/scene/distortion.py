"""Flowmap layers in a material, between its UVs and its picture."""

import dataclasses
from typing import cast

import numpy as np
from bpy.types import Image, Material, Node, NodeSocket, Object, Scene, ShaderNodeTexImage

from ..errors import InputError
from ..nodes.builder import Nodes
from ..nodes.distortion import flow_scroll, gradient_view, ripples, uv_distortion
from ..nodes.sockets import Socket, Value, default_of, feed, group_of, node_of, number_of, tree_of
from ..nodes.texels import filtered, match_corners, texel_blend, texel_corners
from ..nodes.time import time
from .access import present
from .card_material import feeder, readers_of, sheet_node
from .cards import card_input, is_card, set_card_inputs
from .layers import FLICKER, LAYER, PAINTED, RIPPLES, adding, editable, surface_inputs, upstream

_PAINTED_BORDER = 0.25  # The painted map reaches this far past the frame, so a flame can be pulled out of it.


def _picture_inputs(material: Material) -> list[NodeSocket]:
    """The UV inputs of the material's picture: a card's sheet, or the image textures that share one UV."""
    tree = editable(material)
    if sheet := sheet_node(material):
        return [sheet.inputs["UV"]]
    textures = [node for node in tree.nodes if node.type == "TEX_IMAGE" and not node.get(LAYER)]
    inputs = [node.inputs[0] for node in textures if any(socket.is_linked for socket in node.outputs)]
    if not inputs:
        raise InputError(f"The material '{material.name}' has no Image Texture to distort.")
    return [socket for socket in inputs if feeder(socket) == feeder(inputs[0])]


def _uv_of(nodes: Nodes, socket: NodeSocket) -> Socket:
    source = feeder(socket)
    return Socket(source) if source else nodes.node("ShaderNodeTexCoord")["UV"]


def _scrolling(nodes: Nodes, uv: Socket, image: Image, scale: float, speed: Value, offset: Value = None) -> Socket:
    scrolled = nodes.use(flow_scroll, uv, scale, speed, nodes.use(time)["Seconds"], offset)
    return filtered(nodes, image, scrolled)


def add_flicker(material: Material, flowmap: Image, strength: float) -> None:
    """Distort the picture by a rising flowmap, most at its tip."""
    readers = _picture_inputs(material)
    with adding(material, FLICKER) as nodes:
        uv = _uv_of(nodes, readers[0])
        own_start = nodes.node("ShaderNodeObjectInfo")["Random"] * (7.3, 3.1, 0)
        flow = _scrolling(nodes, uv, flowmap, 0.9, (0.22, -0.95, 0), own_start)
        gradient = nodes.node("ShaderNodeTexImage", uv, extension="EXTEND", label="Gradient Texture")
        moved = nodes.use(uv_distortion, uv, flow, strength, 1.5, True, False, gradient, label=FLICKER)
        for reader in readers:
            feed(reader, moved)
        if surfaces := surface_inputs(nodes.tree):
            shader = feeder(surfaces[0])
            view = nodes.use(gradient_view, Socket(present(shader)), moved["Gradient"])
            for surface in [surface for surface in surfaces if feeder(surface) == shader]:
                feed(surface, view)


def ripple_nodes(nodes: Nodes, uv: Socket, flowmap: Image, strength: float, rise: float = 0.0) -> Socket:
    first = _scrolling(nodes, uv, flowmap, 1.3, (0.08, -0.02 - rise, 0))
    second = _scrolling(nodes, uv, flowmap, 1.7, (-0.07, 0.05 - 1.7 * rise, 0), (0.37, 0.61, 0))
    return nodes.use(ripples, uv, first, second, strength)


def add_ripples(material: Material, flowmap: Image) -> None:
    readers = _picture_inputs(material)
    with adding(material, RIPPLES) as nodes:
        moved = ripple_nodes(nodes, _uv_of(nodes, readers[0]), flowmap, 0.04)
        for reader in readers:
            feed(reader, moved)


def add_painted_flow(material: Material, flowmap: Image | None) -> None:
    """Push the picture by a flowmap that stands still, ahead of other layers, so a stroke stays where it was drawn."""
    readers = _picture_inputs(material)
    while (node := upstream(readers[0])) and node.get(LAYER) and node.type == "GROUP":
        source = feeder(node.inputs["UV"])
        fellows = readers_of(source) if source else []
        readers = [socket for socket in fellows if node_of(socket).get(LAYER)] or [node.inputs["UV"]]
        readers.sort(key=lambda socket: socket.node != node)
    border = _PAINTED_BORDER if sheet_node(material) else 0
    scale = 1 / (1 + 2 * border)
    with adding(material, PAINTED) as nodes:
        uv = _uv_of(nodes, readers[0])
        placed = nodes.use(flow_scroll, uv, scale, (0, 0, 0), 0, (border * scale, border * scale, 0))
        flow = nodes.node("ShaderNodeTexImage", placed, image=flowmap, label=PAINTED)
        moved = nodes.use(uv_distortion, uv, flow, 0.2, 0, True, label=PAINTED)
        for reader in readers:
            feed(reader, moved)


def flow_texture(socket: NodeSocket) -> ShaderNodeTexImage | None:
    """The Image Texture node that feeds an input, or None."""
    node = upstream(socket)
    if node and texel_blend.matches(group_of(node)):
        node = upstream(node.inputs["Lower Left"])
    return node if isinstance(node, ShaderNodeTexImage) else None


def set_flowmap(texture: ShaderNodeTexImage, image: Image) -> None:
    texture.image = image
    match_corners(tree_of(texture))


def scroll_node(texture: Node) -> Node | None:
    node = upstream(texture.inputs[0])
    if node and texel_corners.matches(group_of(node)):
        node = upstream(node.inputs["UV"])
    return node if node and flow_scroll.matches(group_of(node)) else None


def flow_textures(material: Material) -> list[ShaderNodeTexImage]:
    """Every Image Texture that the material reads as a flowmap."""
    users = uv_distortion.nodes_in(material.node_tree) + ripples.nodes_in(material.node_tree)
    sockets = (socket for node in users for socket in node.inputs if socket.type == "RGBA")
    return [texture for socket in sockets if (texture := flow_texture(socket))]


@dataclasses.dataclass(frozen=True)
class Placement:
    """How a flowmap lies on a picture now: its UV is the picture's x `scale` + `shift`."""

    scale: float = 1.0
    shift: tuple[float, float] | np.ndarray = (0.0, 0.0)
    sense: int = 1  # 1 where the picture moves along the stored vectors, -1 where it moves against them


def _number(node: Node, name: str) -> float:
    return cast(float, default_of(node.inputs[name]))


def placement(distortion: Node, scene: Scene) -> Placement:
    sense = 1 if bool(_number(distortion, "Follow Flow")) == (_number(distortion, "Strength") >= 0) else -1
    scroll = scroll_node(present(flow_texture(distortion.inputs["Flow"])))
    if scroll is None:
        return Placement(sense=sense)
    scale, now = _number(scroll, "Scale"), _number(scroll, "Time")
    speed, offset = (np.array(default_of(scroll.inputs[name])) for name in ("Speed", "Offset"))
    if clock := feeder(scroll.inputs["Time"]):
        per_frame = 1 if clock.name == "Frame" else scene.render.fps_base / scene.render.fps
        now = scene.frame_current_final * per_frame
    return Placement(scale, (speed * now + offset)[:2], sense)


def paintable_distortion(material: Material | None) -> Node | None:
    """The Fire UV Distortion that strokes go to: the painted layer, or one that the user wired up. Or None."""
    nodes = uv_distortion.nodes_in(material.node_tree) if material else []
    nodes = [node for node in nodes if node.get(LAYER) != FLICKER and flow_texture(node.inputs["Flow"])]
    return max(nodes, key=lambda node: node.get(LAYER) == PAINTED, default=None)


def fit_margin(card: Object) -> None:
    """Give a card room for as far as its material can move the picture."""
    material = card.active_material
    if card.library or not is_card(card) or not material or not sheet_node(material):
        return
    users = uv_distortion.nodes_in(material.node_tree) + ripples.nodes_in(material.node_tree)
    margin = min(2.0, sum((abs(number_of(node.inputs["Strength"])) for node in users if not node.mute), 0.0))
    if abs(card_input(card, "Margin") - margin) > 1e-5:
        set_card_inputs(card, {"Margin": margin})
