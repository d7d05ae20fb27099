"""A lamp in a card's or a volume's flame, which flickers in step with it. In EEVEE a flame itself lights nothing."""

import contextlib
import dataclasses
import math
from typing import cast

import bpy
import numpy as np

from ..core.image.palette import stop_colours, to_linear
from ..errors import InputError
from ..files.manifest import read_manifest
from ..nodes.sheet import Sheet, sheet_of
from .access import copy_of, mesh_of, present
from .card_material import sheet_node
from .card_smoke import has_maps
from .cards import card_input, card_material, flame_place, set_card_inputs
from .firelight_links import firelight_of, tie
from .firelight_shades import is_shade, shade
from .images import read_pixels
from .lamps import clear_animation, follow_sequence, follow_visibility, new_lamp, set_keys
from .placing import scene_fps
from .stamps import discard, set_unless_edited, stamp
from .volumes import baked_settings, is_volume, played_version, summary_of, volume_data

_STRENGTH = "fire_strength"
_CELL = 24  # pixels a side, at which a frame is measured
_WATTS_PER_BRIGHT_AREA = 600.0
_SHARE_BELOW = 0.88  # The lamp stands high in the flame. Inside a log or a torch's head, EEVEE would shut it in.
_BODY_AND_CORE = np.array([0, 0.9, 0.1, 0])  # the shares of a palette's four colours in its light
_IN_SMOKE = 0.1
_STEADY_SHARE = 0.45  # Embers and hot logs glow too, so the light flickers less than the flame.


class NoFlame(InputError):
    """There is nothing to take the light from."""


@dataclasses.dataclass(frozen=True)
class _Glow:
    colour: np.ndarray  # (3,), linear
    place: tuple[float, ...]  # in the fire's own space
    areas: np.ndarray  # (frames,): the flame's bright area, in the world's units
    loops: bool

    def watts(self) -> np.ndarray:
        """A loop gets its first frame again at the end, and a one-shot a dark frame at both ends."""
        watts = _WATTS_PER_BRIGHT_AREA * self.areas
        if self.loops:
            return np.r_[watts, watts[0]] * (1 - _STEADY_SHARE) + watts.mean() * _STEADY_SHARE
        return np.r_[0, watts, 0]


def _light_in_frames(sheet: Sheet) -> np.ndarray:
    """Linear light, of shape (frames, _CELL, _CELL, 3), bottom row first."""
    small = copy_of(sheet.image)
    try:
        small.scale(_CELL * sheet.columns, _CELL * sheet.rows)
        pixels = np.nan_to_num(read_pixels(small), posinf=0).clip(0)
    finally:
        bpy.data.images.remove(small)
    colour = pixels[..., :3] if sheet.image.is_float else to_linear(pixels[..., :3]) * pixels[..., 3:]
    colour = colour * (np.ptp(colour, axis=2) > 0.2 * colour.max(axis=2))[..., None]  # Grey is smoke.
    cells = colour.reshape(sheet.rows, _CELL, sheet.columns, _CELL, 3)[::-1].swapaxes(1, 2)
    return np.asarray(cells.reshape(-1, _CELL, _CELL, 3)[: sheet.frames])


def _frame_on(card: bpy.types.Object) -> tuple[np.ndarray, np.ndarray]:
    """The UV square's bottom left corner and its size, in the card's X and Z."""
    mesh = mesh_of(card)
    places = np.array([mesh.vertices[corner.vertex_index].co.xz for corner in mesh.loops])
    uvs = np.array([corner.vector for corner in mesh.uv_layers[0].uv])
    size = np.ptp(places, axis=0) / np.ptp(uvs, axis=0)
    return places.min(axis=0) - uvs.min(axis=0) * size, size


def _card_glow(card: bpy.types.Object) -> _Glow:
    node = sheet_node(card_material(card))
    if node is None or not (sheet := sheet_of(present(node.node_tree))).image or not mesh_of(card).uv_layers:
        raise NoFlame(f"'{card.name}' shows no picture to take the light from.")
    light, (corner, size) = _light_in_frames(sheet), _frame_on(card)
    if not light.any():
        raise NoFlame(f"'{card.name}' shows no flame to take the light from.")
    # Each frame's cells, in the card's UV.
    left, bottom, side = np.array(sheet.places or [(0.0, 0.0, 1.0)] * sheet.frames).T[..., None]
    cells, light = (np.arange(_CELL) + 0.5) / _CELL, light * side[..., None, None] ** 2
    colour, spread = light.mean(axis=(0, 1, 2)), light.max(axis=3)
    heights, rows = (bottom + side * cells).ravel(), spread.sum(axis=2).ravel()
    across, middle = np.average(left + side * cells, weights=spread.sum(axis=1)), np.average(heights, weights=rows)
    upward = np.argsort(heights)
    top = heights[upward][np.searchsorted(np.cumsum(rows[upward]) / rows.sum(), _SHARE_BELOW)]
    (x, z), top = corner + size * (across, middle), corner[1] + size[1] * top
    scale = np.abs(card.matrix_world.to_scale()[:])
    areas = spread.mean(axis=(1, 2)) * size.prod() * scale[0] * scale[2]
    return _Glow(colour, flame_place(card, x, z, top), areas, sheet.loops)


def _volume_glow(obj: bpy.types.Object) -> _Glow:
    version = played_version(volume_data(obj))
    manifest = read_manifest(version)
    summary, settings = summary_of(manifest, version), baked_settings(manifest)
    if not any(summary.light):
        raise NoFlame(f"'{obj.name}' shows no flame to take the light from.")
    body, blue = (
        _BODY_AND_CORE @ to_linear(stop_colours(dataclasses.replace(settings, palette=palette)))
        for palette in (settings.palette, "blue")
    )
    colour = body + (blue - body) * np.interp(settings.blue_base, (0.2, 0.8), (0, 1))
    # Soot hides most of a thick fire's light, so its bright area levels off at about that of its outline.
    outline = max(settings.size, 0.3 * settings.flame_height) * settings.flame_height
    areas = (
        np.array(summary.light) / (1 + max(summary.light) / outline) * abs(obj.matrix_world.determinant()) ** (2 / 3)
    )
    return _Glow(colour, (*summary.light_centre[:2], summary.light_top), areas, manifest.loop != "none")


def _follow_card(light: bpy.types.Light, card: bpy.types.Object, watts: np.ndarray, scene: bpy.types.Scene) -> None:
    sheet = sheet_of(present(present(sheet_node(card_material(card))).node_tree))
    start, speed, phase, repeat = (card_input(card, name) for name in ("Start Frame", "Speed", "Phase", "Repeat"))
    if sheet.loops:
        set_card_inputs(card, {"Random Phase": 0.0})  # Only the shader could know it.
    frames = np.arange(len(watts)) - (phase * sheet.frames if sheet.loops else 1)
    step = scene_fps(scene) / (sheet.fps * max(speed, 1e-3))
    set_keys(light, "energy", start + frames * step, repeat * watts[:, None], sheet.loops)


def _new_lamp(scene: bpy.types.Scene, fire: bpy.types.Object, colour: np.ndarray, radius: float) -> bpy.types.Object:
    lamp = new_lamp(f"{fire.name[:50]} Light", colour, radius)
    stamp(lamp, "firelight")
    lamp.parent = fire
    editable = [item for item in fire.users_collection if not (item.library or item.override_library)]
    for collection in [item for item in editable if not is_shade(item)] or [present(scene.collection)]:
        collection.objects.link(lamp)
    follow_visibility(lamp, fire)
    return lamp


def _is_from_library(lamp: bpy.types.Object) -> bool:
    return bool(lamp.library or lamp.override_library)


def strength_of(fire: bpy.types.Object) -> float:
    return float(lamp.get(_STRENGTH, 1)) if (lamp := firelight_of(fire)) else 1.0


def add_firelight(scene: bpy.types.Scene, fire: bpy.types.Object, strength: float = 1.0) -> bpy.types.Object:
    """A lamp that the fire already has stays, with the place, colour and radius that the user may have given it."""
    glow = _volume_glow(fire) if is_volume(fire) else _card_glow(fire)
    colour, radius = glow.colour / glow.colour.max(), 0.45 * math.sqrt(glow.areas.mean())
    lamp = firelight_of(fire) or _new_lamp(scene, fire, colour, radius)
    if _is_from_library(lamp):
        raise InputError(f"'{lamp.name}' belongs to a library. Update it there, or make it local.")
    tie(fire, lamp)
    light = cast(bpy.types.Light, lamp.data)
    if light.users > 1 or light.library:
        lamp.data = light = cast(bpy.types.Light, light.copy())
    lamp[_STRENGTH] = strength
    set_unless_edited(lamp, "location", glow.place)
    for name, value in ("color", colour), ("shadow_soft_size", radius), ("shadow_maximum_resolution", radius / 12):
        if hasattr(light, name):  # The user may have made it another kind of lamp.
            set_unless_edited(light, name, value)
    # Inside smoke, the lamp would show as a ball. In Cycles the flames light the smoke themselves.
    set_unless_edited(lamp, "visible_volume_scatter", not is_volume(fire))
    set_unless_edited(light, "volume_factor", _IN_SMOKE if is_volume(fire) else 1.0)
    shade(lamp, fire if not is_volume(fire) and has_maps(card_material(fire)) else None)
    clear_animation(light, "energy", for_new_keys=not is_volume(fire))
    if is_volume(fire):
        follow_sequence(light, fire, strength * glow.watts(), glow.loops)
    else:
        _follow_card(light, fire, strength * glow.watts(), scene)
    return lamp


def add_firelight_if_lit(scene: bpy.types.Scene, fire: bpy.types.Object) -> None:
    with contextlib.suppress(NoFlame):
        add_firelight(scene, fire)


def refresh_firelight(scene: bpy.types.Scene, fire: bpy.types.Object) -> None:
    """After a new bake. A lamp goes if no flame is left."""
    if (lamp := firelight_of(fire)) and not _is_from_library(lamp):
        try:
            add_firelight(scene, fire, strength_of(fire))
        except NoFlame:
            shade(lamp, None)
            discard([lamp])
