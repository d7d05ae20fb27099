"""Where everything is, in metres. The origin is where the fire stands; x runs right and y up."""

import dataclasses

import numpy as np

from ...settings.flames import FlameSettings, has_smoke
from ..maths import smoothstep
from .effects import effect_reach
from .timing import felt_wind, flame_seconds

_TALLEST_TONGUE = 1.25  # in flame heights
_CLEAR_BORDER = 0.015  # of the frame


@dataclasses.dataclass(frozen=True)
class Box:
    left: float
    bottom: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def top(self) -> float:
        return self.bottom + self.height

    def centres(self, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
        """The y of each row's centre, from the bottom up, and the x of each column's."""
        return (
            self.bottom + (np.arange(rows) + 0.5) * self.height / rows,
            self.left + (np.arange(columns) + 0.5) * self.width / columns,
        )

    def inwardness(self, y: np.ndarray, x: np.ndarray, margin: float, tile: bool) -> np.ndarray:
        """0 at the top and the sides, rising to 1 at `margin` inside them."""
        across = smoothstep(0, min(margin, 0.15 * self.width), np.minimum(x - self.left, self.right - x))
        return smoothstep(0, margin, self.top - y)[:, None] * (np.ones_like(across) if tile else across)


@dataclasses.dataclass(frozen=True)
class Framing:
    """`flames` bounds the flames, `air` the smoke too, and `frame` is what the picture shows."""

    flames: Box
    air: Box
    frame: Box
    source_height: float


def _plume(settings: FlameSettings, source_height: float, rise: float, spread: float) -> Box:
    """The room for a plume that rises `rise` flame heights above its source."""
    height = settings.flame_height
    below = 0.02 * height if settings.ground else 0.08 * height + (settings.source == "point") * 0.25 * settings.size
    if reach := effect_reach(settings):
        left, right, low, top = reach
        top += (rise - _TALLEST_TONGUE) * height
    else:
        half = 0.5 * settings.size + spread * height * (0.55 + 0.45 * settings.turbulence)
        left, right, low, top = -half, half, -below, source_height + rise * height
    if settings.tile:
        return Box(-0.5 * settings.size, low, settings.size, top - low)
    drift = felt_wind(settings) * flame_seconds(settings) * (0.45 + 0.6 * rise)
    left, right = left + min(drift, 0), right + max(drift, 0)
    return Box(left, low, right - left, top - low)


def plan_framing(settings: FlameSettings, mask: np.ndarray | None) -> Framing:
    source_height = 0.0 if mask is None else settings.size * mask.shape[0] / max(mask.shape)
    air = flames = _plume(settings, source_height, _TALLEST_TONGUE, 0.2)
    if has_smoke(settings):
        air = _plume(settings, source_height, settings.smoke_height + 0.1, 0.1 + 0.2 * settings.smoke_height)
    shown = air
    if settings.sparks > 0 and settings.spark_height > air.top / settings.flame_height:
        sparks = _plume(settings, source_height, settings.spark_height, 0.22 * settings.spark_height)
        shown = sparks if sparks.top > air.top else air
    aspect = settings.width / settings.height
    height = max(shown.height, max(shown.width, air.width) / aspect) / (1 - 3 * _CLEAR_BORDER)
    # A tile must fill its frame, so it takes as many whole repeats as fit best.
    width = height * aspect
    if settings.tile:
        width = settings.size * np.ceil(shown.height / (1 - 3 * _CLEAR_BORDER) * aspect / settings.size)
        height = width / aspect
    frame = Box(
        shown.left + 0.5 * (shown.width - width), shown.bottom - 2 * _CLEAR_BORDER * height, float(width), float(height)
    )
    return Framing(flames, air, frame, source_height)


def border_fade(settings: FlameSettings) -> np.ndarray:
    """1 inside the frame and exactly 0 along its edges, so that no flame is cut off and no tile of a sheet bleeds."""

    def fade(pixels: int) -> np.ndarray:
        clear = max(1.0, _CLEAR_BORDER * pixels)
        return smoothstep(clear - 0.5, 2 * clear, np.minimum(np.arange(pixels), np.arange(pixels)[::-1]))

    return fade(settings.height)[:, None] * (
        np.ones(settings.width, np.float32) if settings.tile else fade(settings.width)
    )
