"""What a frame holds beyond its 8-bit picture: its full light, and the layers that a palette colours."""

import dataclasses
import math

import numpy as np

from ...settings.flames import FlameSettings
from ..image.layers import LightLayers
from ..image.paint import Painter
from ..image.palette import ENTRIES, HOTTEST, to_srgb
from ..jit import helper, kernel
from ..voxel_grid import VoxelGrid

PALETTE_WIDTH, _PALETTE_HEIGHT = 256, 8
PALETTE_ENTRIES = np.linspace(0, ENTRIES - 1, PALETTE_WIDTH).astype(int)  # of the colour table, for each red level
_LIGHT_PER_HEAT = 4.0  # scene-linear light at a heat of 1
_BRIGHTEST = 65504  # the largest half float
_MOSTLY_BLUE = 0.7


@dataclasses.dataclass(frozen=True)
class Frame:
    """Arrays of (height, width, 4), top row first."""

    pixels: np.ndarray  # sRGB bytes with straight alpha
    hdr: np.ndarray | None = None  # premultiplied linear floats
    data: np.ndarray | None = None  # bytes: the place on the palette, smoke, lit smoke, alpha
    grids: tuple[VoxelGrid, ...] = ()  # the same frame in three dimensions


@helper
def _gain(heat: np.float32) -> np.float32:
    """A palette levels off at 1, as film does. This undoes that, so that light keeps growing with heat."""
    exposure = np.float32(_LIGHT_PER_HEAT) * heat + np.float32(1e-3)
    return exposure / (np.float32(1) - math.exp(-exposure))


@helper
def _entry(heat: float) -> int:
    return int(min(math.sqrt(heat / HOTTEST), 1.0) * (ENTRIES - 1))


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


def _data(layers: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    heat, blue, smoke, shade = layers
    levels = np.stack([np.sqrt((heat + blue) / np.float32(HOTTEST)), smoke, np.minimum(shade, smoke)], axis=-1)
    return np.dstack([(levels.clip(0, 1) * 255 + 0.5).astype(np.uint8), alpha])


def with_passes(painter: Painter, frame: Frame, layers: np.ndarray, hdr: bool, data: bool) -> Frame:
    """`layers` is float32 of (4, height, width): heat, blue, smoke and shade, as in `LightLayers`."""
    alpha, tables = np.ascontiguousarray(frame.pixels[..., 3]), np.stack([painter.table, painter.blue_table])
    light = _radiate(layers, alpha, tables, painter.soot) if hdr else None
    return dataclasses.replace(frame, hdr=light, data=_data(layers, alpha) if data else None)


def paint_frame(painter: Painter, light: LightLayers, hdr: bool, data: bool) -> Frame:
    """Paint a frame, with the passes that are asked for."""
    frame = Frame(painter.paint(light), grids=light.grids)
    if not (hdr or data):
        return frame
    flat = painter.as_hard_pixels(light) if painter.settings.retro else light
    layers = np.zeros((4, *light.heat.shape), np.float32)
    for out, layer in zip(layers, flat.layers(), strict=True):
        if layer is not None:
            np.maximum(layer, 0, out=out)
    return with_passes(painter, frame, layers, hdr, data)


def palette_strip(settings: FlameSettings) -> np.ndarray:
    """sRGB bytes with straight alpha, of (8, 256, 4). Column n holds the colour of red n in the data sheet."""
    painter = Painter(settings)
    is_blue = settings.solver == "volume" and settings.blue_base > _MOSTLY_BLUE
    table = (painter.blue_table if is_blue else painter.table)[PALETTE_ENTRIES]
    strip = np.round(255 * np.column_stack([to_srgb(table[:, :3]), table[:, 3]])).astype(np.uint8)
    return np.tile(strip, (_PALETTE_HEIGHT, 1, 1))
