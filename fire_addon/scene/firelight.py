"""A lamp in a card's flame, which flickers in step with it. In EEVEE a card itself lights nothing."""

from typing import Any

import bpy
import numpy as np

from ..core.image.palette import to_linear
from ..errors import InputError
from ..nodes.sheet import Sheet, sheet_of
from . import compat
from .card_material import sheet_node
from .cards import card_material, card_modifier
from .images import read_pixels
from .lamps import new_lamp, set_keys
from .stamps import discard, is_ours, stamp

_STRENGTH = "fire_strength"
_CELL = 24  # pixels a side, at which a frame is measured
_WATTS_PER_BRIGHT_AREA = 600.0
_SHARE_BELOW = 0.88  # The lamp stands high in the flame. Inside a log or a torch's head, EEVEE would shut it in.
_STEADY_SHARE = 0.45  # Embers and hot logs glow too, so the light flickers less than the flame.


def firelight_of(card: Any) -> Any:
    return next((thing for thing in card.children if is_ours(thing, "firelight")), None)


def _light_in_frames(sheet: Sheet) -> np.ndarray:
    """Linear light, of shape (frames, _CELL, _CELL, 3), bottom row first."""
    small = sheet.image.copy()
    try:
        small.scale(_CELL * sheet.columns, _CELL * sheet.rows)
        pixels = read_pixels(small)
    finally:
        bpy.data.images.remove(small)
    colour = pixels[..., :3] if sheet.image.is_float else to_linear(pixels[..., :3]) * pixels[..., 3:]
    colour = colour * (np.ptp(colour, axis=2) > 0.2 * colour.max(axis=2))[..., None]  # Grey is smoke.
    cells = colour.reshape(sheet.rows, _CELL, sheet.columns, _CELL, 3)[::-1].swapaxes(1, 2)
    return np.asarray(cells.reshape(-1, _CELL, _CELL, 3)[: sheet.frames])


def _frame_on(card: Any) -> tuple[np.ndarray, np.ndarray]:
    """A frame's bottom left corner and its size, in the card's X and Z."""
    mesh = card.data
    places = np.array([mesh.vertices[corner.vertex_index].co.xz for corner in mesh.loops])
    uvs = np.array([corner.vector for corner in mesh.uv_layers[0].uv])
    size = np.ptp(places, axis=0) / np.ptp(uvs, axis=0)
    return places.min(axis=0) - uvs.min(axis=0) * size, size


def _flicker(light: Any, card: Any, sheet: Sheet, watts: np.ndarray, scene: Any) -> None:
    modifier = card_modifier(card)
    start, speed, phase = (compat.modifier_input(modifier, name) for name in ("Start Frame", "Speed", "Phase"))
    step = scene.render.fps / scene.render.fps_base / (sheet.fps * max(speed, 1e-3))
    if sheet.loops:
        compat.set_modifier_inputs(modifier, {"Random Phase": 0.0})  # Only the shader could know it.
        first = -phase * len(watts)
        watts = np.r_[watts, watts[0]] * (1 - _STEADY_SHARE) + watts.mean() * _STEADY_SHARE
    else:
        watts, first = np.r_[0, watts, 0], -1
    set_keys(light, "energy", start + (first + np.arange(len(watts))) * step, watts[:, None], sheet.loops)


def add_firelight(scene: Any, card: Any, strength: float = 1.0) -> Any:
    """Replaces the lamp that the card already has."""
    node = sheet_node(card_material(card))
    if node is None or not (sheet := sheet_of(node.node_tree)).image or not card.data.uv_layers:
        raise InputError(f"'{card.name}' shows no picture to take the light from.")
    light, (corner, size) = _light_in_frames(sheet), _frame_on(card)
    if not light.any():
        raise InputError(f"'{card.name}' shows no flame to take the light from.")
    colour, spread = light.mean(axis=(0, 1, 2)), light.max(axis=3).mean(axis=0)
    cells = (np.arange(_CELL) + 0.5) / _CELL
    below = np.cumsum(spread.sum(axis=1)) / spread.sum()
    x, z = corner + size * (np.average(cells, weights=spread.sum(axis=0)), cells[np.searchsorted(below, _SHARE_BELOW)])
    repeat, lift = (compat.modifier_input(card_modifier(card), name) for name in ("Repeat", "Lift"))
    scale = np.abs(card.matrix_world.to_scale())
    areas = light.max(axis=3).mean(axis=(1, 2)) * size.prod() * scale[0] * scale[2]
    discard([old] if (old := firelight_of(card)) else [])
    lamp = stamp(new_lamp(f"{card.name[:50]} Light", colour / colour.max(), 0.45 * areas.mean() ** 0.5), "firelight")
    lamp.parent, lamp.location, lamp[_STRENGTH] = card, (x * repeat, 0, z + lift), strength
    _flicker(lamp.data, card, sheet, _WATTS_PER_BRIGHT_AREA * strength * repeat * areas, scene)
    for collection in card.users_collection:
        collection.objects.link(lamp)
    return lamp


def refresh_firelight(scene: Any, card: Any) -> None:
    """After a new bake. A lamp goes if no flame is left."""
    if lamp := firelight_of(card):
        try:
            add_firelight(scene, card, float(lamp[_STRENGTH]))
        except InputError:
            discard([lamp])
