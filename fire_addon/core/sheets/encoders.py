"""One function for each pass of `settings/passes.py`, under its name. Each gives (height, width, 4), top row first."""

import dataclasses
import functools
import math

import numpy as np

from ...settings.passes import KELVIN_PER_LEVEL
from ..image.layers import BACK, BOTTOM, FRONT, LEFT, RIGHT, TOP
from ..image.paint import Painter
from ..image.palette import ENTRIES, HOTTEST, LIGHT_PER_HEAT, colour_temperature
from ..jit import helper, kernel
from .colour import as_levels, as_pixels, as_straight
from .relief import estimated_lights, inflated, nearness, normals_of

_BRIGHTEST = 65504  # the largest half float


@dataclasses.dataclass
class Painted:
    """A frame's picture and what it was painted from. Lights and depths are estimated where they are not given."""

    painter: Painter
    alpha: np.ndarray  # the picture's, as bytes
    layers: np.ndarray  # float32 of (4, height, width): heat, blue, smoke and shade, as in `LightLayers`
    lights: tuple[np.ndarray, ...] = ()
    depths: tuple[np.ndarray, ...] = ()

    @functools.cached_property
    def cover(self) -> np.ndarray:
        return self.alpha * np.float32(1 / 255)

    @functools.cached_property
    def place_on_palette(self) -> np.ndarray:
        return np.asarray(np.sqrt((self.layers[0] + self.layers[1]) / np.float32(HOTTEST)))

    @functools.cached_property
    def flames(self) -> np.ndarray:
        """Without the smoke, as premultiplied linear light."""
        return _flames(self.layers, self.alpha, np.stack([self.painter.table, self.painter.blue_table]))

    @functools.cached_property
    def nearness(self) -> np.ndarray:
        wraps = self.painter.settings.tile
        if not self.depths:
            return inflated(self.cover, wraps)
        return nearness(self.depths, self.flames[..., 3], self.layers[2], wraps)

    @functools.cached_property
    def normals(self) -> np.ndarray:
        return normals_of(self.nearness, self.painter.settings.tile)

    def six_way(self, sides: tuple[int, int, int], fourth: np.ndarray) -> np.ndarray:
        self.lights = self.lights or estimated_lights(self.normals, self.layers[2])
        unhidden = 1 - self.flames[..., 3]
        return as_straight([self.lights[side] * unhidden for side in sides], self.cover, fourth)


@helper
def _gain(heat: np.float32) -> np.float32:
    """A palette levels off at 1, as film does. This undoes that, so that light keeps growing with heat."""
    exposure = np.float32(LIGHT_PER_HEAT) * heat + np.float32(1e-3)
    return exposure / (np.float32(1) - math.exp(-exposure))


@helper
def _entry(heat: float) -> int:
    return int(min(math.sqrt(heat / HOTTEST), 1.0) * (ENTRIES - 1))


@kernel
def _flames(layers: np.ndarray, alpha: np.ndarray, tables: np.ndarray) -> np.ndarray:
    out = np.zeros((alpha.shape[0], alpha.shape[1], 4), np.float32)
    for y in range(alpha.shape[0]):
        for x in range(alpha.shape[1]):
            if alpha[y, x]:
                hot, cool = tables[0, _entry(layers[0, y, x])], tables[1, _entry(layers[1, y, x])]
                base = cool[3] * (1 - hot[3])
                for c in range(3):
                    out[y, x, c] = hot[c] * hot[3] + cool[c] * base
                out[y, x, 3] = hot[3] + base
    return out


@kernel
def _radiate(layers: np.ndarray, alpha: np.ndarray, tables: np.ndarray, soot: np.ndarray) -> np.ndarray:
    out = np.zeros((alpha.shape[0], alpha.shape[1], 4), np.float32)
    for y in range(alpha.shape[0]):
        for x in range(alpha.shape[1]):
            if alpha[y, x]:
                heat, blue = layers[0, y, x], layers[1, y, x]
                hot, cool = _entry(heat), _entry(blue)
                flame = tables[0, hot, 3]
                base = tables[1, cool, 3] * (1 - flame)
                lit = min(layers[3, y, x], layers[2, y, x], 1) * (1 - flame - base)
                flame, base = flame * _gain(heat), base * _gain(blue)
                for c in range(3):
                    light = tables[0, hot, c] * flame + tables[1, cool, c] * base + soot[c] * lit
                    out[y, x, c] = min(light, _BRIGHTEST)
                out[y, x, 3] = alpha[y, x] / 255
    return out


def hdr(frame: Painted) -> np.ndarray:
    painter = frame.painter
    return _radiate(frame.layers, frame.alpha, np.stack([painter.table, painter.blue_table]), painter.soot)


def data(frame: Painted) -> np.ndarray:
    _, _, smoke, shade = frame.layers
    return np.dstack([as_levels(np.dstack([frame.place_on_palette, smoke, np.minimum(shade, smoke)])), frame.alpha])


def six_way_a(frame: Painted) -> np.ndarray:
    return frame.six_way((RIGHT, TOP, BACK), frame.cover)


def six_way_b(frame: Painted) -> np.ndarray:
    return frame.six_way((LEFT, BOTTOM, FRONT), frame.place_on_palette * (frame.alpha > 0))


def normal(frame: Painted) -> np.ndarray:
    return np.dstack([as_levels(0.5 + 0.5 * np.moveaxis(frame.normals, 0, -1)), frame.alpha])


def depth(frame: Painted) -> np.ndarray:
    return np.dstack([*[as_levels(0.5 + frame.nearness)] * 3, frame.alpha])


def emission(frame: Painted) -> np.ndarray:
    return as_pixels(frame.flames)


def temperature(frame: Painted) -> np.ndarray:
    kelvin = colour_temperature(frame.layers[0] + frame.layers[1], frame.painter.settings.temperature)
    grey = as_levels(kelvin * (frame.flames[..., 3] >= 0.5 / 255) / (255 * KELVIN_PER_LEVEL))
    return np.dstack([grey, grey, grey, as_levels(frame.flames[..., 3])])
