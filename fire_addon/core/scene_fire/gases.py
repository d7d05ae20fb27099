"""The two nested gases, a frame at a time: a fine one round the flames, which drives a coarse one round the plume.

A frame passes through `survey`, `burn` and `rise`. They share nothing that changes, so each may be at another frame.
"""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...settings.simulation import MOST_CELLS
from ..fluid.domain import interior
from ..fluid.gas_kernels import HEAT
from ..maths import smoothstep
from ..slabwise import across_slabs, copied
from ..threads import each
from . import cell_kernels as kernels
from .air import Air, AirBox, Combustion, Supply
from .boxes import BLOCK, Box, blocks_of
from .breeze import Breeze
from .burning_points import BurningPoints, Sources, joined
from .clock import GasClock
from .effort import MOST_PLUME_CELLS
from .embers import Embers
from .model import KEY_HEIGHT, KEY_SIZE, Scenery, State
from .origins import Origins
from .owners import COARSENING, Owners
from .paths import MeshPath, Paths
from .plan import JUMP, FirePlan
from .recipe import flame_level, plume_level

_LEAST_FUEL, _LEAST_SMOKE = 0.03, 0.03  # of the coarse fields, which boxes follow
# Fuel burns more slowly where more of it lies around, and takes the air. So flames that meet grow taller.
_HASTE = 2.3, 0.9, 3.0, 5.0
_PACE = (1.0, 4.0), (1.0, 0.62)  # Flame heights, and a factor on that. Air is slow to get into a large fire.
_FLAME_HEATING, _FLAME_SWELLING, _AGEING = 4.0, 2.0, 2.0  # in a life
# It stands in for the air that a plume draws in, and rounds its lobes. Flame heights, and their swelling in a life.
_SMOKE_SWELLING = (0.5, 4.0), (0.15, 0.45)
_DRIVING_HEAT = 0.15  # from which the plume's gas moves wholly as the flames' does
# A flame's height goes with a power of the time that its fuel lasts. These undo it, and bound the result.
_STRETCH_POWERS, _MOST_STRETCH = (-0.75, -0.35), 10.0  # of Flame Height, and of a keyed Flame Size
_AIRY = 1.8  # times as fast that fuel burns over grass, so that a wide front stays low
_STEAM_HEATING, _STEAM_SWELLING = 3.0, 32.0  # in a life


class FlameBox(NamedTuple):
    box: Box
    flows: list[np.ndarray]  # for each step
    heat: np.ndarray  # (x, y, z)
    fresh: np.ndarray  # (x, y, z): the coarse fuel, about 1 at a source
    youth: np.ndarray  # (0 or 1, x, y, z), for calm flames: 1 at a source, however weak
    owners: np.ndarray | None  # (x, y, z) on their coarser cells, where several objects burn


class PlumeBox(NamedTuple):
    box: Box
    flows: list[np.ndarray]
    velocity: np.ndarray  # (3, x, y, z), in m/s, of what is seen
    origins: np.ndarray  # (channels, x, y, z), for `Origins`
    burning: np.ndarray  # the flames' coarse fuel, in cubes of 2 x 2 x 2 cells


class Driver(NamedTuple):
    """A box of flames, on the plume's cells."""

    box: Box
    burning: np.ndarray  # (x, y, z): the coarse fuel
    state: np.ndarray  # (4, x, y, z), in the plume's units


@dataclasses.dataclass(frozen=True)
class GasFrame:
    """All that the fine fields need, once it is filled in. Nothing in it changes later."""

    frame: int
    speed: float
    solids: Sequence[MeshPath]
    still: Sources
    moving: Sequence[Sources]  # for each step
    steam: Sources
    blocks: np.ndarray  # of the flames' cells, which hold sources
    state: State | None
    flames: Sequence[FlameBox] = ()
    drivers: Sequence[Driver] = ()
    plumes: Sequence[PlumeBox] = ()
    embers: np.ndarray = dataclasses.field(default_factory=lambda: np.empty(0))


def _crowding(air: AirBox) -> np.ndarray:
    """The mean of the coarse fuel over a few blocks, as a field."""
    crowding = air.domain.field()
    kernels.enlarged(kernels.blurred(kernels.reduced(air.carried[0], BLOCK, False), 0.7), BLOCK, crowding)
    return crowding


class Gases:
    def __init__(self, scenery: Scenery, plan: FirePlan, origins: Origins, clock: GasClock) -> None:
        self._scenery, self._plan, self._origins, self._clock = scenery, plan, origins, clock
        self._paths, self._points = Paths(scenery, JUMP * plan.flame_height), BurningPoints(scenery, plan, clock)
        self._breeze = breeze = Breeze(plan, self._paths, clock)
        self._flames = Air(flame_level(plan), breeze, 1 + (plan.calmness > 0), MOST_CELLS)
        self._plume = Air(plume_level(plan), breeze, 1 + origins.channels, MOST_PLUME_CELLS)
        self._burns = {mesh.burn.owner: mesh.burn for mesh in scenery.meshes if mesh.burn and mesh.burn.flame_size}
        self._owners = Owners() if any(self._burns) else None
        self._owner_of = np.array([mesh.burn.owner if mesh.burn else 0 for mesh in scenery.meshes])
        self._embers = Embers(scenery, plan, breeze)
        pace = float(np.interp(plan.flame_height, *_PACE))
        self._haste = pace * _HASTE[0], pace * _HASTE[1], _HASTE[2], _HASTE[3]

    def restore(self, state: State, frame: int) -> None:
        for name, air in ("flame_gas", self._flames), ("plume_gas", self._plume):
            air.set_speed(self._clock.speed(frame), frame)
            air.restore(name, state, frame)
        self._embers.restore(state)
        if self._owners:
            self._owners.restore([air.box for air in self._flames.boxes], state)

    def _hastes(self, frame: int) -> np.ndarray:
        """How much faster each owner's fuel burns, for its keys. The first is for gas without an owner."""
        hastes = np.ones(self._owner_of.max() + 2, np.float32)
        for owner, burn in self._burns.items():
            (keys,) = burn.keyed(frame)
            stretches = np.maximum([keys[KEY_HEIGHT], keys[KEY_SIZE] / burn.flame_size], 1e-3)
            hastes[owner + 1] = np.clip((stretches**_STRETCH_POWERS).prod(), 1 / _MOST_STRETCH, _MOST_STRETCH)
            hastes[owner + 1] *= _AIRY if burn.tallest else 1
        return hastes

    def survey(self, frame: int, keeps_state: bool) -> GasFrame:
        """Where the scene's sources and solids are."""
        speed, level = self._clock.speed(frame), self._flames.at_full_speed
        paths, poses = self._paths.ending_at(frame), self._paths.instant(frame).poses
        self._breeze.read_ahead(frame)
        still, moving = self._points.during(frame, paths, poses, level.at_speed(speed).clock.steps_per_frame)
        steam = self._points.steaming(frame, paths, poses)
        solids = [path for path in paths if self._scenery.meshes[path.index].is_solid]
        blocks = blocks_of(level.cells(joined([still, *moving]).places))
        return GasFrame(frame, speed, solids, still, moving, steam, blocks, {} if keeps_state else None)

    def burn(self, gas: GasFrame) -> GasFrame:
        self._flames.set_speed(gas.speed, gas.frame - 1)
        self._flames.follow(gas.frame, gas.blocks, _LEAST_FUEL)
        if (cells := sum(air.box.cells for air in self._flames.boxes)) > MOST_CELLS:
            raise InputError(
                f"At frame {gas.frame} the fire takes {cells:,} cells, and the limit is {MOST_CELLS:,}. "
                "Raise Cell Size."
            )
        if self._owners:
            self._owners.follow([air.box for air in self._flames.boxes])
        hastes, state = self._hastes(gas.frame), gas.state
        flames = each(lambda air: self._burn(air, gas, hastes), self._flames.boxes)
        drivers = each(lambda air: self._driver(air, gas.speed), self._flames.boxes)
        if state is not None:
            state = self._flames.state("flame_gas") | (self._owners.state() if self._owners else {})
        return dataclasses.replace(gas, flames=flames, drivers=drivers, state=state)

    def rise(self, gas: GasFrame) -> GasFrame:
        self._plume.set_speed(gas.speed, gas.frame - 1)
        needed = [*self._plume_blocks(gas.flames), blocks_of(self._plume.level.cells(gas.steam.places))]
        self._plume.follow(gas.frame, np.concatenate(needed), _LEAST_SMOKE)
        latest, origins, state = joined([gas.still, gas.moving[-1]]), self._origins.at(gas.frame), gas.state
        plumes = each(lambda air: self._rise(air, gas, latest, origins), self._plume.boxes)
        velocities = [plume.velocity for plume in plumes]
        embers = self._embers.advance(gas.frame, gas.speed, latest, self._plume.boxes, velocities)
        if state is not None:
            state = state | self._plume.state("plume_gas") | self._embers.state()
        return dataclasses.replace(gas, drivers=(), plumes=plumes, embers=embers, state=state)

    def _stretch(self, air: AirBox, haste: np.ndarray, hastes: np.ndarray) -> None:
        """Fuel that lasts longer makes taller flames, and no wider ones."""
        if (hastes == 1).all():
            return
        if self._owners:
            factors = air.domain.field()
            kernels.enlarged(np.pad(hastes[self._owners.of(air.box)], 1, "edge"), COARSENING, factors)
            interior(haste)[:] *= interior(factors)
        else:
            haste *= hastes[1 + min(self._burns)]

    def _burn(self, air: AirBox, gas: GasFrame, hastes: np.ndarray) -> FlameBox:
        still, *moving = (air.nearby(sources) for sources in (gas.still, *gas.moving))
        crowding, steady, flows, life = _crowding(air), air.supply(still), [], self._plan.life
        for step, sources in enumerate(moving):
            air.place(gas.solids, step)
            supplies = [steady, air.supply(sources)]
            across_slabs(kernels.find_haste, air.carried[0], haste := copied(crowding), self._haste)
            self._stretch(air, haste, hastes)
            flames = Combustion(air.carried[0], _FLAME_HEATING / life, _FLAME_SWELLING / life)
            flows.append(air.step(step, [flames, *supplies], haste))
            if self._owners:
                self._owners.carry(air.box, flows[-1], gas.speed)
                for given in still, sources:
                    cells = air.level.cells(given.places) + given.normals
                    self._owners.stamp(air.box, cells, self._owner_of[given.meshes])
            for supply in supplies:
                fuel = air.carried[0].ravel()
                fuel[supply.cells] = np.maximum(fuel[supply.cells], supply.richness)
            for youth in air.carried[1:]:
                youth *= np.float32(math.exp(-_AGEING * air.level.clock.step_seconds / life))
                youth.ravel()[np.concatenate([supply.cells for supply in supplies])] = 1
        carried = copied(interior(air.carried))
        owners = self._owners.spread(air.box, flows[-1]) if self._owners else None
        return FlameBox(air.box, flows, copied(interior(air.gas.state[HEAT])), carried[0], carried[1:], owners)

    def _driver(self, air: AirBox, speed: float) -> Driver:
        factor, clock = self._plan.coarsening, self._plume.at_full_speed.at_speed(speed).clock
        mean = np.stack([kernels.reduced(channel, factor, False) for channel in air.gas.state])
        mean[:HEAT] *= np.float32(clock.step_seconds / clock.gas_substeps / air.gas.seconds / factor)
        return Driver(air.box.coarser(factor), kernels.reduced(air.carried[0], factor, False), mean)

    def _plume_blocks(self, flames: Sequence[FlameBox]) -> Iterator[np.ndarray]:
        """A lattice through each box of flames, close enough that no cut runs through one."""
        for flame in flames:
            blocks = flame.box.coarser(BLOCK * self._plan.coarsening)
            yield np.indices(blocks.shape).reshape(3, -1).T + blocks.low

    def _boiling(self, air: AirBox, steam: Sources) -> Supply:
        rates = {"heating": _STEAM_HEATING / self._plan.life, "swelling": _STEAM_SWELLING / self._plan.life}
        supply = air.supply(steam)
        return Supply(supply.cells, supply.amounts, supply.richness, **rates)

    def _rise(self, air: AirBox, gas: GasFrame, sources: Sources, origins: np.ndarray) -> PlumeBox:
        burning, sources, flows, driven = air.domain.field(), air.nearby(sources), [], []
        for box, fuel, mean in gas.drivers:
            if air.box.overlap(box) == box:
                interior(burning)[box.within(air.box)] = fuel
                driven.append((box.within(air.box), mean, smoothstep(0.1 * _DRIVING_HEAT, _DRIVING_HEAT, mean[HEAT])))
        (held, cells), boiling = air.cells_of(sources), self._boiling(air, gas.steam)
        swelling = float(np.interp(self._plan.flame_height, *_SMOKE_SWELLING)) / self._plan.life
        for step in range(air.level.clock.steps_per_frame):
            air.place(gas.solids, step)
            for where, mean, weight in driven:
                state, smoke = interior(air.gas.state)[where], interior(air.carried[0])[where]
                state += (mean - state) * weight
                np.maximum(smoke, np.minimum(mean[HEAT], 1), out=smoke)
            self._origins.stamp(air.carried[1:], cells, origins[sources.meshes[held]])
            self._origins.stamp(air.carried[1:], boiling.cells)
            smoke = air.carried[0].ravel()
            smoke[boiling.cells] = np.maximum(smoke[boiling.cells], np.minimum(boiling.richness, 1))
            billowing = Combustion(air.carried[0], 0, swelling)
            flows.append(air.step(step, [billowing, boiling], None))
        velocity = interior(flows[-1][:HEAT]) * np.float32(air.level.cell / air.level.clock.step_seconds)
        for where, _, weight in driven:
            velocity[2][where] += weight * np.float32(self._flames.level.gas.slip)
        return PlumeBox(air.box, flows, velocity, copied(interior(air.carried[1:])), kernels.reduced(burning, 2, False))
