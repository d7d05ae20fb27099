"""Everything that a solver needs to know about one fire."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from ...settings.flames import EFFECTS, THROWN, FlameSettings
from ..maths import smoothstep
from .framing import Framing
from .timing import Timing

_JETS_PER_RING = 14


@dataclasses.dataclass(frozen=True)
class FirePlan:
    """Masks are 0 to 1, cropped to their shape, top row first."""

    settings: FlameSettings
    framing: Framing
    timing: Timing
    mask: np.ndarray | None  # the shape that burns
    shape: np.ndarray | None  # the shape that appears in classic flames
    advance: Callable[[float], None]  # takes the share of the simulation that is done
    obstacles: tuple[np.ndarray, ...] = ()  # each (triangles, 3, 3), in metres from where the fire stands
    volume: bool = False  # each frame also carries its grids
    velocity: bool = False  # the grids include `vel`

    def burner(self, axes: Sequence[np.ndarray], thinnest: float, sweep: float = 0) -> np.ndarray:
        """The fixed source, 0 to 1, on the grid of these y, x and z. No part of it is thinner than `thinnest`.

        A source is richest in its middle, which gives its flame a peak. It is drawn out upward by `sweep`.
        """
        settings, (y, x, z) = self.settings, axes
        radius = max(0.5 * settings.size, thinnest)
        thickness = max(min(0.06 * settings.flame_height, 0.4 * radius), thinnest)
        if settings.source in EFFECTS:
            return np.zeros((len(y), len(x), len(z)), np.float32)
        if self.mask is not None:
            depth = 0.62 * np.clip(1.5 - 1.5 * (z / max(0.1 * settings.flame_height, thinnest)) ** 2, 0, 1)
            return place_mask(self.mask, y, x, settings.size, 0)[:, :, None] * depth.astype(np.float32)
        y, x, z = (axis.astype(np.float32) for axis in np.ix_(y, x, z))
        outward: np.ndarray
        y = y - (0.6 * radius if settings.source == "point" else (0.1 if settings.ground else 0.6) * thickness)
        y = y - np.clip(y, 0, sweep)
        rise = (y / thickness) ** 2
        if settings.source == "point":
            rise, outward, peak = (y / radius) ** 2, (x * x + z * z) / radius**2, 0.68
        elif settings.source == "ring":
            turn = np.round(np.arctan2(z, x) * _JETS_PER_RING / (2 * np.pi) - 0.25) + 0.25
            angle, jet = turn * (2 * np.pi / _JETS_PER_RING), max(0.17 * radius, thinnest)
            outward = ((x - 0.83 * radius * np.cos(angle)) ** 2 + (z - 0.83 * radius * np.sin(angle)) ** 2) / jet**2
            peak = 1.2
        elif settings.source == "line":
            ends = (x / radius) ** 8 * (not settings.tile)
            outward, peak = ends + (z / max(min(0.1 * settings.flame_height, 0.5 * radius), thinnest)) ** 2, 1.0
        else:
            outward, peak = (x / radius) ** 2 + (z / self.disc_depth(thinnest)) ** 2, 1.0
        return (np.clip(2.2 * (1 - rise - outward), 0, 1) * peak * (1 - 0.6 * np.minimum(outward, 1))).astype(
            np.float32
        )

    def disc_depth(self, thinnest: float = 0) -> float:
        """A disc's radius along the view, less than across it: flames far behind add cost and no form."""
        return max(min(0.4 * self.settings.size, 0.17 * self.settings.flame_height), thinnest)

    def rooted(self) -> np.ndarray:
        """Per pixel: flames on the ground fade in over a shallow bowl, which hides the source's own outline."""
        settings = self.settings
        y, x = self.framing.frame.centres(settings.height, settings.width)
        if self.mask is not None or settings.source in (*EFFECTS, "point", "ring") or not settings.ground:
            return np.ones((len(y), len(x)), np.float32)
        outward = np.minimum(np.abs(2 * x / settings.size), 1.3) * (not settings.tile)
        bowl = 0.05 * outward**4 if settings.solver == "volume" or settings.source == "line" else 0.14 * outward**3
        return smoothstep(-0.01, 0.13, y[::-1, None] / settings.flame_height - bowl)

    def blocked(self, y: np.ndarray, x: np.ndarray) -> np.ndarray:
        """1 inside the obstacle."""
        settings = self.settings
        wall = settings.obstacle if settings.source in THROWN else 0
        inside = smoothstep(wall - 0.05 * settings.flame_height, wall, x) * bool(wall)
        return np.broadcast_to(inside, (len(y), len(x)))


def place_mask(mask: np.ndarray, y: np.ndarray, x: np.ndarray, size: float, bottom: float) -> np.ndarray:
    """The mean of the mask in each grid cell, where it stands centred on `bottom` with its longer side `size`."""

    def overlap(centres: np.ndarray, start: float, pixels: int) -> np.ndarray:
        pixel, cell = size / max(mask.shape), abs(centres[1] - centres[0])
        half = 0.5 * max(cell, pixel)
        offset = np.abs(centres[:, None] - start - (np.arange(pixels) + 0.5) * pixel)
        return np.clip(half + 0.5 * pixel - offset, 0, pixel) / (2 * half)

    rows, columns = mask.shape
    left = -0.5 * size * columns / max(mask.shape)
    # einsum, since BLAS rounds differently at different thread counts
    across = np.einsum("ij,xj->ix", mask[::-1].astype(float), overlap(x, left, columns))
    return np.einsum("yi,ix->yx", overlap(y, bottom, rows), across).astype(np.float32)
