"""The materials that every burning object's smoke, embers and heat haze share."""

import bpy

from ...nodes.builder import Nodes
from ...nodes.burn_particles import ember, heat_haze, smoke_puff
from ...nodes.layout import arrange
from .. import compat
from ..freeing import free
from ..stamps import is_ours, stamp

_SOLID_VIEW_COLOURS = {"Smoke": (0.3, 0.3, 0.3, 0.0), "Ember": (1.0, 0.6, 0.1, 1.0), "Haze": (1.0, 1.0, 1.0, 0.0)}


def particle_material(name: str, solid_view_colour: tuple[float, float, float, float]) -> bpy.types.Material:
    """An empty, blended material. It lights nothing, since lamps do that alike in every engine."""
    material = bpy.data.materials.new(name)
    material.diffuse_color, material.surface_render_method = solid_view_colour, "BLENDED"  # type: ignore[assignment]
    material.specular_intensity = 0
    if hasattr(material, "cycles"):
        material.cycles.emission_sampling = "NONE"
    compat.node_tree(material).nodes.clear()
    return material


def _new_material(name: str) -> bpy.types.Material:
    material = particle_material(f"Fire {name}", _SOLID_VIEW_COLOURS[name])
    nodes = Nodes(compat.node_tree(material))
    if name == "Haze":
        material.surface_render_method, material.use_raytrace_refraction = "DITHERED", True
        nodes.node("ShaderNodeOutputMaterial", nodes.use(heat_haze), target="CYCLES")
        traces = nodes.attribute("eevee.use_raytracing", "VIEW_LAYER")
        nodes.node(
            "ShaderNodeOutputMaterial",
            nodes.use(heat_haze, traces, Bend=0.45),  # Its screen-space rays bend further.
            Thickness=nodes.node("ShaderNodeValue"),
            target="EEVEE",
        )
    else:
        nodes.node("ShaderNodeOutputMaterial", nodes.use(smoke_puff if name == "Smoke" else ember))
    arrange(nodes.tree)
    return stamp(material, name.lower())


def effect_materials() -> dict[str, bpy.types.Material]:
    """By the name of the Fire Effects input that takes each."""
    return {
        f"{name} Material": next((item for item in bpy.data.materials if is_ours(item, name.lower())), None)
        or _new_material(name)
        for name in _SOLID_VIEW_COLOURS
    }


def discard_unused_materials() -> None:
    kinds = [name.lower() for name in _SOLID_VIEW_COLOURS]
    free(item for item in bpy.data.materials if not item.users and any(is_ours(item, kind) for kind in kinds))
