"""A volume's material: its temperature picks a colour from the palette, and Fire Volume turns that into light."""

import json
from collections.abc import Collection, Sequence

import bpy
import numpy as np

from ..core.image.palette import stop_colours, to_linear
from ..core.voxel_grid import COOLEST, HOTTEST
from ..nodes.builder import Nodes
from ..nodes.glow import set_stops
from ..nodes.layout import arrange
from ..nodes.sockets import feed
from ..nodes.volume import BLUE, DENSITY, FLAME, TEMPERATURE, volume_shader
from ..settings.flames import FlameSettings
from . import compat
from .stamps import stamp

_BAKED = "fire_baked_look"
_RANGE, _PALETTE = "Temperature Range", "Palette"
_PLACES, _BANDS = (0.1, 0.28, 0.6, 1.0), (0.0, 0.2, 0.36, 0.6)  # of the four colours, on the ramp


def shader_node(material: bpy.types.Material | None) -> bpy.types.Node | None:
    return next(iter(volume_shader.nodes_in(material.node_tree)), None) if material else None


def palette_node(material: bpy.types.Material) -> bpy.types.Node | None:
    return material.node_tree.nodes.get(_PALETTE) if material.node_tree else None


def new_material(name: str) -> bpy.types.Material:
    material = stamp(bpy.data.materials.new(name), "volume")
    nodes = Nodes(compat.node_tree(material))
    nodes.tree.nodes.clear()
    heat = nodes.attribute(TEMPERATURE).remap(0, 1)
    colour = nodes.node("ShaderNodeValToRGB", heat, name=_PALETTE, label=_PALETTE)
    heat.node.name = heat.node.label = _RANGE
    grids = [nodes.attribute(grid) for grid in (FLAME, BLUE, DENSITY)]
    for grid in grids:
        grid.node.name = grid.node.label
    nodes.node("ShaderNodeOutputMaterial", Volume=nodes.use(volume_shader, *grids, colour, heat))
    arrange(nodes.tree)
    return material


def follow_bake(
    material: bpy.types.Material, settings: FlameSettings, grids: Collection[str], places: Sequence[float] = _PLACES
) -> None:
    """Write only what differs from the last bake, so that the user's own edits of the rest stay."""
    look = {
        "kelvin": settings.temperature,
        "palette": [settings.palette == "toon", to_linear(stop_colours(settings)).round(5).tolist()],
        "smoke": to_linear(np.array(settings.smoke_colour)).round(5).tolist(),
    }
    before = json.loads(material.get(_BAKED, "{}"))
    changed = {key for key, value in look.items() if before.get(key) != value}
    nodes = compat.node_tree(material).nodes
    for grid in BLUE, DENSITY:
        if reader := nodes.get(grid):
            reader.mute = grid not in grids  # Cycles then drops all that follows from it.
    if "kelvin" in changed and (heat := nodes.get(_RANGE)):
        feed(heat.inputs[1], COOLEST * settings.temperature)
        feed(heat.inputs[2], HOTTEST * settings.temperature)
    if "palette" in changed and (palette := nodes.get(_PALETTE)):
        shape, places = ("CONSTANT", _BANDS) if settings.palette == "toon" else ("LINEAR", places)
        palette.color_ramp.interpolation = shape
        set_stops(palette.color_ramp, tuple(zip(places, to_linear(stop_colours(settings)), strict=True)))
    if "smoke" in changed and (shader := shader_node(material)):
        feed(shader.inputs["Smoke Color"], look["smoke"])
    material[_BAKED] = json.dumps(look)
