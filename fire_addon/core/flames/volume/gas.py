"""The coarse gas. It is chaotic, so its velocity is cross-faded into a loop, which the eye cannot see."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from ...maths import smoothstep
from ...threads import across_threads
from ..effects import X, Y, clumps_at
from ..plan import FirePlan
from ..timing import LIFT, felt_wind, flame_seconds, periodic_noise
from . import gas_kernels as kernels
from .grid import Grid, calmness, in_grid_units, interior
from .pressure import Pressure

_VISCOSITY = 1.2e-4  # m2/s, of air at flame temperature
_PUFF_DEPTH = 0.45
_FLICKER_PATCHES = 12
# Rates are per life: the time that fuel takes to the flame's tip.
_CONFINEMENT, _COOLING, _EXPANSION, _LEAST_VISCOSITY = 2.4, 1.7, 0.95, 0.15
_DRAG, _CALM_DRAG, _EDGE_DRAG = 0.2, 1.5, 3.0
# A flame outruns the cells' mean gas, in flame heights per life. Without this it mushrooms like a pool fire.
_SLIP, _CALM_SLIP = 0.32, 0.42


def _hat_weights(cells: int, patch: int) -> np.ndarray:
    """Spreads a repeating row of patches over the cells."""
    half = _FLICKER_PATCHES / 2
    offset = (np.arange(cells)[:, None] / patch - np.arange(_FLICKER_PATCHES) + half) % _FLICKER_PATCHES - half
    return np.clip(1 - np.abs(offset), 0, 1).astype(np.float32)


class Gas:
    def __init__(self, setup: FirePlan, grid: Grid) -> None:
        settings = setup.settings
        self.setup, self.grid, self.period = setup, grid, setup.timing.period * grid.substeps
        self.state, self._pushed, self._spin = (grid.field(channels=(4,)) for _ in range(3))
        self._swelling, self._divergence = grid.field(), np.empty(grid.shape, np.float32)
        self._pressure = Pressure(grid, settings.ground)
        share = grid.step_lives
        self._forces = (
            LIFT * grid.step_seconds**2 / grid.cell,
            min(_CONFINEMENT * share * settings.turbulence, 0.3),
            min(max(_VISCOSITY * grid.step_seconds / grid.cell**2, _LEAST_VISCOSITY * share), 0.12),
            1 - math.exp(-_COOLING * share),
        )
        self._drag = self._plan_drag()
        self.wind, self._slip = self._plan_draughts()
        burner = setup.burner(grid.axes(), 1.2 * grid.cell)
        self._burner = np.sqrt(burner)[: np.flatnonzero(burner.any((1, 2))).max(initial=-1) + 1]
        pace = 0.3 * flame_seconds(settings) * grid.lapse
        self._flicker = periodic_noise(settings, "heat", setup.timing, self.period, pace, (_FLICKER_PATCHES,) * 2)
        self._patches = _hat_weights(grid.shape[1], 4), _hat_weights(grid.shape[2], 4)

    def _plan_draughts(self) -> tuple[np.ndarray, np.ndarray]:
        """Wind and slip at each step. A draught moves even a calm flame, at a pace that ignores its size."""
        settings, timing, grid = self.setup.settings, self.setup.timing, self.grid
        calm, height_per_life = calmness(settings), grid.step_lives * settings.flame_height / grid.cell
        sway = periodic_noise(settings, "draught", timing, self.period, 0.35) * (0.04 + 0.25 * calm) * settings.flicker
        breath = periodic_noise(settings, "breath", timing, self.period, 0.12) * 0.5 * calm * settings.flicker
        wind = felt_wind(settings) * grid.step_seconds / grid.cell * (1 + 2 * sway) + sway * height_per_life
        slip = (_SLIP + _CALM_SLIP * calm) * (0.15 if settings.source == "explosion" else 1)
        return wind.astype(float), slip * height_per_life * np.maximum(1 + breath, 0.3)

    def _plan_drag(self) -> np.ndarray:
        """The gas slows near the open sides, which would otherwise feed their own draught."""
        rows, columns, layers = (np.arange(cells) for cells in self.grid.shape)
        inside = smoothstep(-1, 5, rows[::-1])[:, None, None] * smoothstep(-1, 3, np.minimum(layers, layers[::-1]))
        if not self.grid.tile:
            inside = inside * smoothstep(-1, 3, np.minimum(columns, columns[::-1]))[:, None]
        rate = _DRAG + _CALM_DRAG * calmness(self.setup.settings) + _EDGE_DRAG * (1 - inside)
        free = 1 - self.setup.blocked(*self.grid.axes()[:2])[:, :, None]
        drag = self.grid.field()
        interior(drag)[:] = np.exp(-self.grid.step_lives * rate) * free
        return drag

    def _puff(self, phase: int) -> float:
        """Real pool fires puff at 1.5 / sqrt(D) Hz. Left alone, this coarse gas puffs a third more slowly."""
        settings = self.setup.settings
        if settings.source not in ("disc", "point") or self.grid.lapse > 1.01:
            return 1.0
        puffs = round(1.5 / math.sqrt(settings.size) * self.setup.timing.seconds)
        return 1 + _PUFF_DEPTH * (1 - calmness(settings)) * math.sin(2 * math.pi * puffs * phase / self.period)

    def _feed(self, phase: int) -> None:
        settings, timing = self.setup.settings, self.setup.timing
        time = timing.time_of(phase, self.period)
        if len(self._burner):
            across, along = self._patches
            noise = np.einsum("xi,iz->xz", across, np.einsum("ik,zk->iz", self._flicker[phase], along))
            opening = timing.feed(time, 1.5 * flame_seconds(settings)) * self._puff(phase)
            heat = interior(self.state[kernels.HEAT])[: len(self._burner)]
            np.maximum(heat, self._burner * (np.clip(0.8 + 1.3 * settings.flicker * noise, 0, 1.5) * opening), out=heat)
        if len(clumps := clumps_at(settings, timing, time, self.grid.step_seconds)):
            kernels.stamp_clumps(self.state, self._swelling, in_grid_units(clumps, self.grid))

    def step(self, number: int) -> np.ndarray:
        """Advance, and return the velocity with the wind in it."""
        state, pushed, phase = self.state, self._pushed, number % self.period
        edges = self.setup.settings.ground, self.grid.tile
        self._feed(phase)
        across_threads(kernels.measure_spin, state, self._spin, share=0.5)
        across_threads(kernels.push, state, self._spin, pushed, *self._forces, share=0.5)
        kernels.fill_ghosts(pushed, *edges)
        across_threads(kernels.carry, pushed, state, self._drag, self.wind[phase], self.grid.tile, share=0.5)
        kernels.fill_ghosts(state, *edges)
        kernels.measure_divergence(state, self._swelling, _EXPANSION * self.grid.step_lives, self._divergence)
        kernels.release_pressure(state, self._pressure.solve(self._divergence))
        kernels.fill_ghosts(state, *edges)
        velocity = state[: kernels.HEAT].copy()
        velocity[X] += np.float32(self.wind[phase])
        velocity[Y] += np.float32(self._slip[phase])
        return velocity


def velocities(setup: FirePlan, grid: Grid, steps: range) -> Iterator[np.ndarray]:
    """The velocity at each step. Only what comes round again is kept, so memory does not grow with the loop."""
    gas = Gas(setup, grid)
    if setup.timing.one_shot:
        yield from map(gas.step, steps)
        return
    life = 1 / grid.step_lives
    overlap = min(gas.period // 2, math.ceil(1.2 * life))
    for number in range(steps.start - overlap - math.ceil(2.5 * life), steps.start - overlap):
        gas.step(number)
    lead_in = [gas.step(number) for number in range(steps.start - overlap, steps.start)]
    kept = []
    for index, number in enumerate(steps[: gas.period]):
        velocity = gas.step(number)
        if (fading := index - (gas.period - overlap)) >= 0:
            weight = smoothstep(0, overlap + 1, np.array(fading + 1))
            velocity += (lead_in.pop(0) - velocity) * weight
        if index + gas.period < len(steps):
            kept.append(velocity)
        yield velocity
    yield from itertools.islice(itertools.cycle(kept), max(0, len(steps) - gas.period))
