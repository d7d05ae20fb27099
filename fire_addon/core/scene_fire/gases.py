"""The two nested gases, a frame at a time: a fine one round the flames, which drives a coarse one round the plume."""

import dataclasses
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...settings.simulation import MOST_CELLS
from ..fluid.domain import interior
from ..fluid.gas_kernels import HEAT
from ..maths import smoothstep
from . import cell_kernels as kernels
from .air import Air, AirBox, Combustion
from .boxes import BLOCK, Box, blocks_of
from .breeze import Breeze
from .burning_points import BurningPoints, Sources, joined
from .effort import MOST_PLUME_CELLS
from .embers import Embers
from .model import Scenery, State
from .origins import Origins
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


class FlameBox(NamedTuple):
    box: Box
    flows: list[np.ndarray]  # for each step
    heat: np.ndarray  # (x, y, z)
    fresh: np.ndarray  # (x, y, z): the coarse fuel, about 1 at a source
    youth: np.ndarray  # (0 or 1, x, y, z), for calm flames: 1 at a source, however weak


class PlumeBox(NamedTuple):
    box: Box
    flows: list[np.ndarray]
    velocity: np.ndarray  # (3, x, y, z), in m/s, of what is seen
    origins: np.ndarray  # (channels, x, y, z), for `Origins`
    burning: np.ndarray  # the flames' coarse fuel, in cubes of 2 x 2 x 2 cells


@dataclasses.dataclass(frozen=True)
class GasFrame:
    """All that the fine fields need. Nothing in it changes later."""

    frame: int
    solids: Sequence[MeshPath]
    still: Sources
    moving: Sequence[Sources]  # for each step
    flames: Sequence[FlameBox]
    plumes: Sequence[PlumeBox]
    embers: np.ndarray
    state: State | None


def _crowding(air: AirBox) -> np.ndarray:
    """The mean of the coarse fuel over a few blocks, as a field."""
    crowding = air.domain.field()
    kernels.enlarged(kernels.blurred(kernels.reduced(air.carried[0], BLOCK, False), 0.7), BLOCK, crowding)
    return crowding


class Gases:
    def __init__(self, scenery: Scenery, plan: FirePlan, origins: Origins) -> None:
        self._scenery, self._plan, self._origins = scenery, plan, origins
        self._paths, self._points = Paths(scenery, JUMP * plan.flame_height), BurningPoints(scenery, plan)
        breeze = Breeze(plan, self._paths)
        self._flames = Air(flame_level(plan), breeze, 1 + (plan.calmness > 0), MOST_CELLS)
        self._plume = Air(plume_level(plan), breeze, 1 + origins.channels, MOST_PLUME_CELLS)
        self._embers = Embers(scenery, plan, breeze)
        pace = float(np.interp(plan.flame_height, *_PACE))
        self._haste = pace * _HASTE[0], pace * _HASTE[1], _HASTE[2], _HASTE[3]

    def _state(self) -> State:
        return self._flames.state("flame_gas") | self._plume.state("plume_gas") | self._embers.state()

    def restore(self, state: State, frame: int) -> None:
        self._flames.restore("flame_gas", state, frame)
        self._plume.restore("plume_gas", state, frame)
        self._embers.restore(state)

    def advance(self, frame: int, keeps_state: bool) -> GasFrame:
        paths = self._paths.ending_at(frame)
        still, moving = self._points.during(frame, paths, self._paths.instant(frame).poses)
        solids, everywhere = (
            [path for path in paths if self._scenery.meshes[path.index].is_solid],
            joined([still, *moving]),
        )
        self._flames.follow(frame, blocks_of(self._flames.level.cells(everywhere.places)), _LEAST_FUEL)
        if (cells := sum(air.box.cells for air in self._flames.boxes)) > MOST_CELLS:
            raise InputError(
                f"At frame {frame} the fire takes {cells:,} cells, and the limit is {MOST_CELLS:,}. Raise Cell Size."
            )
        flames = [self._burn(air, solids, still, moving) for air in self._flames.boxes]
        self._plume.follow(frame, self._plume_blocks(), _LEAST_SMOKE)
        latest = joined([still, moving[-1]])
        plumes = [self._rise(air, solids, latest) for air in self._plume.boxes]
        embers = self._embers.advance(frame, latest, self._plume.boxes, [plume.velocity for plume in plumes])
        return GasFrame(frame, solids, still, moving, flames, plumes, embers, self._state() if keeps_state else None)

    def _burn(self, air: AirBox, solids: Sequence[MeshPath], still: Sources, moving: Sequence[Sources]) -> FlameBox:
        crowding, steady, flows, life = _crowding(air), air.supply(still), [], self._plan.life
        for step, sources in enumerate(moving):
            air.place(solids, step)
            supplies = [steady, air.supply(sources)]
            kernels.find_haste(air.carried[0], haste := crowding.copy(), self._haste)
            flames = Combustion(air.carried[0], _FLAME_HEATING / life, _FLAME_SWELLING / life)
            flows.append(air.step(step, [flames, *supplies], haste))
            for supply in supplies:
                fuel = air.carried[0].ravel()
                fuel[supply.cells] = np.maximum(fuel[supply.cells], supply.richness)
            for youth in air.carried[1:]:
                youth *= np.float32(math.exp(-_AGEING * air.level.clock.step_seconds / life))
                youth.ravel()[np.concatenate([supply.cells for supply in supplies])] = 1
        carried = interior(air.carried).copy()
        return FlameBox(air.box, flows, interior(air.gas.state[HEAT]).copy(), carried[0], carried[1:])

    def _plume_blocks(self) -> np.ndarray:
        """A lattice through each box of flames, close enough that no cut runs through one."""
        found = [np.empty((0, 3), np.int64)]
        for air in self._flames.boxes:
            blocks = air.box.coarser(BLOCK * self._plan.coarsening)
            found.append(np.indices(blocks.shape).reshape(3, -1).T + blocks.low)
        return np.concatenate(found)

    def _rise(self, air: AirBox, solids: Sequence[MeshPath], sources: Sources) -> PlumeBox:
        factor, flows, driven = self._plan.coarsening, [], []
        burning = air.domain.field()
        for inner in self._flames.boxes:
            if air.box.overlap(box := inner.box.coarser(factor)) == box:
                interior(burning)[box.within(air.box)] = kernels.reduced(inner.carried[0], factor, False)
                mean = np.stack([kernels.reduced(channel, factor, False) for channel in inner.gas.state])
                mean[:HEAT] *= np.float32(air.gas.seconds / inner.gas.seconds / factor)
                driven.append((box.within(air.box), mean, smoothstep(0.1 * _DRIVING_HEAT, _DRIVING_HEAT, mean[HEAT])))
        held, cells = air.cells_of(sources)
        swelling = float(np.interp(self._plan.flame_height, *_SMOKE_SWELLING)) / self._plan.life
        for step in range(air.level.clock.steps_per_frame):
            air.place(solids, step)
            for where, mean, weight in driven:
                state, smoke = interior(air.gas.state)[where], interior(air.carried[0])[where]
                state += (mean - state) * weight
                np.maximum(smoke, np.minimum(mean[HEAT], 1), out=smoke)
            self._origins.stamp(air.carried[1:], cells, sources.meshes[held])
            billowing = Combustion(air.carried[0], 0, swelling)
            flows.append(air.step(step, [billowing], None))
        velocity = interior(flows[-1][:HEAT]) * np.float32(air.level.cell / air.level.clock.step_seconds)
        for where, _, weight in driven:
            velocity[2][where] += weight * np.float32(self._flames.level.gas.slip)
        origins = interior(air.carried[1:]).copy()
        return PlumeBox(air.box, flows, velocity, origins, kernels.reduced(burning, 2, False))
