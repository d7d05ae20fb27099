"""Fuel and soot: fine, sparse fields that ride on the gas. Each step makes new ones, so a frame never changes."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..maths import smoothstep
from ..sparse import BRICK, Bricks, Lattice, SparseField
from ..threads import across_threads
from . import sources, transport
from .buds import Buds
from .domain import Clock, Domain
from .eddies import Eddies
from .gas import Flow
from .inputs import FUEL, SOOT, Emitter
from .meshes import Surfaces
from .occupancy import find_bricks, find_extents, without_empty
from .physics import Decay, EddyModel, Physics, SootModel
from .solids import solid_mask
from .tearing import Patches
from .transport import RICHEST
from .upsampling import plan_splines

_THINNEST_BED = 0.6  # cells
_EDGE_CUT = 8  # times the edge's gentle loss
_SIDE_MARGIN = 0.15  # of the room's width, at most


def lifetime(decay: Decay) -> float:
    """Seconds after which nothing is left of the richest value."""
    if not decay.loss:
        return math.inf
    return math.log1p(RICHEST * decay.mixing / decay.loss) / decay.mixing if decay.mixing else RICHEST / decay.loss


def arrays_of(field: SparseField) -> Bricks:
    return Bricks(field.table, field.pool)


def _inwardness(domain: Domain, lattice: Lattice, decay: Decay) -> np.ndarray:
    inward, room = np.zeros((3, BRICK * max(lattice.bricks)), np.float32), decay.room or domain.bounds
    low, high = np.maximum(room.low, domain.bounds.low), np.minimum(room.high, domain.bounds.high)
    for axis, places in enumerate(lattice.axes()):
        margin = decay.margin if axis == 2 else min(decay.margin, _SIDE_MARGIN * room.size[axis])
        depth = high[axis] - places if axis == 2 else np.minimum(high[axis] - places, places - low[axis])
        inward[axis, : len(places)] = 1 if axis == 0 and domain.wraps else smoothstep(0, margin or 1e-9, depth)
    return inward


class Supply(NamedTuple):
    source: SparseField
    share: np.ndarray  # scales it, as (x, y)
    patchiness: float


class Tracer:
    """Between `advect` and `hold`, the field is open for sources to add to."""

    def __init__(
        self, domain: Domain, lattice: Lattice, clock: Clock, decay: Decay, eddies: EddyModel, surfaces: Surfaces | None
    ) -> None:
        self.lattice, self.field, self._clock, self._surfaces = lattice, SparseField.empty(lattice), clock, surfaces
        self.place_solids(self.field)
        self._everywhere = np.ones(np.multiply(lattice.bricks[:2], BRICK), np.float32)
        self._buds = Buds(decay.budding, domain, lattice, clock) if decay.budding else None
        self._extents, self._is_placed = find_extents(self.field.pool), False
        self.eddies, self.splines = Eddies(eddies, domain, lattice, clock), plan_splines(domain, lattice)
        self._inward, self._scale = _inwardness(domain, lattice, decay), domain.cell / lattice.voxel
        seconds, per_speed = clock.step_seconds, lattice.voxel / clock.step_seconds / eddies.developed_speed
        self._rates = transport.Rates(
            keep=math.exp(-decay.mixing * seconds),
            loss=float(decay.loss * seconds),
            loss_per_climb=float(decay.loss_per_climb * lattice.voxel),
            edge_loss=float(decay.edge_loss * seconds),
            edge_cut=float(_EDGE_CUT * decay.edge_loss * seconds),
            eddy_push=float(eddies.speed * seconds / lattice.voxel),
            eddies_in_still_gas=float(eddies.in_still_gas),
            eddies_per_speed=float(per_speed),
            wraps=domain.wraps,
            haste=float(decay.varies / self._scale),  # Upsampling turns cells into voxels.
        )

    def place_obstacles(self, step: int) -> None:
        surfaces, time = self._surfaces, self._clock.time(step)
        if surfaces and (surfaces.moves or not self._is_placed):
            self._is_placed = True
            now, seconds = surfaces.at(time), self._clock.frame_seconds / self._clock.steps_per_frame
            swept = (
                solid_mask(self.lattice, now, surfaces.encloses, surfaces.at(time - seconds))
                if surfaces.moves
                else None
            )
            self.place_solids(solid_mask(self.lattice, now, surfaces.encloses), swept)

    def place_solids(self, solids: SparseField, swept: SparseField | None = None) -> None:
        self.solids, self._swept = solids, swept or solids
        self._swept_extents = find_extents(self._swept.pool)

    def advect(self, step: float, flow: np.ndarray, fed: Iterable[np.ndarray], haste: float = 1) -> None:
        """`fed` holds the (count, 3) bricks that sources will add to. `haste` scales the decay."""
        before, rates, self.layers = self.field, self._rates, self.eddies.at(step)
        rates = rates._replace(
            keep=rates.keep**haste, loss=rates.loss * haste, loss_per_climb=rates.loss_per_climb * haste
        )
        wanted = before.table > 0 if len(self.solids.pool) > 1 else np.zeros(before.table.shape, bool)
        for bricks in fed:
            wanted[tuple(bricks.T)] = True
        find_bricks(
            flow, self.splines.cells, self._scale, rates.eddy_push, before.table, self._extents, rates.wraps, wanted
        )
        if self._buds:
            balls = self._buds.moved(int(step), before, flow)
            wanted |= sources.bricks_under(balls, self.lattice, self.solids)
        self.field = SparseField.allocate(self.lattice, wanted)
        across_threads(
            transport.advect, self.field.live(), arrays_of(before), self._extents, arrays_of(self._swept),
            self._swept_extents, flow, self.splines, self.layers, self._inward, rates, self.field.pool,
            parts_each=4, seconds=5e-6 * len(self.field.pool), scratch=transport.new_scratch,
        )  # fmt: skip
        if self._buds:
            sources.splat_balls(self._buds.filled(balls, self.field), self.field, self.solids)

    def _thrown(self, emitters: Sequence[Emitter], parcels: Sequence[np.ndarray], column: int) -> list[Supply]:
        given = zip(emitters, (some[some[:, column] > 0] for some in parcels), strict=True)
        return [
            Supply(sources.splat_parcels(some, self.lattice, self.solids, column), self._everywhere, emitter.patchiness)
            for emitter, some in given
            if len(some)
        ]

    def feed(self, supplies: Iterable[Supply]) -> None:
        for source, share, patchiness in supplies:
            across_threads(
                sources.feed, source.live(), arrays_of(source), np.ascontiguousarray(share, np.float32),
                float(patchiness), self.layers, arrays_of(self.solids), arrays_of(self.field),
                seconds=6e-7 * len(source.pool),
            )  # fmt: skip

    def hold(self, field: SparseField) -> SparseField:
        """End a step with this field, less its empty bricks."""
        self.field, self._extents = field, find_extents(field.pool)
        without_empty(field.table, self._extents)
        return field


class Fuel(Tracer):
    def __init__(
        self, domain: Domain, clock: Clock, physics: Physics, emitters: Sequence[Emitter], surfaces: Surfaces | None
    ) -> None:
        super().__init__(domain, domain.fuel_lattice, clock, physics.fuel, physics.eddies, surfaces)
        self._emitters, self._axes = emitters, self.lattice.axes()
        self._beds = [self._bed(emitter, _THINNEST_BED * domain.cell) for emitter in emitters]

    def _bed(self, emitter: Emitter, thinnest: float) -> SparseField | None:
        if (bounds := emitter.bed_bounds()) is None:
            return None
        room = bounds.grown(2 * thinnest, 2 * thinnest)
        return SparseField.from_function(self.lattice, room, lambda x, y, z: emitter.bed(x, y, z, thinnest))

    def step(self, step: int, flow: Flow) -> SparseField:
        self.place_obstacles(step)
        (x, y, _), time = self._axes, self._clock.time(step)
        beds = zip(self._emitters, self._beds, strict=True)
        given = [Supply(bed, emitter.fuel_supply(x, y, time), emitter.patchiness) for emitter, bed in beds if bed]
        given += self._thrown(self._emitters, flow.parcels, FUEL)
        if given or self.field.table.any():
            self.advect(step, flow.field, [supply.source.live() for supply in given], flow.air)
            self.feed(given)
        return self.field


class Soot(Tracer):
    def __init__(
        self, domain: Domain, clock: Clock, model: SootModel, emitters: Sequence[Emitter], surfaces: Surfaces | None
    ) -> None:
        decay = dataclasses.replace(model.decay, varies=bool(model.tearing))
        super().__init__(domain, domain.soot_lattice, clock, decay, model.eddies, surfaces)
        self._patches = Patches(model.tearing, domain, clock) if model.tearing else None
        self._emitters, self._haste = emitters, model.haste
        heights, self._coarsening = domain.fuel_lattice.axes()[2], domain.soot_coarsening
        ramp = smoothstep(0, model.ramp or 1e-9, heights - model.lowest)
        self._yields = ramp * np.float32(model.yield_rate * clock.step_seconds)

    def step(self, step: int, flow: Flow, fuel: SparseField) -> SparseField:
        self.place_obstacles(step)
        burning, given = fuel.live(), self._thrown(self._emitters, flow.parcels, SOOT)
        moving = self._patches.in_flow(step, flow.field) if self._patches else flow.field
        fed = [burning // self._coarsening, *(supply.source.live() for supply in given)]
        self.advect(step, moving, fed, self._haste(self._clock.time(step)))
        self.feed(given)
        solids, soot = arrays_of(self.solids), arrays_of(self.field)
        sources.make_soot(burning, arrays_of(fuel), self._yields, self._coarsening, solids, soot)
        return self.field
