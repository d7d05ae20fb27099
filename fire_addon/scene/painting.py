"""Finds the flowmap that a stroke belongs to, and paints it."""

import bpy
import numpy as np
from bpy.types import Image, Object, Scene

from ..core.flow.brush import Step, paint
from ..core.flow.encoding import as_flow, red_green
from ..nodes.distortion import uv_distortion
from ..settings.flowmaps import BrushSettings
from . import paint_history
from .access import present
from .canvases import require_uvs
from .distortion import (
    Placement,
    add_painted_flow,
    fit_margin,
    flow_texture,
    flow_textures,
    paintable_distortion,
    placement,
    set_flowmap,
)
from .flowmaps import blank_flowmap, paintable
from .images import read_pixels, write_pixels
from .layers import PAINTED, editable, layer_nodes, remove_layer

_PAINTED_SIZE = 512


def mended(image: Image) -> Image:
    """`image` as a float, Non-Color flowmap. If that takes a copy, materials that read it as flow get the copy."""
    sound = paintable(image)
    for material in bpy.data.materials if sound != image else ():
        for texture in [] if material.library else flow_textures(material):
            if texture.image == image:
                set_flowmap(texture, sound)
    return sound


def flowmap_on(obj: Object | None) -> Image:
    """The flowmap that strokes on an object go to. It gets a painted layer if it has none."""
    material = require_uvs(obj).active_material
    editable(material)
    material = present(material)
    if paintable_distortion(material) is None:
        if layer_nodes(material, PAINTED):
            remove_layer(material, PAINTED)
        add_painted_flow(material, None)
        for user in bpy.data.objects:
            if user.active_material == material:
                fit_margin(user)
    texture = present(flow_texture(present(paintable_distortion(material)).inputs["Flow"]))
    texture.image = texture.image or blank_flowmap(f"{material.name} {PAINTED}", _PAINTED_SIZE, _PAINTED_SIZE)
    return mended(texture.image)


def flat_placement(image: Image | None, scene: Scene) -> Placement:
    """For strokes on the flowmap itself. They too move the picture their way, in the first material that uses it."""
    for material in bpy.data.materials:
        for node in uv_distortion.nodes_in(material.node_tree):
            if (texture := flow_texture(node.inputs["Flow"])) and texture.image == image:
                return Placement(sense=placement(node, scene).sense)
    return Placement()


class Painting:
    """A flowmap's pixels while they are painted. It holds no Blender data, since undo would free it."""

    def __init__(self, image: Image) -> None:
        self.pixels, self.token = read_pixels(image), paint_history.token_of(image)

    def begin_stroke(self, image: Image) -> None:
        self.pixels = read_pixels(image)
        paint_history.before_stroke(image, self.pixels)

    def move(
        self, start: np.ndarray, end: np.ndarray, axes: np.ndarray, where: Placement, brush: BrushSettings,
        pressure: float = 1.0,
    ) -> None:  # fmt: skip
        """Draw between two UVs of the picture. `axes` holds two radii of the brush, as in `Step`."""
        travel = complex(*(end - start))
        if brush.tool == "push" and not travel:
            return
        axes = axes * where.scale * (pressure if brush.pressure_radius else 1)
        strength = brush.strength * (pressure if brush.pressure_strength else 1)
        direction = where.sense * travel / (abs(travel) or 1)
        start, end = (uv * where.scale + where.shift for uv in (start, end))
        # A step covers at most one lap of the map, so a long one goes in pieces.
        pieces = int(np.nan_to_num(np.abs(end - start).max() * 4).clip(0, 64)) + 1
        places = np.linspace(start, end, pieces + 1)
        for index in range(pieces):
            paint(
                self.pixels,
                Step(places[index], places[index + 1], axes, direction, brush.tool, strength, brush.falloff),
            )

    def show(self, image: Image) -> None:
        write_pixels(image, self.pixels)

    def end_stroke(self, image: Image) -> None:
        self.show(image)
        paint_history.after_stroke(image, self.pixels)
        self.token = paint_history.token_of(image)

    def motion_at(self, uv: np.ndarray, where: Placement) -> np.ndarray:
        """Which way the picture is moved at (n, 2) of its UVs, as (n, 2) vectors."""
        height, width, _ = self.pixels.shape
        columns, rows = np.floor((uv * where.scale + where.shift) % 1 * (width, height)).astype(int).T
        flow = as_flow(red_green(self.pixels)[rows % height, columns % width]) * where.sense
        return np.column_stack([flow.real, flow.imag])
