"""The flat grid that the two classic solvers burn on. Row 0 is at the bottom."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ..flames.effects import FUEL, RADIUS, X, Y, clumps_at
from ..flames.plan import FirePlan
from ..flames.timing import flame_seconds
from .resample import Taps, gaussian_taps, nearest_taps

_MOST_CELLS = 160_000
_MOST_STEPS_PER_FRAME = 16
_STYLISED_PACE = 1.6  # drawn fire reads better a little slower than real fire


class Canvas:
    def __init__(self, setup: FirePlan, cells_per_flame: float, steps_per_flame: float) -> None:
        settings, box = setup.settings, setup.framing.flames
        self.setup = setup
        self.cell = max(settings.flame_height / cells_per_flame, math.sqrt(box.width * box.height / _MOST_CELLS))
        self.cell = max(self.cell, max(box.width, box.height) / 2048)
        columns = max(8, round(box.width / self.cell))
        self.cell = box.width / columns if settings.tile else self.cell
        self.shape = max(8, math.ceil(box.height / self.cell)), columns
        self.y = box.bottom + (np.arange(self.shape[0]) + 0.5) * self.cell
        self.x = box.left + 0.5 * box.width + (np.arange(columns) + 0.5 - 0.5 * columns) * self.cell
        self.life = _STYLISED_PACE * flame_seconds(settings)
        wanted = steps_per_flame * setup.timing.frame_seconds / self.life
        self.substeps = min(max(1, round(wanted)), _MOST_STEPS_PER_FRAME)
        self.steps_per_flame = steps_per_flame * self.substeps / min(wanted, _MOST_STEPS_PER_FRAME)
        self.period = setup.timing.period * self.substeps
        inside = box.inwardness(self.y, self.x, 0.35 * settings.flame_height, settings.tile)
        self.outside = 1 - inside * (1 - setup.blocked(self.y, self.x))

    def burner(self) -> np.ndarray:
        depths = np.linspace(0, 0.5 * self.setup.settings.size, 6 if self.setup.settings.source == "ring" else 1)
        burner = self.setup.burner((self.y, self.x, depths), 2 * self.cell).max(2)
        return burner / max(burner.max(), 1e-6)

    def source_at(self, phase: int, burner: np.ndarray) -> np.ndarray:
        """The burner and the clumps of a step, 0 to 1."""
        timing = self.setup.timing
        time, source = timing.time_of(phase, self.period), burner
        if (feed := timing.feed(time, 1.3 * self.life)) < 1:
            source = burner * np.float32(feed)
        clumps = clumps_at(self.setup.settings, timing, time, timing.seconds / self.period)
        source = source.copy() if len(clumps) else source
        for y, x, radius, fuel in clumps[:, [Y, X, RADIUS, FUEL]]:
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
        settings, frame = self.setup.settings, self.setup.framing.frame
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
        timing = self.setup.timing
        numbers = range(0 if timing.one_shot else -warm_up, timing.count * self.substeps)
        for index, number in enumerate(numbers):
            step(number % self.period)
            self.setup.advance(index / len(numbers))
            if number >= 0 and (number + 1) % self.substeps == 0:
                yield
