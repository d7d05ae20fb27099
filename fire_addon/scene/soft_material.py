"""Soft edges for a user's own material."""

from bpy.types import Material

from ..errors import InputError
from ..nodes.sockets import feed
from ..nodes.soft_particle import soft_particle
from .card_material import blend_softly, source_of
from .layers import SOFT, adding, editable, remove_layer, surface_inputs

_OLD_METHOD = "fire_render_method"


def soften(material: Material, distance: float) -> None:
    """Fade the material's surface by Fire Soft Particle, unless it already is."""
    tree = editable(material)
    if soft_particle.nodes_in(tree):
        return
    surfaces = surface_inputs(tree)
    if not surfaces:
        raise InputError(f"The material '{material.name}' has nothing linked to its Surface output.")
    with adding(material, SOFT) as nodes:
        fade, clear = nodes.use(soft_particle, distance), nodes.node("ShaderNodeBsdfTransparent")
        for surface in surfaces:
            feed(surface, nodes.mix(fade, clear, source_of(surface)))
    material[_OLD_METHOD] = material.surface_render_method
    blend_softly(material)


def harden(material: Material) -> None:
    remove_layer(material, SOFT)
    material.surface_render_method = material.pop(_OLD_METHOD, material.surface_render_method)
