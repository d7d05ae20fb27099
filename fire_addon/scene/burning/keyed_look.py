"""Reads the keyframes and drivers on `object.fire` into arrays, and changes no frame of the user's scene."""

import functools
from collections.abc import Sequence
from typing import cast

import bpy
import numpy as np

from ...core.image.palette import stop_colours, to_linear
from ...settings.flame_look import KEYED, FlameLook
from ...settings.flames import FlameSettings
from ...settings.materials import MaterialSettings
from ...settings.schema import specs
from .. import compat
from ..access import present
from ..arrays import read_field
from ..timeline import frame_range, remapping
from .digests import digest_of
from .pacing import Slice, Steps
from .properties import object_fire
from .sampler import Sampler, sampling

# For each of KEYED, a row for each frame. Colours are sRGB, and the palette is an index into PALETTE_KEYS.
Look = dict[str, np.ndarray]
PALETTE_KEYS = tuple(specs(FlameLook)["palette"].choices)
_SPECS = {key: specs(MaterialSettings)[key] for key in KEYED}
_PATHS = {f"fire.{key}": key for key in KEYED}
_STOPS = "colour_edge", "colour_body", "colour_core", "colour_peak"
_MOST_ROWS = 4000
_READING = "Reading keyframes"


def _plain_curves(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    def plays(curve: bpy.types.FCurve) -> bool:
        return not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))

    return [curve for curve in compat.curves_of(obj) if curve.data_path in _PATHS and plays(curve)]


def _other_curves(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    """Those whose result only Blender can tell: drivers, and actions that the NLA mixes."""
    if not (animation := obj.animation_data):
        return []
    strips = [strip for track in animation.nla_tracks for strip in track.strips]
    curves = [curve for strip in strips for curve in compat.action_curves(strip)]
    if animation.action_influence < 1 or animation.action_blend_type != "REPLACE":
        curves += _plain_curves(obj)
    return [curve for curve in (*curves, *animation.drivers) if curve.data_path in _PATHS and not curve.mute]


def is_driven(obj: bpy.types.Object) -> bool:
    """Whether reading it takes an evaluation of each frame."""
    return bool(_other_curves(obj))


def animated_keys(obj: bpy.types.Object) -> set[str]:
    return {_PATHS[curve.data_path] for curve in (*_plain_curves(obj), *_other_curves(obj))}


def key_digest(obj: bpy.types.Object) -> str:
    """Of the look's keys and drivers themselves, and not of what the drivers read."""
    return digest_of([
        (
            curve.data_path, curve.array_index, curve.driver and curve.driver.expression, len(curve.modifiers),
            [read_field(curve.keyframe_points, name, 2, np.float32) for name in ("co", "handle_left", "handle_right")],
            read_field(curve.keyframe_points, "interpolation", 1, np.int32),
        )
        for curve in (*_plain_curves(obj), *_other_curves(obj))
    ])  # fmt: skip


def changing_frames(scene: bpy.types.Scene, obj: bpy.types.Object) -> np.ndarray:
    """Evenly spaced frames, outside which the look holds still. What never does is followed over the frame range."""
    curves, shot, step = _plain_curves(obj), frame_range(scene), min(remapping(scene), 1)
    ends = [frame for curve in curves for frame in cast(Sequence[float], curve.range())]
    if is_driven(obj) or any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in curves):
        ends += shot
    if not ends:
        return np.zeros(1)
    first, last = min(ends), max(ends)
    if last - first > _MOST_ROWS * step:
        first, last = np.clip((first, last), shot[0] - _MOST_ROWS * step / 4, shot[1] + _MOST_ROWS * step / 4)
        step *= max(1, np.ceil((last - first) / (_MOST_ROWS * step)))
    return np.arange(np.floor(first / step), np.ceil(last / step) + 1) * step


def _value(obj: bpy.types.Object, key: str) -> float | tuple[float, ...]:
    value = getattr(object_fire(obj), key)
    if isinstance(value, str):
        return PALETTE_KEYS.index(value.lower()) if value else 0
    return value if isinstance(value, float) else tuple(value)


def _in_range(look: Look) -> Look:
    """A curve may overshoot, or hold what is no number."""
    limits = {"number": None, "colour": (0, 1), "choice": (0, len(PALETTE_KEYS) - 1)}
    look = {
        key: np.nan_to_num(look[key]).clip(*limits[spec.kind] or (spec.low, spec.high)) for key, spec in _SPECS.items()
    }
    return look | {"palette": look["palette"].astype(int)}


def _repeated(values: tuple[float | tuple[float, ...], ...], count: int) -> Look:
    return {key: np.repeat(np.array([value], float), count, axis=0) for key, value in zip(KEYED, values, strict=True)}


@functools.lru_cache(maxsize=256)
def _still_look(values: tuple[float | tuple[float, ...], ...]) -> Look:
    """The objects of a set share a few."""
    return _in_range(_repeated(values, 1))


def plain_look(obj: bpy.types.Object, frames: np.ndarray) -> Look:
    """From the keys of the object's action. Whatever is driven keeps its present value."""
    values, curves = tuple(_value(obj, key) for key in KEYED), _plain_curves(obj)
    if not curves and len(frames) == 1 and not _other_curves(obj):
        return dict(_still_look(values))
    look = _repeated(values, len(frames))
    for curve in curves:
        column = look[_PATHS[curve.data_path]].reshape(len(frames), -1)
        if curve.array_index < column.shape[1]:
            column[:, curve.array_index] = list(map(curve.evaluate, frames.tolist()))
    return _in_range(look)


def _listen(sampler: Sampler, obj: bpy.types.Object) -> None:
    """Has the stand-in depend on the look, or Blender would not evaluate it."""
    subject = sampler.subject(obj)
    if subject != obj:
        subject.constraints.clear()
        driver = present(cast(bpy.types.FCurve, subject.driver_add("location", 0)).driver)
        driver.type = "SUM"
        for curve in (*_plain_curves(obj), *_other_curves(obj)):
            target = driver.variables.new().targets[0]
            is_colour = _SPECS[_PATHS[curve.data_path]].kind == "colour"
            target.id, target.data_path = obj, curve.data_path + f"[{curve.array_index}]" * is_colour


def read_looks(
    scene: bpy.types.Scene, objects: Sequence[bpy.types.Object], frames: np.ndarray, time_slice: Slice | None = None
) -> Steps[dict[bpy.types.Object, Look]]:
    """With drivers and the NLA. Frames are as keyframes count them."""
    looks = {}
    for obj in objects:
        looks[obj] = plain_look(obj, frames)
        yield _READING, 0.0
    driven, row = {obj: animated_keys(obj) for obj in objects if is_driven(obj)}, 0
    while driven and row < len(frames):
        with sampling(scene, (), list(driven)) as sampler:
            for obj in driven:
                _listen(sampler, obj)
            while row < len(frames):
                sampler.go_to(frames[row])
                for obj, keys in driven.items():
                    for key in keys:
                        looks[obj][key][row] = _value(obj.evaluated_get(sampler.depsgraph), key)
                row += 1
                if time_slice and time_slice.is_over() and not row % 32:
                    break
        yield _READING, row / len(frames)
    return {obj: _in_range(look) for obj, look in looks.items()}


def clock(frames: np.ndarray, speeds: np.ndarray) -> np.ndarray:
    """The flames' own time, in frames: the integral of their speed, which was the first one since frame 0."""
    return np.asarray(frames[0] * speeds[0] + np.r_[0, np.cumsum(np.diff(frames) * (speeds[1:] + speeds[:-1]) / 2)])


@functools.lru_cache(maxsize=4096)
def _named_stops(palette: str, temperature: float) -> np.ndarray:
    return stop_colours(FlameSettings(palette=palette, temperature=temperature))


def palette_stops(look: Look) -> np.ndarray:
    """Linear colours of (frames, 4, 3), from the edge to the peak. The template's own stands in as `temperature`."""
    stops = np.stack([look[key] for key in _STOPS], axis=1)
    for row, (index, kelvin) in enumerate(zip(look["palette"], look["temperature"].tolist(), strict=True)):
        if (palette := PALETTE_KEYS[index or PALETTE_KEYS.index("temperature")]) not in ("custom", "toon"):
            stops[row] = _named_stops(palette, kelvin)
    return to_linear(stops)
