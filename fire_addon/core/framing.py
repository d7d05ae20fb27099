"""The room that a baked fire needs, and what its picture shows. In metres, from where the fire stands."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from ..settings.flames import FlameSettings, has_smoke
from .emitters.source import Source
from .maths import Bounds, smoothstep, vector
from .render.view import Box, OrthographicView, view_axes
from .timing import calmness, felt_wind, flame_seconds

_TALLEST_STEADY_TONGUE = 1.25  # flame heights, of a calm flame or a drawn one
_UNDER_FLAT_FLAMES = 0.02  # flame heights
_CLEAR_BORDER = 0.015  # of the frame
_DETOUR = 0.55  # in flame heights: the room to the sides that flames get for going round obstacles


@dataclasses.dataclass(frozen=True)
class Framing:
    """`flames` bounds the flames, and `air` the smoke too."""

    flames: Bounds
    air: Bounds
    view: OrthographicView

    @property
    def frame(self) -> Box:
        return self.view.frame


def front_of(bounds: Bounds) -> Box:
    return Box(bounds.low[0], bounds.low[2], float(bounds.size[0]), float(bounds.size[2]))


def inwardness(box: Box, y: np.ndarray, x: np.ndarray, margin: float, tile: bool) -> np.ndarray:
    """As (y, x): 0 at the top and the sides, rising to 1 at `margin` inside them."""
    across = smoothstep(0, min(margin, 0.15 * box.width), np.minimum(x - box.left, box.right - x))
    return smoothstep(0, margin, box.top - y)[:, None] * (np.ones_like(across) if tile else across)


def _plume(source: Source, rise: float, spread: float, obstacles: Sequence[np.ndarray]) -> Bounds:
    """The room for a plume that rises `rise` flame heights above its source."""
    settings = source.settings
    room = source.room(rise, spread)
    if settings.solver != "volume" and not room.low[2]:
        room = room.grown((0, 0, _UNDER_FLAT_FLAMES * settings.flame_height), 0)
    if obstacles:  # Only what stands over the source turns its flames aside.
        corners, core = np.concatenate(obstacles), source.room(rise, 0).grown((0, 0, -0.1 * settings.flame_height), 0)
        over = corners[(corners.max(1) > core.low).all(1) & (corners.min(1) < core.high).all(1)]
        if len(over):
            detour = np.array([1, 1, 0]) * settings.flame_height
            widest, around = room.grown(_DETOUR * detour, _DETOUR * detour), 0.25 * detour
            low, high = np.clip([over.min((0, 1)) - around, over.max((0, 1)) + around], widest.low, widest.high)
            room = room.union(Bounds(vector(low), vector(high)))
    if settings.tile:
        return Bounds((-0.5 * settings.size, *room.low[1:]), (0.5 * settings.size, *room.high[1:]))
    drift = felt_wind(settings) * flame_seconds(settings) * (0.45 + 0.6 * rise)
    return room.grown((-min(drift, 0), 0, 0), (max(drift, 0), 0, 0))


def _seen(bounds: Bounds, axes: np.ndarray, is_round: bool) -> Box:
    """What a view shows of the box, or of the upright cylinder in it."""
    reach = np.abs(axes[:2] * 0.5 * bounds.size)
    half = (np.hypot(reach[:, 0], reach[:, 1]) if is_round else reach[:, 0] + reach[:, 1]) + reach[:, 2]
    (left, bottom), (width, height) = (axes[:2] @ bounds.centre - half).tolist(), (2 * half).tolist()
    return Box(left, bottom, width, height)


def plan_framing(source: Source, obstacles: Sequence[np.ndarray] = ()) -> Framing:
    settings, is_gas = source.settings, source.settings.solver == "volume"
    puffing = is_gas * (1 - calmness(settings)) * (source.character.tallest_tongue - _TALLEST_STEADY_TONGUE)
    air = flames = _plume(source, _TALLEST_STEADY_TONGUE + puffing, 0.2, obstacles)
    if has_smoke(settings):
        air = air.union(_plume(source, settings.smoke_height + 0.1, 0.1 + 0.2 * settings.smoke_height, obstacles))
    everything = air
    if settings.sparks > 0 and settings.spark_height > air.high[2] / settings.flame_height:
        everything = air.union(_plume(source, settings.spark_height, 0.22 * settings.spark_height, ()))
    axes = view_axes(settings.view_turn * is_gas, settings.view_tilt * is_gas)
    shown, aspect = (
        _seen(everything, axes, source.character.is_compact and not obstacles),
        settings.width / settings.height,
    )
    height = max(shown.height, shown.width / aspect) / (1 - 3 * _CLEAR_BORDER)
    # A tile must fill its frame, so it takes as many whole repeats as fit best.
    width = height * aspect
    if settings.tile:
        width = settings.size * float(np.ceil(shown.height / (1 - 3 * _CLEAR_BORDER) * aspect / settings.size))
        height = width / aspect
    # A fire stands on the bottom of its frame, and moves to the middle as the view looks down on it.
    below = 2 * _CLEAR_BORDER * height
    below += (0.5 * (height - shown.height) - below) * float(axes[2, 2]) ** 2
    frame = Box(shown.left + 0.5 * (shown.width - width), shown.bottom - below, width, height)
    return Framing(flames, air, OrthographicView(axes, frame, settings.height, settings.width))


def border_fade(settings: FlameSettings) -> np.ndarray:
    """1 inside the frame and exactly 0 along its edges, so that no flame is cut off and no tile of a sheet bleeds."""

    def fade(pixels: int) -> np.ndarray:
        clear = max(1.0, _CLEAR_BORDER * pixels)
        return smoothstep(clear - 0.5, 2 * clear, np.minimum(np.arange(pixels), np.arange(pixels)[::-1]))

    return fade(settings.height)[:, None] * (
        np.ones(settings.width, np.float32) if settings.tile else fade(settings.width)
    )
