"""The flat grid that the two classic solvers burn on. Row 0 is at the bottom."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ..fluid.inputs import FUEL, RADIUS, X, Z
from ..framing import front_of, inwardness
from ..maths import smoothstep
from ..plan import FirePlan
from ..timing import flame_seconds
from .resample import Taps, gaussian_taps, nearest_taps

_MOST_CELLS = 160_000
_MOST_STEPS_PER_FRAME = 16
_NARROWEST_BED = 0.06  # flame heights. The heat of a narrower one would spread out and vanish at once
_STYLISED_SLOWNESS = 1.6  # drawn fire reads better a little slower than real fire


class Canvas:
    def __init__(self, fire: FirePlan, cells_per_flame: float, steps_per_flame: float) -> None:
        settings, box = fire.settings, front_of(fire.framing.flames)
        self.fire, self._box = fire, box
        self.cell = max(settings.flame_height / cells_per_flame, math.sqrt(box.width * box.height / _MOST_CELLS))
        self.cell = max(self.cell, max(box.width, box.height) / 2048)
        columns = max(8, round(box.width / self.cell))
        self.cell = box.width / columns if settings.tile else self.cell
        self.shape = max(8, math.ceil(box.height / self.cell)), columns
        self.y = box.bottom + (np.arange(self.shape[0]) + 0.5) * self.cell
        self.x = box.left + 0.5 * box.width + (np.arange(columns) + 0.5 - 0.5 * columns) * self.cell
        self.life = _STYLISED_SLOWNESS * flame_seconds(settings)
        wanted = steps_per_flame * fire.timing.frame_seconds / self.life
        self.substeps = min(max(1, round(wanted)), _MOST_STEPS_PER_FRAME)
        self.steps_per_flame = steps_per_flame * self.substeps / min(wanted, _MOST_STEPS_PER_FRAME)
        self.period = fire.timing.period * self.substeps
        self.outside = 1 - self._inwardness()

    def _inwardness(self) -> np.ndarray:
        settings, source = self.fire.settings, self.fire.source
        inside = inwardness(self._box, self.y, self.x, 0.35 * settings.flame_height, settings.tile)
        return inside * (1 - smoothstep(-0.05 * settings.flame_height, 0, self.x - source.wall))

    def bed(self) -> np.ndarray:
        """The source's bed from the front, 0 to 1."""
        narrowest = _NARROWEST_BED * self.fire.settings.flame_height
        thinnest = max(2 * self.cell, 0.5 * narrowest * (self.fire.settings.size < narrowest))
        bed = self.fire.source.flat_bed(self.x, self.y, thinnest).T
        return np.ascontiguousarray(bed / max(bed.max(), 1e-6), np.float32)

    def rooting(self) -> np.ndarray:
        """For each of the frame's pixels: how far the flames have faded in above their bed."""
        y, x = self.fire.framing.frame.centres(self.fire.settings.height, self.fire.settings.width)
        return self.fire.source.flat_rooting(x, y[::-1, None])

    def source_at(self, phase: int, bed: np.ndarray) -> np.ndarray:
        """The bed and the parcels of a step, 0 to 1."""
        timing = self.fire.timing
        time, source = timing.time_of(phase, self.period), bed
        if (feed := timing.feed(time, 1.3 * self.life)) < 1:
            source = bed * np.float32(feed)
        parcels = self.fire.source.parcels(time, timing.seconds / self.period)
        source = source.copy() if len(parcels) else source
        for y, x, radius, fuel in parcels[:, [Z, X, RADIUS, FUEL]]:
            radius = max(radius, 1.5 * self.cell)
            rows, columns = (
                slice(*self.y.searchsorted((y - radius, y + radius))),
                slice(*self.x.searchsorted((x - radius, x + radius))),
            )
            distance = ((self.y[rows, None] - y) ** 2 + (self.x[columns] - x) ** 2) / radius**2
            source[rows, columns] = np.maximum(source[rows, columns], np.minimum(2 - 2 * distance, 1) * min(fuel, 1))
        return source

    def taps(self, blur_y: float, blur_x: float) -> tuple[Taps, Taps]:
        """From the cells to the frame's pixels. No blur gives hard cells."""
        settings, frame = self.fire.settings, self.fire.framing.frame
        y, x = frame.centres(settings.height, settings.width)
        pixel = frame.height / settings.height / self.cell

        def along(places: np.ndarray, axis: np.ndarray, blur: float, wraps: bool) -> Taps:
            places = (places - axis[0]) / self.cell
            if not blur:
                return nearest_taps(places, len(axis), wraps)
            return gaussian_taps(places, len(axis), max(blur, 0.4 * pixel), wraps)

        return along(y[::-1], self.y, blur_y, False), along(x, self.x, blur_x, settings.tile)

    def frames(self, step: Callable[[int], None], warm_up: int) -> Iterator[None]:
        """Call `step` with each phase, and pause at each frame."""
        timing = self.fire.timing
        numbers = range(0 if timing.one_shot else -warm_up, timing.count * self.substeps)
        for index, number in enumerate(numbers):
            step(number % self.period)
            self.fire.advance(index / len(numbers))
            if number >= 0 and (number + 1) % self.substeps == 0:
                yield
