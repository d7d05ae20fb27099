"""Materials for the demos."""

import bpy

from ...nodes.builder import Nodes
from ...nodes.layout import arrange
from ...nodes.sockets import Value
from .. import compat
from .shapes import Triple


def _new(name: str) -> tuple[bpy.types.Material, Nodes]:
    material = bpy.data.materials.new(name)
    nodes = Nodes(compat.node_tree(material))
    nodes.tree.nodes.clear()
    return material, nodes


def _finish(nodes: Nodes, **inputs: Value) -> None:
    nodes.node("ShaderNodeOutputMaterial", nodes.node("ShaderNodeBsdfPrincipled", **inputs))
    arrange(nodes.tree)


def plain(name: str, colour: Triple, roughness: float = 0.7) -> bpy.types.Material:
    material, nodes = _new(name)
    material.diffuse_color = (*colour, 1)  # type: ignore[assignment]
    _finish(nodes, Base_Color=(*colour, 1), Roughness=roughness)
    return material


def mottled(name: str, colours: tuple[Triple, Triple], scale: Triple, depth: float) -> bpy.types.Material:
    """Earth, stone or bark, with about `scale` patches in a metre along each axis, and bumps of this depth."""
    material, nodes = _new(name)
    material.diffuse_color = (*colours[1], 1)  # type: ignore[assignment]
    place = nodes.node("ShaderNodeTexCoord")["Object"] * scale
    patches = nodes.node("ShaderNodeTexNoise", Vector=place, Scale=1.0, Detail=6.0, Roughness=0.72)
    colour = nodes.mix(patches.remap(0.35, 0.65), *colours)
    bump = nodes.node("ShaderNodeBump", Strength=0.9, Distance=depth, Height=patches)
    _finish(nodes, Base_Color=colour, Roughness=0.9, Specular_IOR_Level=0.15, Normal=bump)
    return material


def wet_paving(name: str) -> bpy.types.Material:
    material, nodes = _new(name)
    place = nodes.node("ShaderNodeNewGeometry")["Position"]
    slabs = nodes.node(
        "ShaderNodeTexBrick", place, (0.05, 0.05, 0.055), (0.03, 0.03, 0.035), (0.01, 0.01, 0.01), Scale=1.0,
        Mortar_Size=0.008, Mortar_Smooth=0.6, Brick_Width=0.9, Row_Height=0.6,
    )  # fmt: skip
    dry = nodes.node("ShaderNodeTexNoise", Vector=place, Scale=0.7, Detail=4.0).remap(0.48, 0.62)
    bump = nodes.node("ShaderNodeBump", Strength=dry * 0.5 + 0.05, Distance=0.006, Height=1 - slabs["Fac"])
    _finish(nodes, Base_Color=slabs, Roughness=dry * 0.25 + 0.04, Specular_IOR_Level=1.0, Normal=bump)
    return material


def masonry(
    name: str, colours: tuple[Triple, Triple, Triple], block: tuple[float, float], upright: bool
) -> bpy.types.Material:
    material, nodes = _new(name)
    place = nodes.node("ShaderNodeNewGeometry")["Position"]
    bricks = nodes.node(
        "ShaderNodeTexBrick", nodes.combine(place.x, place.z) if upright else place, *colours, Scale=1.0,
        Mortar_Size=0.005, Mortar_Smooth=0.5, Brick_Width=block[0], Row_Height=block[1],
    )  # fmt: skip
    wear = nodes.node("ShaderNodeTexNoise", Vector=place, Scale=9.0, Detail=5.0, Roughness=0.7)
    bump = nodes.node("ShaderNodeBump", Strength=0.6, Distance=0.008, Height=wear - bricks["Fac"])
    _finish(nodes, Base_Color=bricks * (wear + 0.5), Roughness=0.8, Normal=bump)
    return material
