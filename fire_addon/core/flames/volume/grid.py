"""The coarse grid of cells and the fine grid of voxels."""

import dataclasses
import math
from typing import Any

import numpy as np

from ....settings.flames import THROWN, FlameSettings, has_smoke
from ...jit import helper
from ...lanes import WIDTH, floor
from ..effects import FUEL, RADIUS, SPEED_Y, SWELLING
from ..plan import FirePlan
from ..timing import LIFT, flame_seconds

GHOSTS = 3  # layers around a field in y and x. Along z, one vector's width precedes each column.
NOISE_CELLS = 16  # the eddies repeat after this many cells
_CELL_BUDGET = 100_000
_VOXEL_BUDGET = 50_000_000
_FEWEST_LAYERS, _MOST_LAYERS, _LONGEST_SIDE = 16, 64, 256  # cells
_CELLS_PER_FLAME = 46
_SMALLEST_CELL = 0.0013  # metres: in hot gas, viscosity smooths away anything smaller
_MOST_GAIN_PER_STEP = 1.2  # cells per step, per step
_MOST_STEPS_PER_FRAME = 8


@dataclasses.dataclass(frozen=True)
class Grid:
    shape: tuple[int, int, int]
    cell: float  # metres
    corner: tuple[float, float, float]
    refine: int  # voxels per cell
    substeps: int  # steps per frame
    step_seconds: float
    step_lives: float  # a step as a share of the time that fuel takes to the flame's tip
    tile: bool
    lapse: float  # seconds of playback per simulated second; 1 unless steps are skipped

    def axes(self, refine: int = 1) -> list[np.ndarray]:
        """The centres of the cells, or of the voxels, along y, x and z."""
        return [
            start + (np.arange(cells * refine) + 0.5) * self.cell / refine
            for start, cells in zip(self.corner, self.shape, strict=True)
        ]

    def field(self, refine: int = 1, channels: tuple[int, ...] = ()) -> np.ndarray:
        """Zeros with ghost layers, aligned for vector loads."""
        rows, columns, depth = (cells * refine for cells in self.shape)
        shape = (*channels, rows + 2 * GHOSTS, columns + 2 * GHOSTS, depth + WIDTH)
        spare = np.zeros(math.prod(shape) + 2 * WIDTH, np.float32)
        start = -spare.ctypes.data % 64 // 4
        return spare[start : start + math.prod(shape)].reshape(shape)


def interior(field: np.ndarray) -> np.ndarray:
    return field[..., GHOSTS:-GHOSTS, GHOSTS:-GHOSTS, WIDTH:]


def calmness(settings: FlameSettings) -> float:
    """1 for a laminar flame, such as a candle's; 0 for one that puffs."""
    return max(0, 1 - settings.turbulence / 0.3)


def _depth(setup: FirePlan) -> float:
    """How much air the fire needs along the view."""
    settings, height = setup.settings, setup.settings.flame_height
    by_source = {
        "disc": 2 * setup.disc_depth(),
        "line": 0.28 * height,
        "flamethrower": 0.6 * height,
        "fireball": 1.1 * height,
    }
    source = by_source.get(settings.source, settings.size if setup.mask is None else 0.24 * height)
    return source + 0.3 * height * (settings.smoke_height if has_smoke(settings) else 1)


def _steps(setup: FirePlan, cell: float) -> tuple[int, float]:
    """Steps per frame, and the seconds that one simulates."""
    settings, frame_seconds = setup.settings, setup.timing.frame_seconds
    # Longer steps would leave a rib in the flame for each, most plainly in a calm one.
    longest = min(
        math.sqrt(_MOST_GAIN_PER_STEP * cell / LIFT), flame_seconds(settings) * (0.112 - 0.07 * calmness(settings))
    )
    if settings.source in THROWN:
        longest = max(min(longest, 4 * cell / settings.throw_speed), 0.25 * longest)
    # A steady flame, or one that is renewed between two frames, looks the same if less time is simulated.
    substeps = min(math.ceil(frame_seconds / longest), 3 if calmness(settings) > 0.4 else _MOST_STEPS_PER_FRAME)
    return substeps, min(frame_seconds / substeps, longest)


def plan_grid(setup: FirePlan) -> Grid:
    """The cells never depend on the picture's size, so a draft and a full bake show the same fire."""
    settings, air, depth = setup.settings, setup.framing.air, _depth(setup)
    cell = max(
        _SMALLEST_CELL,
        settings.flame_height / _CELLS_PER_FLAME,
        (air.height * air.width * depth / _CELL_BUDGET) ** (1 / 3),
        math.sqrt(air.height * air.width * _FEWEST_LAYERS / _CELL_BUDGET),
        max(air.height, air.width) / _LONGEST_SIDE,
    )
    columns = max(WIDTH, math.ceil(air.width / cell) + 2)
    if settings.tile:
        columns = NOISE_CELLS * max(1, round(air.width / cell / NOISE_CELLS))
        cell = air.width / columns
    below = 0 if settings.ground else 2
    rows = max(WIDTH, math.ceil(air.height / cell) + below + 1)
    layers = min(max(_FEWEST_LAYERS, WIDTH * round(depth / cell / WIDTH)), _MOST_LAYERS)
    corner = air.bottom - below * cell, air.left + 0.5 * (air.width - columns * cell), -0.5 * layers * cell

    pixels_per_cell = settings.height * cell / setup.framing.frame.height
    finest = min(math.floor((_VOXEL_BUDGET / (1 + has_smoke(settings)) / (rows * columns * layers)) ** (1 / 3)), 10)
    refine = max(2, min(round(1.42 * math.sqrt(pixels_per_cell) * settings.detail), finest))
    substeps, seconds = _steps(setup, cell)
    lapse = setup.timing.frame_seconds / substeps / seconds
    return Grid(
        (rows, columns, layers),
        cell,
        corner,
        refine,
        substeps,
        seconds,
        seconds / flame_seconds(settings),
        settings.tile,
        lapse,
    )


@helper
def wrap(x: Any, columns: int) -> Any:
    """Bring places in a tiling field back between its ghost layers."""
    return x - floor((x - GHOSTS) / columns) * columns


def in_grid_units(clumps: np.ndarray, grid: Grid, refine: int = 1) -> np.ndarray:
    """Clumps with lengths in cells, or in voxels, from the centre of the first, and times in steps."""
    clumps, size = clumps.copy(), grid.cell / refine
    clumps[:, :RADIUS] -= np.add(grid.corner, 0.5 * size)
    clumps[:, :FUEL] /= size
    clumps[:, SPEED_Y:FUEL] *= grid.step_seconds
    clumps[:, SWELLING] *= grid.step_seconds
    return clumps
