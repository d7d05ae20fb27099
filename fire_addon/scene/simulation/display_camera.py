"""The Camera display: two objects whose quads show a simulation's pictures."""

import os
from pathlib import Path
from typing import cast

import bpy

from ...core.shot.model import MOST_LAYERS
from ...files.layers import atlas_name, layout_name
from ...nodes.builder import Nodes
from ...nodes.layer_light import layer_light
from ...nodes.layer_quads import UV, layer_quads
from ...nodes.layout import arrange
from .. import compat
from ..access import present
from ..burning.digests import digest_of
from ..burning.effect_materials import particle_material
from ..burning.properties import assign
from ..cards import TRANSPARENT_BOUNCES, allow_overlap
from ..modifiers import add_modifier, modifier_of, update_inputs
from ..paths import stored_path
from ..stamps import stamp
from ..units import metres_per_unit
from .display_frames import drive_frame
from .display_parts import ATLAS_NODE, DISPLAY_KIND, SUITED, Display

_LISTING = "fire_listing"  # on the layout: the digest of the files as they were when Blender last read them
# Linear sRGB, as Blender's own configuration calls it and as those of ACES do.
_LINEAR = "Linear Rec.709", "Linear Rec.709 (sRGB)", "Utility - Linear - sRGB"
_EDGES = "EXTEND", "CLIP", "REPEAT", "MIRROR"
_BLUR_STEPS = 8


def _new_sequence(name: str) -> bpy.types.Image:
    image = stamp(bpy.data.images.new(name, 1, 1, float_buffer=True), DISPLAY_KIND)
    image.source, image.alpha_mode = "SEQUENCE", "CHANNEL_PACKED"
    return image


def new_layout() -> bpy.types.Image:
    image = _new_sequence("Fire Layout")
    present(image.colorspace_settings).is_data = True
    return image


def _new_atlas() -> bpy.types.Image:
    image = _new_sequence("Fire Layers")
    settings = present(image.colorspace_settings)
    known = cast(bpy.types.EnumProperty, settings.bl_rna.properties["name"]).enum_items
    settings.name = next((name for name in _LINEAR if name in known), settings.name)  # type: ignore[misc]
    return image


def new_material() -> bpy.types.Material:
    material = stamp(particle_material("Fire Layers", (1.0, 0.35, 0.05, 0.0)), DISPLAY_KIND)
    nodes = Nodes(compat.node_tree(material))
    atlas = nodes.node(
        "ShaderNodeTexImage", nodes.attribute(UV)["Vector"], image=_new_atlas(), name=ATLAS_NODE, extension="EXTEND"
    )
    user = cast(bpy.types.ShaderNodeTexImage, atlas.node).image_user
    user.frame_duration, user.use_cyclic, user.use_auto_refresh = 1, True, True  # So its offset alone picks the file.
    nodes.node("ShaderNodeOutputMaterial", nodes.use(layer_light, atlas, atlas["Alpha"]))
    arrange(nodes.tree)
    return material


def new_quads(name: str, for_mirrors: bool) -> bpy.types.Object:
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.visible_shadow = obj.visible_diffuse = obj.visible_volume_scatter = obj.display.show_shadows = False
    obj.visible_camera, obj.visible_glossy, obj.hide_probe_volume = not for_mirrors, for_mirrors, True
    obj.hide_probe_plane = obj.hide_probe_sphere = not for_mirrors
    compat.hide_from_shader_raycasts(obj)
    if hasattr(obj, "cycles"):
        obj.cycles.use_motion_blur = False  # A frame's quads have nothing to do with the next frame's.
    return obj


def connect(display: Display, layout: bpy.types.Image, material: bpy.types.Material, token: int) -> None:
    for obj in display.layers, display.slices:
        modifier = modifier_of(obj, layer_quads) or add_modifier(obj, layer_quads)
        update_inputs(modifier, {"Layout": layout, "Material": material, "For Mirrors": obj == display.slices})
        drive_frame(*compat.modifier_input_property(modifier, "Frame"), token)
    drive_frame(present(display.atlas_node).image_user, "frame_offset", token, -1)


def suit_engines(scene: bpy.types.Scene) -> list[str]:
    """Gives a message for each render setting that had to change."""
    messages = []
    if allow_overlap(scene):
        messages.append(f"Raised Cycles' transparent bounces to {TRANSPARENT_BOUNCES}, so flames can overlap.")
    cycles = getattr(scene, "cycles", None)
    if cycles and not cycles.is_property_set("min_transparent_bounces"):  # Or rays end at random in the smoke.
        cycles.min_transparent_bounces = MOST_LAYERS
        messages.append(f"Set Cycles' Min Transparent Bounces to {MOST_LAYERS}, so the fire has no noise.")
    return messages + _suit_eevee(scene)


def _suit_eevee(scene: bpy.types.Scene) -> list[str]:
    """Its quick blurs go by the solid surface in each pixel, so they would blur a flame as much as the wall behind."""
    eevee, messages = present(scene.eevee), []
    cameras = filter(None, (scene.camera, *(marker.camera for marker in scene.timeline_markers)))
    has_lens = any(isinstance(obj.data, bpy.types.Camera) and present(obj.data.dof).use_dof for obj in cameras)
    if has_lens and _change_defaults(scene, use_bokeh_jittered=True, bokeh_max_size=0):
        messages.append("Set EEVEE's Depth of Field to Jitter Camera with a Max Size of 0, so flames can be in focus.")
    if scene.render.use_motion_blur and _change_defaults(scene, motion_blur_steps=_BLUR_STEPS):
        messages.append(f"Raised EEVEE's Motion Blur to {eevee.motion_blur_steps} steps, so flames blur as they move.")
    return messages


def _change_defaults(scene: bpy.types.Scene, **values: float) -> bool:
    """Of EEVEE, and only once, so that the user can change them back."""
    eevee, done = present(scene.eevee), scene.get(SUITED, "").split()
    defaults = {name: cast(bpy.types.FloatProperty, eevee.bl_rna.properties[name]).default for name in values}
    fresh = {name: value for name, value in values.items() if getattr(eevee, name) == defaults[name]}
    fresh = {name: value for name, value in fresh.items() if name not in done}
    scene[SUITED] = " ".join([*done, *fresh])
    return assign(eevee, **fresh)


def _listing(folder: Path) -> str:
    """A layout is the last file of a frame to be written."""
    first = folder / layout_name(0)
    try:
        entries = [entry for entry in os.scandir(first.parent) if entry.name.startswith(first.name.partition("_")[0])]
        return digest_of(sorted((entry.name, entry.stat().st_mtime_ns) for entry in entries))
    except OSError:
        return ""


def _forget_pictures(scene: bpy.types.Scene, display: Display, atlas: bpy.types.ShaderNodeTexImage) -> None:
    """Blender remembers what it has read at a path, and also that a file was missing."""
    for image in filter(None, (display.layout, atlas.image)):
        image.reload()
    # Cycles reads a sequence by itself, and again only for another setting. No quad reaches the atlas's edge.
    atlas.extension = _EDGES[(_EDGES.index(atlas.extension) + 1) % len(_EDGES)]  # type: ignore[assignment]
    if scene.render.use_persistent_data:
        scene.render.use_persistent_data = False
        scene.render.use_persistent_data = True
    for obj in display.layers, display.slices:
        obj.update_tag()


def point_at(scene: bpy.types.Scene, display: Display, folder: Path, frame: int) -> bool:
    """Play the pictures in `folder`, of which `frame` is the first. Tells whether they have changed."""
    layout, atlas = display.layout, display.atlas_node
    if not (layout and atlas and atlas.image):
        return False
    for modifier in filter(None, (modifier_of(obj, layer_quads) for obj in (display.layers, display.slices))):
        update_inputs(modifier, {"Scale": 1 / metres_per_unit(scene)})
    is_new = assign(layout, filepath=stored_path(folder / layout_name(frame)))
    is_new |= assign(atlas.image, filepath=stored_path(folder / atlas_name(frame)))
    if is_new := layout.get(_LISTING) != (listing := _listing(folder)) or is_new:
        layout[_LISTING] = listing
        _forget_pictures(scene, display, atlas)
    return is_new
