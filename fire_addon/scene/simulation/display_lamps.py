"""Lets the burn's own lamps follow a simulation's flames."""

from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Vector

from ...core.scene_fire.firelight import firelight
from ...errors import InputError
from ...files.simulation.stored import Simulation
from ..access import present
from ..burning import lamp_keys
from ..burning.digests import digest_of
from ..burning.keyed_look import animated_keys
from ..burning.parts import lamps_of, owner_of
from ..burning.properties import object_fire
from ..timeline import remapping
from ..units import metres_per_unit

_NEARBY = np.arange(-3, 4)  # the frames over which a lamp's home is averaged, to take out the cards' flicker
_IDLE_CLAIM = 1e-3  # of a lamp whose own object is not alight, as a share of a burning one's
_FADE = np.arange(-12, 1, 3)  # Only the past, or an extinguisher would dim a lamp before it comes.
# Flames are drawn dimmer than they are, to keep their colour. Their surroundings should be as bright as among cards.
_GAIN = 5.0


def _around(table: np.ndarray, frames: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    return lamp_keys.at_frames(table, (frames[:, None] + offsets).ravel()).reshape(len(frames), len(offsets), -1)


def _is_off(obj: bpy.types.Object) -> bool:
    return not (object_fire(obj).light or "light" in animated_keys(obj))


def _home(lamp: bpy.types.Object, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the cards would have the lamp at each frame, and its claim to the flames near there."""
    watts = lamp_keys.cards_keys(present(lamp.data), "energy")
    places = _around(lamp_keys.cards_keys(lamp, "location"), frames, _NEARBY).mean(axis=1)
    claims = (_around(watts, frames, _FADE)[..., 0] > 0).mean(axis=1) + _IDLE_CLAIM
    owner = present(owner_of(lamp))
    if _is_off(owner):  # It takes the light of its flames, so that no other lamp gives it.
        middle = owner.matrix_world @ (sum(map(Vector, owner.bound_box), Vector()) / 8)
        return np.tile(middle[:], (len(frames), 1)), np.ones(len(frames))
    return lamp_keys.transformed(lamp_keys.to_world(lamp, frames), places), claims


def _is_used(lamp: bpy.types.Object) -> bool:
    is_lit = lamp_keys.cards_keys(present(lamp.data), "energy")[:, 1].any()
    return bool(is_lit or _is_off(present(owner_of(lamp))))


def _glows(simulation: Simulation, frame: int) -> np.ndarray | None:
    try:
        return simulation.glows(frame)
    except InputError:  # The lamps then follow the cards on this frame.
        return None


def _tracks(
    scene: bpy.types.Scene,
    lamps: Sequence[bpy.types.Object],
    simulation: Simulation,
    frames: Sequence[int],
    known: np.ndarray,
    gain: float,
) -> np.ndarray:
    """Keys of (frames, lamps, columns). Those that are `known` for the first frames are kept."""
    metres, step = metres_per_unit(scene), remapping(scene)
    times = np.array(frames) * step
    homes, claims = (np.stack(part, 1) for part in zip(*(_home(lamp, times) for lamp in lamps), strict=True))
    keys = np.zeros((len(frames), len(lamps), lamp_keys.SIMULATED_WIDTH))
    keys[: len(known)], is_read = known, np.ones(len(frames), bool)
    for index in range(len(known), len(frames)):
        before = None
        if index and is_read[index - 1] and frames[index - 1] + 1 == frames[index]:
            before = (keys[index - 1, :, lamp_keys.PLACE] + homes[index] - homes[index - 1]) * metres
        glows = _glows(simulation, frames[index])
        is_read[index] = glows is not None
        if glows is not None:
            light, row = firelight(glows, homes[index] * metres, claims[index], before), keys[index]
            row[:, lamp_keys.FRAME], row[:, lamp_keys.PLACE] = times[index], light.places / metres
            row[:, lamp_keys.WATTS], row[:, lamp_keys.COLOUR] = gain * light.watts / metres**2, light.colours
    read = np.array(frames)[is_read]
    keys = keys[is_read]
    keys[..., lamp_keys.REACH] = step * np.column_stack([~np.isin(read + side, read) for side in (-1, 1)])[:, None]
    return keys


def _known(scene: bpy.types.Scene, lamps: Sequence[bpy.types.Object], frames: Sequence[int], basis: str) -> np.ndarray:
    """The keys that the lamps hold already for the first of `frames`, so that a running job costs a frame at a time."""
    held = [lamp_keys.simulated_keys(lamp, basis) for lamp in lamps]
    count = min(len(frames), *map(len, held))
    keys = np.stack([table[:count] for table in held], 1)
    fits = np.isclose(keys[..., lamp_keys.FRAME], np.array(frames[:count])[:, None] * remapping(scene), 0, 0.01)
    return keys[: np.cumprod(fits.all(axis=1)).sum()]


def follow(
    scene: bpy.types.Scene,
    objects: Sequence[bpy.types.Object],
    simulation: Simulation | None,
    frames: Sequence[int],
    brightness: float,
) -> None:
    """On all but `frames`, the lamps of these burnable objects follow the cards."""
    every = [lamp for obj in objects for lamp in lamps_of(obj)]
    lamps = list(filter(_is_used, every)) if simulation and frames else []
    if simulation and lamps:
        basis = digest_of(simulation.record.digest, len(lamps), metres_per_unit(scene), brightness)
        keys = _tracks(scene, lamps, simulation, frames, _known(scene, lamps, frames, basis), _GAIN * brightness)
        for index, lamp in enumerate(lamps):
            lamp_keys.set_simulated(lamp, keys[:, index], basis)
    for lamp in set(every) - set(lamps):
        lamp_keys.clear_simulated(lamp)
