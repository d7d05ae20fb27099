"""The coarse gas: advect, apply forces, project."""

import dataclasses
import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..maths import smoothstep
from ..slabwise import across_slabs, assign, slabwise
from ..threads import ahead, spare_lanes
from . import gas_kernels as kernels
from .domain import GHOSTS, Clock, Domain, interior
from .gas_kernels import HEAT
from .hot_beds import HotBed
from .inputs import EXPANSION, PLACE, RADIUS, VELOCITY, Emitter, Force, Z, new_parcels
from .meshes import Surfaces
from .physics import GasModel
from .pressure import Projection
from .solids import solid_mask
from .sources import arrived
from .walls import Walls

_MOST_CONFINEMENT, _MOST_VISCOSITY = 0.3, 0.12  # per step: more would be unstable
_DRAG_CELLS = 3, 3, 5  # the depth of the edge's drag along x, y and z
_UPDRAUGHT_TOLERANCE = 1e-3
_WARM = 0.25  # the heat from which gas swells at its full rate


class Flow(NamedTuple):
    """What the gas hands to the fine fields in a step."""

    field: np.ndarray  # with ghosts: how many cells the gas has come along x, y and z, and its heat
    parcels: list[np.ndarray]  # of each emitter
    air: float  # scales the rate at which fuel burns: 0 to 2


class _Given(NamedTuple):
    """What a step needs that does not depend on the gas."""

    time: float
    winds: list[np.ndarray]  # along x, y and z, if there are forces
    supplies: list[np.ndarray]  # of each bed


class Heater(Protocol):
    def feed(self, heat: np.ndarray, expansion: np.ndarray, seconds: float) -> None:
        """Both are fields with ghosts."""


def _updraught(domain: Domain, triangles: np.ndarray, encloses: np.ndarray, floor: float) -> np.ndarray:
    """A unit flow up through the floor, which goes round the obstacles without compressing. At the cells' centres."""
    porous = dataclasses.replace(domain, ground=False)
    state, centred = porous.field(4), porous.field(4)
    state[Z] = 1
    sunk = triangles.copy()
    sunk[..., Z] = np.where(
        sunk[..., Z] < floor, np.minimum(sunk[..., Z], domain.corner[Z] - domain.cell), sunk[..., Z]
    )
    walls = Walls(porous, sunk, np.zeros_like(triangles), encloses)
    Projection(porous, 0, _UPDRAUGHT_TOLERANCE).project(state, porous.field(), walls)
    across_slabs(kernels.add_centred, state, 1.0, centred, True)
    return centred[:HEAT]


class Gas:
    """`state` holds the staggered velocity, in cells per substep, and the heat."""

    def __init__(
        self, domain: Domain, clock: Clock, model: GasModel, emitters: Sequence[Emitter], surfaces: Surfaces | None,
        forces: Sequence[Force],
    ) -> None:  # fmt: skip
        self.domain, self.clock, self.model = domain, clock, model
        self.seconds, self._emitters, self._surfaces = clock.step_seconds / clock.gas_substeps, emitters, surfaces
        self.state, self._advected, self._curl, self._centred = (domain.field(4) for _ in range(4))
        self._forces, self.wind, self.last_wind = forces, domain.field(3), domain.field(3)
        self.expansion, self._keep = domain.field(), self._plan_drag()
        self._beds = [HotBed(emitter, domain, model.bed) for emitter in emitters if emitter.bed_bounds()]
        self.projection = Projection(domain, model.lightness, model.tolerance, model.most_iterations)
        self.walls: Walls | None = None
        self._is_new = True
        self._updraught = np.array([0, 0, 1], np.float32).reshape(3, 1, 1, 1)

    @functools.cached_property
    def _faces(self) -> list[tuple[np.ndarray, ...]]:
        axes, half = self.domain.axes(), 0.5 * self.domain.cell
        return [np.ix_(*(at - half * (other == axis) for other, at in enumerate(axes))) for axis in range(3)]

    def _plan_drag(self) -> np.ndarray:
        """The share of its own motion that each cell keeps in a substep."""
        x, y, z = (np.arange(cells) for cells in self.domain.shape)
        inward = [np.minimum(x, x[::-1]) + self.domain.wraps * _DRAG_CELLS[0], np.minimum(y, y[::-1]), z[::-1]]
        inside = np.ix_(*(smoothstep(-1, *pair) for pair in zip(_DRAG_CELLS, inward, strict=True)))

        def plan(out: np.ndarray, *along: np.ndarray) -> None:
            out[:] = np.exp(-self.seconds * (self.model.drag + self.model.edge_drag * (1 - math.prod(along))))

        slabwise(plan, interior(keep := self.domain.field(1)), *inside, nanoseconds=3)
        if self.domain.ground:
            interior(keep)[..., 0] *= math.exp(-self.seconds * self.model.floor_drag)
        self.fill_ghosts(keep)
        return keep

    def fill_ghosts(self, field: np.ndarray, projected: bool = False) -> None:
        kernels.fill_ghosts(field, self.domain.ground, self.domain.wraps, projected)

    def _given(self, number: int) -> _Given:
        time, winds = self.clock.time(number), []
        for axis, (x, y, z) in enumerate(self._faces if self._forces else ()):
            speed = sum(np.asarray(force(x, y, z, time)[axis]) for force in self._forces)
            winds.append(np.asarray(speed * (self.seconds / self.domain.cell), np.float32))
        return _Given(time, winds, [bed.supply_at(time) for bed in self._beds])

    def _blow(self, winds: Sequence[np.ndarray]) -> None:
        self.wind, self.last_wind = self.last_wind, self.wind
        for wind, speed in zip(interior(self.wind), winds, strict=True):
            assign(wind, speed)
        if self._is_new:  # The air has been blowing for a while.
            self.state[:HEAT] = self.last_wind[:] = self.wind
            self.fill_ghosts(self.state)

    def _place_obstacles(self, surfaces: Surfaces, time: float) -> None:
        now, seconds = surfaces.at(time), self.clock.frame_seconds / self.clock.steps_per_frame
        velocities = (now - surfaces.at(time - seconds)) * (self.seconds / seconds / self.domain.cell)
        self.walls = Walls(self.domain, now, velocities, surfaces.encloses)
        self._solids = solid_mask(self.domain.lattice(1), now, surfaces.encloses)
        if self.model.slip:
            self._updraught = _updraught(self.domain, now, surfaces.encloses, self.model.slip_from)

    def _parcels(self, time: float) -> list[np.ndarray]:
        """Each emitter's, without those that an obstacle has stopped."""
        found = [emitter.parcels(time, self.clock.step_seconds) for emitter in self._emitters]
        return [arrived(parcels, self._solids) for parcels in found] if self.walls else found

    def _in_cells(self, parcels: np.ndarray) -> np.ndarray:
        scaled = parcels.copy()
        scaled[:, PLACE], scaled[:, RADIUS] = (
            self.domain.lattice(1).places(parcels[:, PLACE]),
            parcels[:, RADIUS] / self.domain.cell,
        )
        scaled[:, VELOCITY] *= self.seconds / self.domain.cell
        scaled[:, EXPANSION] *= self.seconds
        return scaled

    def _substep(self, heaters: Sequence[Heater], parcels: np.ndarray, last_wind: np.ndarray) -> None:
        state, advected, model, seconds, cell = self.state, self._advected, self.model, self.seconds, self.domain.cell
        across_slabs(kernels.advect, state, advected, self.domain.wraps, nanoseconds=3.5)
        if self.walls:
            self.walls.keep_heat_apart(state, advected)
        if model.swelling:
            np.clip(interior(advected[HEAT]), 0, _WARM, out=interior(self.expansion))
            self.expansion *= np.float32(model.swelling * seconds / _WARM)
        for heater in heaters:
            heater.feed(advected[HEAT], self.expansion, seconds)
        if len(parcels):
            kernels.stamp_parcels(advected, self.expansion, parcels)
        self.fill_ghosts(advected)
        across_slabs(kernels.vorticity, advected, self._curl)
        lift, confinement = (
            model.lightness * model.gravity * seconds**2 / cell,
            min(model.confinement * seconds, _MOST_CONFINEMENT),
        )
        across_slabs(kernels.body_forces, advected, self._curl, lift, confinement)
        if self.domain.wraps:
            self._curl[:, GHOSTS - 1] = self._curl[:, -GHOSTS - 1]
        viscosity, keep_heat = (
            min(model.viscosity * seconds / cell**2, _MOST_VISCOSITY),
            math.exp(-model.cooling * seconds),
        )
        across_slabs(
            kernels.apply_forces, advected, self._curl, self.wind, last_wind, self._keep, viscosity, keep_heat, state
        )
        self.fill_ghosts(state)
        self.projection.project(state, self.expansion, self.walls)
        self.fill_ghosts(state, projected=True)

    def step(self, number: int) -> Flow:
        return self._step(self._given(number))

    def steps(self, numbers: Iterable[int]) -> Iterator[Flow]:
        """The steps are a bake's longest chain, so what they are given is worked out beside them."""
        return map(self._step, ahead(map(self._given, numbers), 2 * spare_lanes()))

    def _step(self, given: _Given) -> Flow:
        time = given.time
        if self._surfaces and (self._surfaces.moves or not self.walls):
            self._place_obstacles(self._surfaces, time)
        if self._forces:
            self._blow(given.winds)
        for bed, supply in zip(self._beds, given.supplies, strict=True):
            bed.supply = supply
        thrown, self._is_new = self._parcels(time), False
        flow = self.advance(self._beds, self._in_cells(np.concatenate([new_parcels(0), *thrown])), self.last_wind)
        flow[:HEAT] += self._updraught * np.float32(self.model.slip * self.clock.step_seconds / self.domain.cell)
        kernels.fill_ghosts(flow, False, self.domain.wraps, False)
        air = [bed.air(self.state[HEAT], self.clock.step_seconds) for bed in self._beds]
        return Flow(flow, thrown, sum(air) / len(air) if air else 1.0)

    def advance(self, heaters: Sequence[Heater], parcels: np.ndarray, last_wind: np.ndarray) -> np.ndarray:
        """The substeps of one step, among the `walls` and in the `wind` that are set. Gives a `Flow`'s field."""
        assign(self.expansion, 0)
        for substep in range(self.clock.gas_substeps):
            self._substep(heaters, parcels, self.wind if substep else last_wind)
            across_slabs(kernels.add_centred, self.state, self.model.follow, self._centred, substep == 0)
        kernels.fill_ghosts(self._centred, False, self.domain.wraps, False)
        flow = self.domain.field(4)
        assign(flow[HEAT], self._centred[HEAT])
        across_slabs(kernels.trace_back, self._centred, flow, self.domain.wraps, nanoseconds=2.5)
        return flow
