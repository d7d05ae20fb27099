"""Fine fuel and soot. Both have a finite life, so once the gas repeats, they forget their past and repeat too."""

import math

import numpy as np

from ....settings.flames import EFFECTS, MASKS, has_smoke
from ...image.resample import stretched
from ...lanes import WIDTH
from ...maths import smoothstep
from ...threads import across_threads
from ..effects import FUEL, clumps_at
from ..plan import FirePlan
from ..timing import flame_seconds, periodic_noise
from . import fuel_kernels as kernels
from .eddies import eddy_layers, eddy_volume
from .grid import GHOSTS, Grid, calmness, in_grid_units, interior

# Rates are per life: the time that fuel takes to the flame's tip. Mixing takes a share, burning an amount.
_MIXING, _BURNING, _BURNING_PER_HEIGHT = 0.75, 0.235, 0.17
_SOOTING = 11.0
_SOOT_MIXING, _SOOT_CLEARING = 1.2, 0.3  # per life of the soot


def _spline(offsets: np.ndarray) -> np.ndarray:
    """The quadratic B-spline."""
    offsets = np.abs(offsets)
    return np.where(offsets < 0.5, 0.75 - offsets**2, 0.5 * np.clip(1.5 - offsets, 0, None) ** 2).astype(np.float32)


def _spline_tables(grid: Grid) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Weights of the cells around each voxel: across a block, and along z, where they also turn cells into voxels."""
    refine = grid.refine
    places = (np.arange(grid.shape[2] * refine) + 0.5) / refine - 0.5
    first = np.round(places[::WIDTH]).astype(np.int64) - 1
    along = _spline(places.reshape(-1, 1, WIDTH) - (first[:, None] + np.arange(kernels.TAPS))[:, :, None])
    return _spline(places[:refine, None] - (-1, 0, 1)), along * np.float32(refine), first + WIDTH


def soot_seconds(setup: FirePlan) -> float:
    """How long the thickest soot lasts."""
    return 2.2 * setup.settings.smoke_height * flame_seconds(setup.settings) * has_smoke(setup.settings)


def memory_seconds(setup: FirePlan) -> float:
    """After this long, nothing is left of what the source gave.

    A plume sweeps itself clean. Rich fuel lasts longer, and so does whatever lingers in a wide or a thrown fire.
    """
    settings = setup.settings
    lingers = settings.source in EFFECTS or settings.size > 2 * settings.flame_height
    lives = 1.2 + max(1, settings.strength) + lingers
    return lives * flame_seconds(settings) + soot_seconds(setup) * (
        4 if settings.source == "explosion" else 1 + lingers
    )


def _edge_loss(outside: np.ndarray, gentle: float) -> np.ndarray:
    """Fuel and soot go faster as they near the edge, so that tongues end there by themselves and are not cut off."""
    return gentle * outside**2 + 8 * outside**8


class Fuel:
    def __init__(self, setup: FirePlan, grid: Grid) -> None:
        self.setup, self.grid, self._period = setup, grid, setup.timing.period * grid.substeps
        settings, refine, (rows, columns, depth) = setup.settings, grid.refine, grid.shape
        blocks = rows, columns, depth * refine // WIDTH
        self.fields, self._spare = (grid.field(refine, (1 + has_smoke(settings),)) for _ in range(2))
        self.live, self._spare_live, self._fed = (np.zeros(blocks, bool) for _ in range(3))
        self._blocks = np.empty((self.live.size, 3), np.int64)
        self._eddies, self._splines = eddy_volume(setup, refine), _spline_tables(grid)
        self._burner, self._maps, self._rates = self._plan_burner(), self._plan_maps(), self._plan_rates()
        patches = max(3, round(columns * grid.cell / (0.2 * settings.flame_height)))
        pace = 0.5 * flame_seconds(settings) * grid.lapse
        self._bed = periodic_noise(settings, "bed", setup.timing, self._period, pace, (patches,))

    def _plan_burner(self) -> np.ndarray:
        setup, grid, refine = self.setup, self.grid, self.grid.refine
        burner = grid.field(refine)
        sweep = (0.15 + 0.8 * calmness(setup.settings)) * grid.step_lives * setup.settings.flame_height
        rough = setup.burner(grid.axes(), 1.5 * grid.cell, sweep)
        y, x, z = grid.axes(refine)
        for row in range(min(np.flatnonzero(rough.any((1, 2))).max(initial=-2) + 2, grid.shape[0])):
            voxels = np.s_[row * refine : (row + 1) * refine]
            shape = setup.burner((y[voxels], x, z), 0.8 * grid.cell, sweep)
            self._fed[row] = shape.reshape(refine, grid.shape[1], refine, -1, WIDTH).any((0, 2, 4))
            interior(burner)[voxels] = shape
        return burner

    def _plan_maps(self) -> np.ndarray:
        """Per column of voxels: the eddies' gain, the fuel and the soot lost in a step, and the soot made."""
        setup, settings, grid, share = self.setup, self.setup.settings, self.grid, self.grid.step_lives
        y, x, _ = grid.axes(grid.refine)
        height, maps = settings.flame_height, np.zeros((len(y), len(x), 4), np.float32)
        rise, free = y[:, None] / height, 1 - setup.blocked(y, x)
        developed = 1.6 if settings.source in (*EFFECTS, *MASKS) else np.clip(0.22 + 1.8 * rise, 0, 1)
        # In a longer step, fuel feels fewer eddies, so less of their push cancels out.
        push = 0.085 * share / (1 + 10 * share) * height * grid.refine / grid.cell
        maps[..., 0] = push * settings.turbulence * developed
        outside = 1 - setup.framing.flames.inwardness(y, x, 0.42 * height, settings.tile) * free
        maps[..., 1] = share * (_BURNING + _edge_loss(outside, 1))
        if has_smoke(settings):
            outside = (
                1 - setup.framing.air.inwardness(y, x, 0.45 * settings.smoke_height * height, settings.tile) * free
            )
            maps[..., 2] = grid.step_seconds / soot_seconds(setup) * (_SOOT_CLEARING + _edge_loss(outside, 2))
            # Low down, soot would hide the flames that make it.
            everywhere = settings.source in EFFECTS or not settings.brightness
            maps[..., 3] = _SOOTING * share * (1 if everywhere else smoothstep(0.15, 0.6, rise))
        return maps

    def _plan_rates(self) -> kernels.Rates:
        settings, grid = self.setup.settings, self.grid
        voxel = grid.cell / grid.refine / settings.flame_height
        return kernels.Rates(
            keep=math.exp(-_MIXING * grid.step_lives),
            keep_soot=math.exp(-_SOOT_MIXING * grid.step_seconds / (soot_seconds(self.setup) or 1)),
            per_climb=0.0 if settings.source == "explosion" else _BURNING_PER_HEIGHT * voxel,
            flicker=0.75 * settings.flicker * (1 - 0.9 * calmness(settings)),
        )

    def _supply(self, phase: int, time: float) -> np.ndarray:
        """Along x: broad stretches of the source flare up and die down, which parts the fire into tongues."""
        settings, noise = self.setup.settings, stretched(self._bed[phase], self._maps.shape[1])
        share = settings.flicker * (1 - calmness(settings)) * (1 if settings.source == "line" else 0.65)
        opening = settings.strength * self.setup.timing.feed(
            time, flame_seconds(settings) + 0.5 * soot_seconds(self.setup)
        )
        return (opening * np.maximum(1 + share * (np.tanh(noise) - 0.2), 0.1)).astype(np.float32)

    def step(self, number: int, velocity: np.ndarray) -> None:
        settings, timing, grid, phase = self.setup.settings, self.setup.timing, self.grid, number % self._period
        time = timing.time_of(phase, self._period)
        count = kernels.find_blocks(velocity, self.live, self._fed, grid.refine, grid.tile, self._blocks)
        blocks, out, live = self._blocks[:count], self._spare, self._spare_live
        kernels.clear_blocks(out, live, blocks, grid.refine)
        shifts, weights = eddy_layers(self.setup, grid, phase)
        across_threads(
            kernels.carry_and_burn, blocks, self.fields, out, live, velocity, *self._splines, self._eddies,
            shifts, weights, self._maps, self._burner, self._fed, self._supply(phase, time), self._rates, grid.tile,
            parts_each=10,
        )  # fmt: skip
        if len(clumps := in_grid_units(clumps_at(settings, timing, time, grid.step_seconds), grid, grid.refine)):
            clumps[:, FUEL] *= settings.strength
            kernels.stamp_fuel(out[0], live, clumps, self._eddies, shifts[0], grid.refine)
        if grid.tile:
            out[:, :, :GHOSTS], out[:, :, -GHOSTS:] = out[:, :, -2 * GHOSTS : -GHOSTS], out[:, :, GHOSTS : 2 * GHOSTS]
        self.fields, self._spare, self.live, self._spare_live = out, self.fields, live, self.live
