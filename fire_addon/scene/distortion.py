"""Flowmap layers in a material, between its UVs and its picture."""

import dataclasses
from typing import Any

import numpy as np

from ..errors import InputError
from ..nodes.builder import Nodes
from ..nodes.distortion import flow_scroll, gradient_view, ripples, uv_distortion
from ..nodes.sockets import Socket, feed, number_of
from ..nodes.texels import filtered, match_corners, texel_blend, texel_corners
from ..nodes.time import time
from . import compat
from .card_material import sheet_node, source_of
from .cards import card_modifier, is_card
from .layers import FLICKER, LAYER, PAINTED, RIPPLES, adding, editable, feeder, surface_inputs, upstream

_PAINTED_BORDER = 0.25  # The painted map reaches this far past the frame, so a flame can be pulled out of it.


def _picture_inputs(material: Any) -> list[Any]:
    """The UV inputs of the material's picture: a card's sheet, or the image textures that share one UV."""
    tree = editable(material)
    if sheet := sheet_node(material):
        return [sheet.inputs["UV"]]
    textures = [node for node in tree.nodes if node.type == "TEX_IMAGE" and LAYER not in node]
    inputs = [node.inputs[0] for node in textures if any(socket.is_linked for socket in node.outputs)]
    if not inputs:
        raise InputError(f"The material '{material.name}' has no Image Texture to distort.")
    return [socket for socket in inputs if feeder(socket) == feeder(inputs[0])]


def _uv_of(nodes: Nodes, socket: Any) -> Socket:
    return source_of(socket) if socket.is_linked else nodes.node("ShaderNodeTexCoord")["UV"]


def _scrolling(nodes: Nodes, uv: Socket, image: Any, scale: float, speed: Any, offset: Any = None) -> Socket:
    scrolled = nodes.use(flow_scroll, uv, scale, speed, nodes.use(time)["Seconds"], offset)
    return filtered(nodes, image, scrolled)


def add_flicker(material: Any, flowmap: Any, strength: float) -> None:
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
            view = nodes.use(gradient_view, Socket(shader), moved["Gradient"])
            for surface in [surface for surface in surfaces if feeder(surface) == shader]:
                feed(surface, view)


def ripple_nodes(nodes: Nodes, uv: Socket, flowmap: Any, strength: float, rise: float = 0.0) -> Socket:
    first = _scrolling(nodes, uv, flowmap, 1.3, (0.08, -0.02 - rise, 0))
    second = _scrolling(nodes, uv, flowmap, 1.7, (-0.07, 0.05 - 1.7 * rise, 0), (0.37, 0.61, 0))
    return nodes.use(ripples, uv, first, second, strength)


def add_ripples(material: Any, flowmap: Any) -> None:
    readers = _picture_inputs(material)
    with adding(material, RIPPLES) as nodes:
        moved = ripple_nodes(nodes, _uv_of(nodes, readers[0]), flowmap, 0.04)
        for reader in readers:
            feed(reader, moved)


def add_painted_flow(material: Any, flowmap: Any) -> None:
    """Push the picture by a flowmap that stands still, ahead of other layers, so a stroke stays where it was drawn."""
    readers = _picture_inputs(material)
    while (node := upstream(readers[0])) and LAYER in node and node.type == "GROUP":
        source = feeder(node.inputs["UV"])
        links = source.links if source else node.inputs["UV"].links
        readers = [link.to_socket for link in links if LAYER in link.to_node] or [node.inputs["UV"]]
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


def flow_texture(socket: Any) -> Any:
    """The Image Texture node that feeds an input, or None."""
    node = upstream(socket)
    if texel_blend.matches(getattr(node, "node_tree", None)):
        node = upstream(node.inputs["Lower Left"])
    return node if node and node.type == "TEX_IMAGE" else None


def set_flowmap(texture: Any, image: Any) -> None:
    texture.image = image
    match_corners(texture.id_data)


def scroll_node(texture: Any) -> Any:
    node = upstream(texture.inputs[0])
    if texel_corners.matches(getattr(node, "node_tree", None)):
        node = upstream(node.inputs["UV"])
    return node if flow_scroll.matches(getattr(node, "node_tree", None)) else None


def flow_textures(material: Any) -> list[Any]:
    """Every Image Texture that the material reads as a flowmap."""
    users = uv_distortion.nodes_in(material.node_tree) + ripples.nodes_in(material.node_tree)
    sockets = (socket for node in users for socket in node.inputs if socket.type == "RGBA")
    return [texture for socket in sockets if (texture := flow_texture(socket))]


@dataclasses.dataclass(frozen=True)
class Placement:
    """How a flowmap lies on a picture now: its UV is the picture's x `scale` + `shift`."""

    scale: float = 1.0
    shift: Any = (0.0, 0.0)
    sense: int = 1  # 1 where the picture moves along the stored vectors, -1 where it moves against them


def placement(distortion: Any, scene: Any) -> Placement:
    follows = distortion.inputs["Follow Flow"].default_value
    sense = 1 if follows == (distortion.inputs["Strength"].default_value >= 0) else -1
    scroll = scroll_node(flow_texture(distortion.inputs["Flow"]))
    if scroll is None:
        return Placement(sense=sense)
    scale, speed, now, offset = (scroll.inputs[name].default_value for name in ("Scale", "Speed", "Time", "Offset"))
    if clock := feeder(scroll.inputs["Time"]):
        per_frame = 1 if clock.name == "Frame" else scene.render.fps_base / scene.render.fps
        now = scene.frame_current_final * per_frame
    return Placement(scale, (np.array(speed) * now + offset)[:2], sense)


def paintable_distortion(material: Any) -> Any:
    """The Fire UV Distortion that strokes go to: the painted layer, or one that the user wired up. Or None."""
    nodes = uv_distortion.nodes_in(material.node_tree) if material else []
    nodes = [node for node in nodes if node.get(LAYER) != FLICKER and flow_texture(node.inputs["Flow"])]
    return max(nodes, key=lambda node: node.get(LAYER) == PAINTED, default=None)


def fit_margin(card: Any) -> None:
    """Give a card room for as far as its material can move the picture."""
    material = card.active_material
    if card.library or not is_card(card) or not sheet_node(material):
        return
    users = uv_distortion.nodes_in(material.node_tree) + ripples.nodes_in(material.node_tree)
    margin = min(2.0, sum((abs(number_of(node.inputs["Strength"])) for node in users if not node.mute), 0.0))
    if abs(compat.modifier_input(card_modifier(card), "Margin") - margin) > 1e-5:
        compat.set_modifier_inputs(card_modifier(card), {"Margin": margin})
