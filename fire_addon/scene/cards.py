"""Cards: flat objects, trimmed to a fire's outline, that face the camera and play a sheet."""

import dataclasses
import math
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import cast

import bpy
import numpy as np
from bpy.types import Context, Material, Mesh, NodesModifier, Object, Scene
from mathutils import Vector

from ..core.outline import outward, spread, tessellate, without_repeats
from ..errors import InputError
from ..files.manifest import Manifest
from ..nodes.card import OUTWARD, OUTWARD_UV
from ..nodes.card import card as card_group
from ..nodes.card_spares import UV_MAP
from ..nodes.sheet import Sheet
from ..settings.flames import FlameSettings
from . import compat, soft_depth
from .access import copy_of, is_editable, mesh_of, present, scene_of
from .arrays import write_attribute
from .bake_sheets import bake_sheet
from .card_material import new_material, replace_sheet, sheet_node, show_as_pixel_art
from .card_motion import watch_carrier
from .card_paths import Shape, shape_and_places
from .card_smoke import suit_smoke
from .modifiers import add_modifier, modifier_of, number_input
from .placing import add_at_cursor, lift_at_cursor
from .units import metres_per_unit
from .volumes import baked_settings

# Cycles draws black once a ray has crossed this many cards, and allows 8 by default.
TRANSPARENT_BOUNCES = 256
_SOFT_SHARE = 0.12  # the default soft distance, as a share of the frame's shorter side
_CELLS = 3
_SOFT_DEFAULT = "fire_soft_default"
_FLAME_MIDDLE = "fire_flame_middle"  # half the flame's height, on a card of a sheet that was seen from an angle
_TOP_OVER_MIDDLE = 1.2


def card_modifier(obj: Object | None) -> NodesModifier | None:
    return modifier_of(obj, card_group) if obj and obj.type == "MESH" else None


def is_card(obj: Object | None) -> bool:
    return card_modifier(obj) is not None


def card_input(card: Object, name: str) -> float:
    return number_input(present(card_modifier(card)), name)


def set_card_inputs(card: Object, values: Mapping[str, object]) -> None:
    compat.set_modifier_inputs(present(card_modifier(card)), values)


def card_material(card: Object) -> Material | None:
    """The card's material that plays a sheet, or None if the user has taken it away."""
    return next((slot.material for slot in card.material_slots if sheet_node(slot.material)), None)


def transparent_bounces(scene: Scene) -> int:
    return cast(int, scene.path_resolve("cycles.transparent_max_bounces"))


def allow_overlap(scene: Scene, bounces: int = TRANSPARENT_BOUNCES) -> bool:
    """Raise Cycles' transparent bounces so that many cards can overlap, and tell whether they were too few."""
    cycles = getattr(scene, "cycles", None)
    if cycles is None or cycles.transparent_max_bounces >= bounces:
        return False
    cycles.transparent_max_bounces = bounces
    return True


def _fill_mesh(mesh: Mesh, shape: Shape, tiles: bool) -> None:
    outline = without_repeats(np.array(shape.outline, float))
    if tiles:
        low, high = outline[:, 1].min(), outline[:, 1].max()
        outline = np.array([(0, low), (1, low), (1, high), (0, high)])
    points, faces = tessellate(outline, _CELLS)
    growth = spread(outline, outward(outline), points) * (not tiles, 1)
    mesh.clear_geometry()
    mesh.from_pydata(np.insert((points - shape.anchor) * shape.extent, 1, 0, axis=1), [], faces)
    uv_map = present(mesh.uv_layers.get(UV_MAP) or mesh.uv_layers.new(name=UV_MAP))
    uv_map.data.foreach_set("uv", points[np.concatenate(faces)].ravel())
    for name, vectors, depth_axis in (OUTWARD, growth * shape.extent, 1), (OUTWARD_UV, growth, 2):
        write_attribute(mesh, name, np.insert(vectors, depth_axis, 0, axis=1))
    mesh.update()


def fit_shape(card: Object, shape: Shape, tiles: bool) -> None:
    """Give the card its shape, and a soft distance to suit, unless the user has chosen one."""
    if card.mode == "EDIT":
        raise InputError(f"'{card.name}' is in Edit Mode. Leave it, and try again.")
    _fill_mesh(mesh_of(card), shape, tiles)
    soft = _SOFT_SHARE * min(shape.extent)
    current = card_input(card, "Soft Distance")
    if math.isclose(current, card.get(_SOFT_DEFAULT, current), rel_tol=1e-4):
        set_card_inputs(card, {"Soft Distance": soft})
    card[_SOFT_DEFAULT] = soft
    if not tiles:
        set_card_inputs(card, {"Repeat": 1.0})


def _heading(context: Context) -> float:
    """The turn about Z that faces the largest 3D view, for a card that has no camera to face."""
    views = [area for area in (context.screen.areas if context.screen else ()) if area.type == "VIEW_3D"]
    if bpy.app.background or not views:
        return 0.0
    space = cast(bpy.types.SpaceView3D, max(views, key=lambda area: area.width * area.height).spaces.active)
    right = present(space.region_3d).view_rotation @ Vector((1, 0, 0))
    return math.atan2(right.y, right.x)


def new_card(context: Context, name: str) -> Object:
    lift = lift_at_cursor(context)
    card = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    add_at_cursor(context, card)
    card.visible_shadow = False
    compat.hide_from_shader_raycasts(card)
    if scene_of(context).camera is None:
        card.rotation_euler.z = _heading(context)
    add_modifier(card, card_group)
    set_card_inputs(card, {"Start Frame": scene_of(context).frame_start, "Lift": lift})
    set_card_inputs(card, {"Stay Up": True, "Trail": 1.0, "Start at Birth": True})
    watch_carrier(card)
    return card


def _set_material(card: Object, old: Material | None, new: Material) -> None:
    if not card.material_slots:
        mesh_of(card).materials.append(None)
    next((slot for slot in card.material_slots if slot.material == old), card.material_slots[0]).material = new


def _copies_to_update(card: Object, spared: Collection[bpy.types.Object]) -> list[Object]:
    """The cards that share this one's material, parted from those that are to keep their sheet."""
    material = card_material(card)
    if material is None:
        return [card]
    sharing = [obj for obj in bpy.data.objects if is_card(obj) and card_material(obj) == material]
    copies = [obj for obj in sharing if obj not in spared and is_editable(obj)]
    others = {obj.data for obj in sharing if obj not in copies}
    if others or material.library:
        meshes, parted = {mesh: copy_of(mesh) for mesh in set(map(mesh_of, copies)) & others}, copy_of(material)
        for obj in copies:
            obj.data = meshes.get(mesh_of(obj), mesh_of(obj))
            if card_material(obj) == material:
                _set_material(obj, material, parted)
    return copies


def show_sheet(
    context: Context,
    sheet: Sheet,
    shape: Shape,
    name: str,
    card: Object | None = None,
    spared: Collection[bpy.types.Object] = (),
) -> Object:
    """Add a card at the 3D cursor, or let `card` and its copies play the sheet, and keep the user's changes."""
    shape = dataclasses.replace(shape, extent=np.array(shape.extent) / metres_per_unit(scene_of(context)))
    if not (card and is_card(card) and is_editable(card)):
        card = new_card(context, name)
    for copy in _copies_to_update(card, spared):
        fit_shape(copy, shape, sheet.tiles)
    if material := card_material(card):
        replace_sheet(material, sheet, name)
    else:
        _set_material(card, None, new_material(sheet, name, min(shape.extent)))
    allow_overlap(scene_of(context))
    soft_depth.refresh(scene_of(context))
    return card


def _lean(card: bpy.types.Object, manifest: Manifest, shape: Shape, unit: float) -> None:
    """Stand the card square to the direction that its sheet was seen from."""
    settings = baked_settings(manifest) if manifest.settings.get("solver") == "volume" else FlameSettings()
    turn, tilt = math.radians(settings.view_turn), math.radians(settings.view_tilt)
    if not (turn or tilt or card.get(_FLAME_MIDDLE)):
        return
    middle = card[_FLAME_MIDDLE] = 0.5 * settings.flame_height / unit
    # The picture hangs below the place where the fire stands, by the near half of the source.
    below = (shape.anchor[1] - min(y for _, y in shape.outline)) * shape.extent[1] / unit
    forward = max(below * math.cos(tilt) / max(math.sin(tilt), 0.2), middle * math.sin(tilt)) if tilt else 0.0
    set_card_inputs(card, {"Turn": turn, "Tilt": tilt, "Forward": forward})


def flame_place(card: bpy.types.Object, x: float, middle: float, top: float) -> tuple[float, float, float]:
    """Where a lamp belongs in the card's own space, from where the light's middle and top are in its picture."""
    turn, tilt, repeat, lift = (card_input(card, name) for name in ("Turn", "Tilt", "Repeat", "Lift"))
    # The steeper the view, the less the picture says of the flame's height, and the more of its depth.
    lean, height = math.sin(tilt), card.get(_FLAME_MIDDLE, 0.0)
    x, y = x * repeat, middle * lean**8
    z = top * math.cos(tilt) ** 3 + _TOP_OVER_MIDDLE * height * lean**2
    return x * math.cos(turn) - y * math.sin(turn), x * math.sin(turn) + y * math.cos(turn), z + lift


def show_bake(
    context: Context,
    manifest: Manifest,
    folder: Path,
    name: str,
    card: Object | None = None,
    spared: Collection[bpy.types.Object] = (),
) -> Object:
    """Add a card that plays the bake in `folder`, or let `card` play it, with its copies other than `spared`."""
    shape, places = shape_and_places(manifest)
    sheet = dataclasses.replace(bake_sheet(manifest, folder), places=places)
    try:
        card = show_sheet(context, sheet, shape, name, card, spared)
    except InputError:
        bpy.data.batch_remove(list(sheet.images().values()))
        raise
    for copy in _copies_to_update(card, spared):
        _lean(copy, manifest, shape, metres_per_unit(scene_of(context)))
    for content, image in sheet.images().items():
        image.name = f"{name} {content}"
    material = present(card_material(card))
    show_as_pixel_art(material, bool(manifest.settings.get("retro")))
    suit_smoke(material, bool(manifest.settings.get("smoke")))
    return card
