"""Fuel and soot, in the boxes that their gases have chosen."""

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..fluid.diffusion import diffused
from ..fluid.solids import solid_mask
from ..fluid.tracers import Supply, Tracer, arrays_of
from ..maths import aligned_empty
from ..slabwise import assign
from ..sparse import BRICK, SparseField
from ..threads import across_threads, each
from . import voxel_kernels as kernels
from .air import open_bounds
from .boxes import Box
from .burning_points import Sources
from .clock import GasClock
from .gases import GasFrame, PlumeBox
from .model import State
from .origins import Origins
from .paths import MeshPath, Solids
from .plan import FirePlan
from .recipe import Level, flame_level, plume_level

_THICKNESS, _THINNEST = 1.0, 2.0  # the radius of a point's ball of fuel, in cells; and at least, in voxels
_PATCHINESS = 0.5
_SOOTING = 3.6  # in a life, at a Smoke of 1
_STEAM, _STEAM_PATCHINESS = 2.2, 0.9  # as soot, at its thickest
_LEAST_VARIANCE = 0.02  # square voxels


class Leaves(NamedTuple):
    bricks: np.ndarray  # of the whole lattice
    slots: np.ndarray
    pool: np.ndarray  # whose first slot is empty


class FineBox(Tracer):
    def __init__(self, level: Level, box: Box, earlier: Sequence[Leaves]) -> None:
        self.level, self.box, self.domain = level, box, level.domain(box)
        super().__init__(self.domain, self.domain.fuel_lattice, level.clock, level.decay, level.eddies, None)
        self.first_brick = np.multiply(box.low, level.refine) // BRICK
        self.eddies.anchor = tuple(BRICK * self.first_brick)
        self._stamp: object = None
        table, pools = np.zeros(self.lattice.bricks, np.int32), list[np.ndarray]()
        for leaves, slots, pool in earlier:
            bricks = leaves - self.first_brick
            if (held := Box((0, 0, 0), self.lattice.bricks).holds(bricks)).any():
                table[*bricks[held].T] = slots[held] + sum(map(len, pools))
                pools.append(pool)
        if pools:
            self.hold(SparseField(self.lattice, table, np.concatenate(pools) if pools[1:] else pools[0]))

    def leaves(self) -> Leaves:
        bricks = self.field.live()
        return Leaves(bricks + self.first_brick, self.field.table[*bricks.T], self.field.pool)

    def evenly(self, supply: float) -> np.ndarray:
        return np.full(np.multiply(self.lattice.bricks[:2], BRICK), supply, np.float32)

    def place(self, paths: Sequence[MeshPath], step: int) -> None:
        solids = Solids(paths, open_bounds(self.level, self.box))
        if solids.stamp != self._stamp or solids.moves:
            (now,), self._stamp = solids.triangles((step + 1) / self.level.clock.steps_per_frame), solids.stamp
            self.place_solids(solid_mask(self.lattice, now, np.zeros(len(now), bool)))

    def splat(self, points: Sources) -> SparseField:
        points = points.near(self.domain.bounds, self.level.cell)
        points = points.only(
            self.box.holds(self.level.cells(points.places) + 0.5 * points.normals) & (points.richness > 0.05)
        )
        radius, wanted = max(_THICKNESS * self.level.refine, _THINNEST), np.zeros(self.lattice.bricks, bool)
        places, count = self.lattice.places(points.places), len(points.places)
        centres, spans = np.empty((count, 3)), np.zeros((count, 2, 3), np.int64)
        across_threads(
            kernels.fit_balls, places, points.normals, radius, arrays_of(self.solids), centres, spans,
            seconds=5e-8 * radius * count,
        )  # fmt: skip
        kernels.mark_spans(spans, wanted)
        field = SparseField.allocate(self.lattice, wanted)
        assign(field.pool.reshape(-1, BRICK, BRICK), 0)
        across_threads(
            kernels.splat_balls, centres, spans, points.normals, points.richness, radius, arrays_of(field),
            seconds=6e-9 * radius**3 * count,
        )  # fmt: skip
        return field


class FineField:
    def __init__(self, name: str, level: Level) -> None:
        self._name, self._speed, self.level, self.at_full_speed = name, 1.0, level, level
        self.boxes: list[FineBox] = []

    def set_speed(self, speed: float) -> None:
        if speed != self._speed:
            self._speed, self.level = speed, self.at_full_speed.at_speed(speed)
            self.boxes = [FineBox(self.level, item.box, [item.leaves()]) for item in self.boxes]

    def follow(self, boxes: Sequence[Box]) -> None:
        old = {item.box: item for item in self.boxes}
        earlier = [item.leaves() for item in self.boxes] if set(boxes) - set(old) else []
        self.boxes = [old.get(box) or FineBox(self.level, box, earlier) for box in boxes]

    def frozen(self) -> "FineField":
        """As it is now. Steps make new fields, so nothing large is copied."""
        kept = copy.copy(self)
        kept.boxes = list(map(copy.copy, self.boxes))
        return kept

    def state(self) -> State:
        found = [item.leaves() for item in self.boxes]
        leaves = np.concatenate([np.empty((0, 3), np.int64), *(some.bricks for some in found)])
        values, start = aligned_empty((len(leaves), BRICK, BRICK, BRICK)), 0
        for _, slots, pool in found:
            pool.take(slots, 0, values[start : start + len(slots)], "clip")
            start += len(slots)
        corners = np.array([(item.box.low, item.box.high) for item in self.boxes], np.int64).reshape(-1, 2, 3)
        return {f"{self._name}_boxes": corners, f"{self._name}_leaves": leaves, f"{self._name}_values": values}

    def restore(self, state: State) -> None:
        leaves, values = state[f"{self._name}_leaves"], state[f"{self._name}_values"]
        pool = np.concatenate([np.zeros((1, BRICK, BRICK, BRICK), np.float32), values])
        earlier = [Leaves(leaves, np.arange(1, len(pool)), pool)]
        self.boxes = [FineBox(self.level, Box.of(*corners), earlier) for corners in state[f"{self._name}_boxes"]]


class FineFields:
    def __init__(self, plan: FirePlan, origins: Origins, clock: GasClock) -> None:
        self._plan, self._origins, self._clock = plan, origins, clock
        self.fuel, self.soot = FineField("fuel", flame_level(plan)), FineField("soot", plume_level(plan))

    def burn(self, gas: GasFrame) -> FineField:
        """The fuel at the end of the frame."""
        self.fuel.set_speed(gas.speed)
        self.fuel.follow([flame.box for flame in gas.flames])
        each(lambda item, flame: self._burn(item, gas, flame.flows), self.fuel.boxes, gas.flames)
        return self.fuel.frozen()

    def smoke(self, gas: GasFrame, fuel: FineField) -> FineField:
        """The soot at the end of the frame. The fuel may have gone on meanwhile."""
        self.soot.set_speed(gas.speed)
        if self._origins.has_smoke:
            self.soot.follow([plume.box for plume in gas.plumes])
            each(lambda item, plume: self._smoke(item, gas, plume, fuel.boxes), self.soot.boxes, gas.plumes)
        return self.soot.frozen()

    def _burn(self, item: FineBox, gas: GasFrame, flows: Sequence[np.ndarray]) -> None:
        everywhere, steady = item.evenly(1), None
        for step, (flow, moving) in enumerate(zip(flows, gas.moving, strict=True)):
            item.place(gas.solids, step)
            steady = steady or item.splat(gas.still)
            given = [steady, item.splat(moving)] if len(moving.places) else [steady]
            fed = [source.live() for source in given]
            item.advect(self._clock.first_step(gas.frame, len(flows)) + step, flow, fed)
            item.feed(Supply(source, everywhere, _PATCHINESS * (1 - self._plan.calmness)) for source in given)
            self._diffuse(item, gas.frame * len(flows) + step)

    def _diffuse(self, item: FineBox, step: int) -> None:
        """In slow motion a step would diffuse too little to count, so several steps' worth is done at once."""
        usual, own = (
            2 * level.diffusion * level.clock.step_seconds / item.lattice.voxel**2
            for level in (self.fuel.at_full_speed, item.level)
        )
        every = math.ceil(_LEAST_VARIANCE / own)
        is_due = usual > _LEAST_VARIANCE and step % every == 0
        item.hold(diffused(item.field, item.solids, own * every) if is_due else item.field)

    def _smoke(self, item: FineBox, gas: GasFrame, plume: PlumeBox, fuels: Sequence[FineBox]) -> None:
        plan, refine, burning = self._plan, item.level.refine, []
        factor, most = plan.coarsening * plan.refine // refine, self._origins.most_smoke(gas.frame)
        for fuel in fuels:
            if item.box.overlap(fuel.box.coarser(plan.coarsening)):
                bricks, slots, pool = fuel.leaves()
                voxels = bricks * BRICK // factor - BRICK * item.first_brick
                smoke = self._origins.smoke(plume.origins[:, *((voxels + BRICK // factor // 2) // refine).T], most)
                yields = smoke * (_SOOTING / plan.life * item.level.clock.step_seconds * (1 - 0.9 * plan.calmness))
                burning.append((slots, voxels, pool, yields.astype(np.float32)))
        for step, flow in enumerate(plume.flows):
            item.place(gas.solids, step)
            steam = [item.splat(gas.steam)] if len(gas.steam.places) else []
            fed = [*(voxels // BRICK for _, voxels, _, _ in burning), *(source.live() for source in steam)]
            item.advect(self._clock.first_step(gas.frame, len(plume.flows)) + step, flow, fed)
            item.feed(Supply(source, item.evenly(_STEAM), _STEAM_PATCHINESS) for source in steam)
            for slots, voxels, pool, yields in burning:
                across_threads(
                    kernels.make_soot, slots, voxels, pool, yields, factor, arrays_of(item.solids),
                    arrays_of(item.field), seconds=3e-7 * len(slots),
                )  # fmt: skip
            item.hold(item.field)
