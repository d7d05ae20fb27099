"""The world's mean light from above and from below, estimated from its nodes. Only a render would know it exactly."""

from typing import cast

import bpy
import numpy as np

from ...nodes.sockets import default_of, node_of, tree_of
from .. import compat
from ..access import copy_of
from ..burning.node_plans import Wiring

# Each value is (2, 3): a colour for the upper and for the lower half.
_UNKNOWN = np.full((2, 3), 0.5)
_DAYLIGHT = np.array([(4.0, 5.0, 7.0), (1.0, 0.9, 0.7)])  # a physical sky under a high sun, without its disc
_PLAIN_SKY = np.array([(0.3, 0.45, 0.7), (0.2, 0.2, 0.2)])
_THUMBNAIL = 32, 16
Groups = tuple[bpy.types.Node, ...]  # that lead to a node, outermost first


def _picture_light(image: bpy.types.Image) -> np.ndarray:
    small = copy_of(image)
    try:
        if not np.array(small.size).all():
            return _UNKNOWN
        small.scale(*_THUMBNAIL)
        pixels = np.array(small.pixels[:]).reshape(*_THUMBNAIL[::-1], -1)[::-1, :, :3]  # type: ignore[index]
        if not small.is_float and small.colorspace_settings and not small.colorspace_settings.is_data:
            pixels = pixels**2.2
    finally:
        bpy.data.images.remove(small)
    weights = np.sin(np.linspace(0, np.pi, 2 * _THUMBNAIL[1] + 1)[1::2])
    return np.asarray((pixels.mean(axis=1) * weights[:, None]).reshape(2, -1, 3).sum(axis=1) / (weights.sum() / 2))


class WorldLight:
    def __init__(self, world: bpy.types.World | None) -> None:
        self._world = world
        self._pictures: dict[bpy.types.Image, np.ndarray] = {}
        self._frame = 0.0

    def at(self, frame: float) -> np.ndarray:
        """(2, 3) radiance. The frame is the animation's."""
        world, self._frame = self._world, frame
        if world is None:
            return np.zeros((2, 3))
        if not (world.node_tree and compat.uses_nodes(world)):  # type: ignore[arg-type]
            return np.tile(world.color[:], (2, 1))
        output = cast(bpy.types.ShaderNodeTree, world.node_tree).get_output_node("ALL")
        light = self._input(output.inputs["Surface"], ()) if output else np.zeros((2, 3))
        return np.asarray(np.maximum(np.nan_to_num(light), 0))

    def _constant(self, socket: bpy.types.NodeSocket) -> np.ndarray:
        if not hasattr(socket, "default_value"):
            return np.zeros((2, 3))
        values = np.array(default_of(socket), float).ravel()[:3]
        for index in range(len(values)):
            if curve := compat.find_curve(tree_of(socket), socket.path_from_id("default_value"), index):
                values[index] = curve.evaluate(self._frame)
        return np.array(np.broadcast_to(values, (2, 3)))

    def _input(self, socket: bpy.types.NodeSocket, groups: Groups) -> np.ndarray:
        source = Wiring(tree_of(socket)).source(socket)
        return self._output(source, groups) if source else self._constant(socket)

    def _output(self, socket: bpy.types.NodeSocket, groups: Groups) -> np.ndarray:
        node = node_of(socket)
        if node.type == "GROUP_INPUT" and groups:
            return self._input(groups[-1].inputs[list(node.outputs).index(socket)], groups[:-1])
        if inner := getattr(node, "node_tree", None):
            ends = [item for item in inner.nodes if item.type == "GROUP_OUTPUT" and item.is_active_output]
            index = list(node.outputs).index(socket)
            return self._input(ends[0].inputs[index], (*groups, node)) if ends else np.zeros((2, 3))
        if node.type in ("RGB", "VALUE"):
            return self._constant(socket)
        if node.type == "LIGHT_PATH":  # What lights smoke is no camera's ray.
            return np.zeros((2, 3))
        if node.type.startswith("TEX_") or node.type == "VALTORGB":
            return self._texture(node)
        given = [item for item in node.inputs if item.enabled]
        values = [self._input(item, groups) for item in given]
        operation = getattr(node, "operation", getattr(node, "blend_type", ""))
        if node.type in ("MIX_SHADER", "MIX", "MIX_RGB"):
            share, first, second = np.clip(values[0], 0, 1), *values[1:3]
            second = {"MULTIPLY": first * second, "ADD": first + second}.get(operation, second)
            return np.asarray(first + share * (second - first))
        if node.type in ("BACKGROUND", "EMISSION") or operation == "MULTIPLY":
            return np.asarray(values[0] * values[1])
        if node.type == "ADD_SHADER" or operation == "ADD":
            return np.asarray(values[0] + values[1])
        return next((value for item, value in zip(given, values, strict=True) if item.type == "RGBA"), _UNKNOWN)

    def _texture(self, node: bpy.types.Node) -> np.ndarray:
        if image := getattr(node, "image", None):
            if image not in self._pictures:
                self._pictures[image] = _picture_light(image)
            return self._pictures[image]
        if isinstance(node, bpy.types.ShaderNodeValToRGB) and node.color_ramp:
            colours = np.array([node.color_ramp.evaluate(at) for at in np.linspace(0, 1, 9)])[:, :3]
            return np.tile(colours.mean(axis=0), (2, 1))
        if not isinstance(node, bpy.types.ShaderNodeTexSky):
            return _UNKNOWN
        if node.sky_type in ("PREETHAM", "HOSEK_WILKIE"):
            return _PLAIN_SKY
        return _DAYLIGHT * float(np.interp(np.degrees(node.sun_elevation), (-6, 0, 10, 40), (0, 0.1, 0.55, 1)))
