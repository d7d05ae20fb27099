"""From a fire's settings to the gas solver's domain, clock, forces and physics."""

import dataclasses
import math

import numpy as np

from ...settings.flames import FlameSettings, has_smoke
from ..fluid.domain import Clock, Domain
from ..fluid.looping import warmed_up
from ..fluid.physics import Decay, EddyModel, GasModel, Physics, SootModel
from ..maths import Bounds, Vector
from ..plan import FirePlan
from ..timing import GRAVITY, PeriodicNoise, calmness, felt_wind, flame_seconds

_CELL_BUDGET, _VOXEL_BUDGET, _LONGEST_SIDE = 125_000, 60_000_000, 256
_CELLS_PER_FLAME, _CELLS_PER_BREADTH, _CELLS_PER_SQUAT_FLAME = 32, 18, 12
_SLIP, _CALM_SLIP = 0.32, 0.42
_SMALLEST_CELL = 0.0013  # metres: in hot gas, viscosity smooths away anything smaller
_VOXELS_PER_PIXEL = 1.0
_MOST_GAIN = 0.6  # cells per step, per step
_LONGEST_STEP, _LONGEST_CALM_STEP = 0.112, 0.042  # lives. Longer ones would each leave a rib in the flame
_MOST_STEPS_PER_FRAME, _MOST_CALM_STEPS, _MOST_GAS_SUBSTEPS = 8, 3, 3

_LIGHTNESS = 3.5
_VISCOSITY = 1.2e-4  # m2/s, of air at flame temperature
# Rates per turn-over: the time in which gas rises by the source's breadth.
_CONFINEMENT, _COOLING, _EXPANSION, _LEAST_VISCOSITY = 1.0, 0.6, 0.0, 0.12
_DRAG, _CALM_DRAG, _EDGE_DRAG = 0.1, 1.5, 2.5
# Rates per life: the time that fuel takes to the flame's tip. Mixing takes a share, burning an amount.
_MIXING, _BURNING, _BURNING_PER_HEIGHT = 0.75, 0.235, 0.17
_HEATING, _BED_EXPANSION, _FLOOR_DRAG = 15.0, 8.0, 20.0
_SOOTING = 11.0
_SOOT_MIXING, _SOOT_CLEARING = 1.2, 0.3  # per life of the soot
_EDDY_SPEED, _EDDY_SIZE, _EDDY_RISE = 0.11, 0.15, 0.55  # in flame heights, and lives
_AIR_AROUND, _AIR_ABOVE = 0.8, 1.6


def turn_over_seconds(fire: FirePlan) -> float:
    return flame_seconds(dataclasses.replace(fire.settings, flame_height=fire.source.breadth))


def _soot_seconds(settings: FlameSettings) -> float:
    return 2.2 * settings.smoke_height * flame_seconds(settings)


def plan_domain(fire: FirePlan) -> Domain:
    """The cells never depend on the picture's size, so a draft and a full bake show the same fire."""
    settings, air, breadth = fire.settings, fire.framing.air, fire.source.breadth
    if fire.source.puffs == 1 and not settings.tile and breadth < 4 * settings.flame_height:
        half = _AIR_AROUND * breadth  # A puff is a ring that is larger than a squat flame.
        air = air.union(Bounds((-half, -half, 0), (half, half, _AIR_ABOVE * breadth)))
    finest = settings.flame_height / _CELLS_PER_FLAME
    if fire.source.puffs == 1:
        finest = min(breadth / _CELLS_PER_BREADTH, settings.flame_height / _CELLS_PER_SQUAT_FLAME)
    cell = max(_SMALLEST_CELL, finest, (air.size.prod() / _CELL_BUDGET) ** (1 / 3), air.size.max() / _LONGEST_SIDE)
    cell = max(cell, math.sqrt(air.size.prod() / air.size.min() * 8 / _CELL_BUDGET))
    floor = -air.low[2] if settings.ground and air.low[2] > -0.03 * settings.flame_height else 0
    room = air.grown(
        (cell * (not settings.tile), cell, 2 * cell * (not settings.ground) - floor),
        (cell * (not settings.tile), cell, 0),
    )
    domain = Domain.around(room, cell, settings.ground, settings.tile)

    pixels_per_cell = settings.height * domain.cell / fire.framing.frame.height
    pixels_per_flame = pixels_per_cell * settings.flame_height / domain.cell
    voxel = settings.flame_height / min(8.4 * math.sqrt(pixels_per_flame), 0.7 * pixels_per_flame) / settings.detail
    most = min((_VOXEL_BUDGET / math.prod(domain.shape)) ** (1 / 3), 12)
    grain = 1 if settings.tile else 0.5
    refine = max(2, grain * min(round(domain.cell / voxel / grain), math.floor(most / grain)))
    return dataclasses.replace(domain, refine=refine, soot_coarsening=fire.source.soot_coarsening if refine >= 3 else 1)


def plan_clock(fire: FirePlan, domain: Domain) -> Clock:
    settings, timing, calm = fire.settings, fire.timing, calmness(fire.settings)
    gas = math.sqrt(_MOST_GAIN * domain.cell / (_LIGHTNESS * GRAVITY))
    longest = min(
        flame_seconds(settings) * (_LONGEST_STEP + (_LONGEST_CALM_STEP - _LONGEST_STEP) * calm),
        _MOST_GAS_SUBSTEPS * gas,
    )
    if fire.source.fastest:
        longest = max(min(longest, 4 * domain.cell / fire.source.fastest), 0.25 * longest)
    # A steady flame, or one that is renewed between two frames, looks the same if less time is simulated.
    steps = min(math.ceil(timing.frame_seconds / longest), _MOST_CALM_STEPS if calm > 0.4 else _MOST_STEPS_PER_FRAME)
    seconds = min(timing.frame_seconds / steps, longest)
    lapse, substeps = timing.frame_seconds / steps / seconds, math.ceil(seconds / gas - 1e-6)
    # A one-shot's first frame is one frame after it is lit.
    return Clock(
        timing.frame_seconds,
        timing.count + timing.one_shot,
        steps,
        substeps,
        0,
        timing.period * steps * (not timing.one_shot),
        lapse,
    )


def plan_physics(fire: FirePlan, domain: Domain, step_seconds: float) -> Physics:
    settings, source, calm = fire.settings, fire.source, calmness(fire.settings)
    height, life, turn_over = settings.flame_height, flame_seconds(settings), turn_over_seconds(fire)
    gas = GasModel(
        lightness=_LIGHTNESS,
        follow=source.follow,
        cooling=_COOLING / turn_over,
        expansion=_EXPANSION / turn_over,
        confinement=_CONFINEMENT * source.swirl * settings.turbulence / turn_over,
        viscosity=max(_VISCOSITY, _LEAST_VISCOSITY * domain.cell**2 / turn_over),
        drag=(_DRAG + _CALM_DRAG * calm) / turn_over,
        slip=(_SLIP + _CALM_SLIP * calm) * height / life * (1 if source.burns_by_climbing else 0.15),
        heating=_HEATING / turn_over,
        bed_expansion=_BED_EXPANSION / turn_over,
        floor_drag=_FLOOR_DRAG / turn_over,
        edge_drag=_EDGE_DRAG / turn_over,
    )
    per_climb = _BURNING_PER_HEIGHT / height * source.burns_by_climbing
    fuel = Decay(_MIXING / life, _BURNING / life, per_climb, fire.framing.flames, 0.42 * height, 1 / life)
    eddies = EddyModel(
        # In a longer step, fuel feels fewer eddies, so less of their push cancels out.
        speed=_EDDY_SPEED * height / (life + 10 * step_seconds) * settings.turbulence * source.eddy_gain,
        size=max(_EDDY_SIZE * height, source.eddy_cells * domain.cell),
        stretch=source.eddy_stretch,
        rise=_EDDY_RISE * height / life,
        life=2 * life,
        in_still_gas=source.eddies_at_source,
        developed_speed=1.3 * height / life,
        seed=settings.seed,
    )
    soot = None
    if has_smoke(settings):
        seconds, margin = _soot_seconds(settings), 0.45 * settings.smoke_height * height
        decay = Decay(_SOOT_MIXING / seconds, _SOOT_CLEARING / seconds, 0, fire.framing.air, margin, 2 / seconds)
        soot = SootModel(
            _SOOTING / life,
            source.soot_from * height if settings.brightness else -math.inf,
            0.45 * height,
            decay,
            dataclasses.replace(eddies, size=max(eddies.size, 6 * domain.cell)),
        )
    return Physics(gas, fuel, eddies, soot)


class Draught:
    """The wind, with gusts. A draught moves even a calm flame, at a rate that ignores its size."""

    def __init__(self, fire: FirePlan) -> None:
        settings, calm = fire.settings, calmness(fire.settings)
        self._sway = PeriodicNoise(settings, "draught", fire.timing, 0.35, (2,))
        self._breath = PeriodicNoise(settings, "breath", fire.timing, 0.12)
        self._wind, self._speed = (
            felt_wind(settings) / fire.source.follow,
            settings.flame_height / flame_seconds(settings) / fire.source.follow,
        )
        self._swaying, self._breathing = (0.04 + 0.25 * calm) * settings.flicker, 0.5 * calm * settings.flicker
        self._updraught = 0.0

    def __call__(self, x: np.ndarray, y: np.ndarray, z: np.ndarray, time: float) -> Vector:
        along, across = (self._sway.at(time) * self._swaying).tolist()
        up = self._updraught * max(1 + 2 * self._breathing * float(self._breath.at(time)), 0.3)
        return self._wind * (1 + 2 * along) + along * self._speed, across * self._speed, up * self._speed


@dataclasses.dataclass(frozen=True)
class Recipe:
    domain: Domain
    clock: Clock
    physics: Physics


def plan_recipe(fire: FirePlan) -> Recipe:
    clock = plan_clock(fire, domain := plan_domain(fire))
    physics = plan_physics(fire, domain, clock.step_seconds)
    return Recipe(domain, clock if fire.timing.one_shot else warmed_up(clock, physics), physics)
