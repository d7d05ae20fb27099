"""A frame of the simulation as named grids in world space, and as glows for the lamps."""

import functools
from collections.abc import Sequence

import numpy as np

from ..fluid.gas_kernels import fill_ghosts
from ..fluid.tracers import arrays_of
from ..fluid.upsampling import SCRATCH
from ..maths import aligned_empty, vector
from ..render.grids import GridMaker
from ..render.renderer import Optics
from ..render.temperature import temperatures
from ..slabwise import assign
from ..sparse import BRICK, grown
from ..threads import across_threads, each
from ..voxel_grid import VoxelGrid
from . import model
from .boxes import BLOCK, Box
from .cell_kernels import add_to_blocks, as_leaves, blurred, enlarged
from .fine_fields import FineBox
from .gases import FlameBox, GasFrame, PlumeBox
from .luminosity import luminosity_of
from .origins import Origins
from .owners import COARSENING
from .plan import FirePlan
from .voxel_kernels import add_to_cells, scale_bricks, take_fuel

KELVIN = 1900.0  # of a flame of middling brightness
_EXTINCTION = 7.0  # for each metre, in a soot of 1, over a flame of 1 m
_SIZE_POWERS = 0.75, -0.7  # Large fires starve and smoke thickly, and the thread over a small one must still show.
_GLOWING, _GLOW_REACH = 500.0, 0.11  # times thinner that smoke is, for each unit of coarse fuel within flame heights
_FAINTEST_SOOT, _FAINTEST_FUEL = 1.5e-3, 4e-3
_MOST_GLOWS = 300


def _merged(grids: Sequence[VoxelGrid]) -> VoxelGrid:
    leaves = np.concatenate([grid.leaves for grid in grids])
    if len(grids) == 1:
        return grids[0]
    if len(np.unique(leaves, axis=0)) < len(leaves):
        return functools.reduce(VoxelGrid.plus, grids)
    first = grids[0]
    return VoxelGrid(
        first.name, first.voxel_size, first.origin, leaves, np.concatenate([grid.values for grid in grids])
    )


def _cells_near(item: FineBox) -> np.ndarray:
    """Far enough round its live bricks that no renderer blends their values with the empty grid's."""
    bricks = (((np.arange(cells) + 0.5) * item.level.refine / BRICK).astype(int) for cells in item.box.shape)
    near = item.field.table > 0
    for axis, indices in enumerate(bricks):
        near = near.take(indices, axis)
    return np.ascontiguousarray(grown(grown(near)))


class FrameGrids:
    def __init__(self, plan: FirePlan, origins: Origins, owners: int) -> None:
        self._plan, self._origins, self._owner_bits = plan, origins, owners.bit_length()

    def _grid(self, name: str, voxel: float, leaves: np.ndarray, values: np.ndarray) -> VoxelGrid:
        return VoxelGrid(name, voxel, vector(self._plan.origin + 0.5 * voxel), leaves.astype(np.int32), values)

    def _coarse(self, name: str, cell: float, box: Box, near: np.ndarray, values: np.ndarray) -> VoxelGrid:
        """Of the cells that are `near`. `values` is (x, y, z), or (channels, x, y, z)."""
        x, y, z = (low % BRICK for low in box.low)
        bricks, pool = as_leaves(np.ascontiguousarray(values).reshape(-1, *near.shape), near, (x, y, z))
        leaves = bricks + np.floor_divide(box.low, BRICK)
        return self._grid(name, cell, leaves, pool.reshape(*pool.shape[:4], *values.shape[:-3]))

    def _owners(self, box: Box, near: np.ndarray, owners: np.ndarray) -> list[VoxelGrid]:
        box, cell = box.coarser(COARSENING), COARSENING * self._plan.cell
        near = near.reshape([part for side in box.shape for part in (side, COARSENING)]).max((1, 3, 5))
        return [
            self._coarse(name, cell, box, near, np.array([owners >> (low + bit) & 1 for bit in range(3)], np.float32))
            for low, name in zip(range(0, self._owner_bits, 3), model.OWNERS, strict=False)
        ]

    def _flames(self, item: FineBox, flame: FlameBox, near: np.ndarray) -> tuple[list[VoxelGrid], np.ndarray]:
        plan, (leaves, slots, pool) = self._plan, item.leaves()
        fuel, sheets = aligned_empty((len(slots), BRICK, BRICK, BRICK)), np.empty(len(slots), np.float32)
        across_threads(take_fuel, pool, slots, _FAINTEST_FUEL, fuel, sheets, seconds=5e-7 * len(slots))
        luminosity, cells = luminosity_of(item, sheets, flame, plan), assign(aligned_empty(item.box.shape), 0)
        lights = GridMaker(item.domain, Optics(body=model.BODY), False).light(item.field, luminosity)
        for light in lights:
            add_to_cells(light.leaves, light.values, plan.refine, cells)
        kelvin = temperatures(cells, plan.cell, KELVIN)
        coarse = {
            model.TEMPERATURE: kelvin,
            model.LUMINOSITY: luminosity.yellow,
            model.BLUE_LUMINOSITY: luminosity.blue,
        }
        grids = [self._grid(light.name, plan.voxel, leaves, light.values) for light in lights]
        grids.append(self._grid(model.FUEL, plan.voxel, leaves, fuel))
        grids += [
            self._coarse(name, plan.cell, item.box, near, values)
            for name, values in coarse.items()
            if values is not None
        ]
        grids += [] if flame.owners is None else self._owners(item.box, near, flame.owners)
        return grids, self._glows(item.box, cells, kelvin)

    def _glows(self, box: Box, light: np.ndarray, kelvin: np.ndarray) -> np.ndarray:
        plan, sums, size = self._plan, np.zeros((*np.floor_divide(box.shape, BLOCK), 5)), BLOCK
        add_to_blocks(light, kelvin, BLOCK, sums)
        lit = np.argwhere(sums[..., 0])
        while True:
            blocks, slots = np.unique((BLOCK * lit + box.low) // size @ (1 << 42, 1 << 21, 1), return_inverse=True)
            if len(blocks) <= _MOST_GLOWS:
                break
            size *= 2
        total, *places, warmth = (np.bincount(slots, column) for column in sums[*lit.T].T)
        glows = np.empty((len(blocks), 6), np.float32)
        glows[:, model.GLOW_PLACE] = (np.stack(places, 1) / total[:, None] + box.low + 0.5) * plan.cell + plan.origin
        glows[:, model.GLOW_RADIUS], glows[:, model.GLOW_LIGHT] = 0.5 * size * plan.cell, total * plan.cell**3
        glows[:, model.GLOW_KELVIN] = warmth / total
        return glows

    def _density(self, soot: FineBox, plume: PlumeBox) -> np.ndarray:
        """Among the flames, soot glows and hides little."""
        factors, bricks = soot.domain.field(1), soot.field.live()
        height = self._plan.flame_height
        burning = blurred(plume.burning, _GLOW_REACH * height / soot.level.cell / 2)
        extinction = np.float32(_EXTINCTION * max(height**power for power in _SIZE_POWERS) / soot.level.refine)
        enlarged(extinction / (1 + burning * np.float32(_GLOWING)), 2, factors[0])
        fill_ghosts(factors, True, False, False)
        values = aligned_empty((len(bricks), BRICK, BRICK, BRICK))
        across_threads(
            scale_bricks, bricks, arrays_of(soot.field), factors, soot.splines, _FAINTEST_SOOT, values,
            seconds=5e-7 * len(bricks), scratch=lambda: (np.empty(SCRATCH, np.float32), np.empty(BRICK**3, np.float32)),
        )  # fmt: skip
        return values

    def _plume(
        self, plume: PlumeBox, soot: FineBox | None, burning: dict[Box, np.ndarray], speed: float
    ) -> list[VoxelGrid]:
        """`burning` has the cells near the fuel, in each box of flames."""
        plan, factor, grids = self._plan, self._plan.coarsening, []
        cell, near = factor * plan.cell, _cells_near(soot) if soot else np.zeros(plume.box.shape, bool)
        if soot:
            leaves, density = soot.field.live() + soot.first_brick, self._density(soot, plume)
            grids.append(self._grid(model.DENSITY, soot.lattice.voxel, leaves, density))
            grids.append(self._coarse(model.SMOKE_COLOUR, cell, plume.box, near, self._origins.colours(plume.origins)))
        for flames, near_fuel in burning.items():
            if plume.box.overlap(box := flames.coarser(factor)):
                near[box.within(plume.box)] |= near_fuel[::factor, ::factor, ::factor]
        return [*grids, self._coarse(model.VELOCITY, cell, plume.box, near, plume.velocity * np.float32(speed))]

    def of(
        self, gas: GasFrame, fuel: Sequence[FineBox], soot: Sequence[FineBox]
    ) -> tuple[tuple[VoxelGrid, ...], np.ndarray]:
        """The grids and the glows."""
        burning = {item.box: _cells_near(item) for item in fuel}
        flames = each(self._flames, fuel, gas.flames, [*burning.values()])
        plumes = each(
            lambda plume, smoke: self._plume(plume, smoke, burning, gas.speed),
            gas.plumes,
            soot or [None] * len(gas.plumes),
        )
        grids = [grid for own in (*(own for own, _ in flames), *plumes) for grid in own]
        glows = [np.empty((0, 6), np.float32), *(glow for _, glow in flames)]
        if len(gas.embers):
            grids.append(self._embers(gas.embers))
        names = dict.fromkeys(grid.name for grid in grids)
        merged = {name: _merged([grid for grid in grids if grid.name == name]) for name in names}
        nothing = self._grid(
            model.FLAME, self._plan.voxel, np.empty((0, 3)), np.empty((0, BRICK, BRICK, BRICK), np.float32)
        )
        return tuple(({model.FLAME: nothing} | merged).values()), np.concatenate(glows)

    def _embers(self, embers: np.ndarray) -> VoxelGrid:
        """Each is a short streak, which holds the light of its disc."""
        plan, shares = self._plan, np.linspace(-0.125, 0.125, 8)[:, None, None]
        places = embers[:, model.EMBER_PLACE] + shares * plan.frame_seconds * embers[:, model.EMBER_VELOCITY]
        voxels = np.floor((places.reshape(-1, 3) - plan.origin) / plan.voxel).astype(np.int64)
        light = (
            np.pi * embers[:, model.EMBER_RADIUS] ** 2 * embers[:, model.EMBER_LIGHT] / (len(shares) * plan.voxel**3)
        )
        _, firsts, slots = np.unique((voxels >> 3) @ (1 << 42, 1 << 21, 1), return_index=True, return_inverse=True)
        values = np.zeros((len(firsts), BRICK, BRICK, BRICK), np.float32)
        np.add.at(values, (slots, *(voxels & 7).T), np.tile(light, len(shares)))
        return self._grid(model.EMBERS, plan.voxel, voxels[firsts] >> 3, values)
