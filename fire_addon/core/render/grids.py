"""A frame as the named grids that volume renderers and other programs expect."""

import numpy as np

from ..cubic import WINDOW
from ..fluid.domain import Domain, interior
from ..fluid.gas_kernels import fill_ghosts
from ..fluid.simulate import VolumeFrame
from ..fluid.upsampling import SCRATCH, Splines, plan_splines, upsample
from ..jit import inline, lean_kernel
from ..lanes import WIDTH, load, maximum, minimum, sqrt, store
from ..maths import aligned_empty
from ..slabwise import share_of, slabwise
from ..sparse import BRICK, BRICK_VOXELS, Index, Lattice, SparseField, gather, grown
from ..threads import across_threads
from ..voxel_grid import VoxelGrid
from .emission import SHEET_START, SHEET_WIDTH, Emission, light_between
from .renderer import Luminosity, Optics

_FAINTEST_SHEET = 0.004  # Less than this is not stored.
_FAINTEST_SOOT = 2e-3


def as_grid(name: str, lattice: Lattice, leaves: np.ndarray, values: np.ndarray) -> VoxelGrid:
    x, y, z = (start + 0.5 * lattice.voxel for start in lattice.corner)
    return VoxelGrid(name, lattice.voxel, (x, y, z), leaves.astype(np.int32), values)


@inline
def _light_in_brick(
    brick: Index, table: np.ndarray, pool: np.ndarray, wraps: bool, emission: Emission, luminosity: np.ndarray,
    splines: Splines, scratch: np.ndarray, window: np.ndarray, bright: np.ndarray, out: np.ndarray, start: int,
) -> None:  # fmt: skip
    x, y, z = brick
    gather(table, pool, (x - 1, y - 1, z - BRICK), (x + BRICK + 1, y + BRICK + 1, z + BRICK + 1), wraps, False, window)
    for channel in range(len(out)):
        upsample(luminosity, channel, splines, x, y, z, scratch, bright)
    for row in range(BRICK * BRICK):
        at = (((row >> 3) + 1) * WINDOW + (row & 7) + 1) * WINDOW + BRICK
        along_x = load(window, at + WINDOW * WINDOW) - load(window, at - WINDOW * WINDOW)
        along_y, along_z = (
            load(window, at + WINDOW) - load(window, at - WINDOW),
            load(window, at + 1) - load(window, at - 1),
        )
        # The mean across the voxel, or a sheet thinner than it would break up into specks.
        half = sqrt(along_x * along_x + along_y * along_y + along_z * along_z) * (0.25 / SHEET_WIDTH)
        middle = (load(window, at) - SHEET_START) * (1 / SHEET_WIDTH)
        lights = light_between(middle - half, middle + half, emission)
        has_fuel = minimum(load(window, at) * 1e6, 1)  # A solid's voxel has none, and may lie behind its surface.
        for channel in range(len(out)):
            kept = minimum(maximum(lights[channel] * (1 / _FAINTEST_SHEET) - 1, 0), has_fuel)
            value = lights[channel] * kept * load(bright, channel * BRICK_VOXELS + row * WIDTH)
            store(out, channel * (out.size // len(out)) + start + row * WIDTH, value)


@lean_kernel
def _light_in_bricks(
    part: int, parts: int, bricks: np.ndarray, table: np.ndarray, pool: np.ndarray, wraps: bool, emission: Emission,
    luminosity: np.ndarray, splines: Splines, out: np.ndarray, scratch: np.ndarray, window: np.ndarray,
    bright: np.ndarray,
) -> None:  # fmt: skip
    for index in share_of(part, parts, 0, len(bricks)):
        brick = BRICK * bricks[index, 0], BRICK * bricks[index, 1], BRICK * bricks[index, 2]
        _light_in_brick(
            brick, table, pool, wraps, emission, luminosity, splines, scratch, window, bright, out, index * BRICK_VOXELS
        )


def _new_scratch() -> tuple[np.ndarray, ...]:
    return tuple(aligned_empty((size,)) for size in (SCRATCH, WINDOW**3, 2 * BRICK_VOXELS))


class GridMaker:
    """`flame` and `blue` are light per metre: along a ray they add up to what the renderer sees."""

    def __init__(self, domain: Domain, optics: Optics, with_velocity: bool) -> None:
        self._domain, self._optics, self._with_velocity = domain, optics, with_velocity
        self._splines, self._cells = plan_splines(domain, domain.fuel_lattice), domain.lattice(1)

    def grids(self, frame: VolumeFrame, luminosity: Luminosity) -> tuple[VoxelGrid, ...]:
        grids = self.light(frame.fuel, luminosity)
        if soot := frame.soot:
            density = np.maximum(soot.values() - np.float32(_FAINTEST_SOOT), 0) * np.float32(self._optics.extinction)
            grids.append(as_grid("density", soot.lattice, soot.live(), density))
        if self._with_velocity:
            burning = self._cells_near(frame.fuel)
            moving = burning | self._cells_near(soot) if soot else burning
            leaves = SparseField.from_dense(self._cells, moving).live()
            parts = (SparseField.from_dense(self._cells, part * moving) for part in frame.velocity)
            grids.append(
                as_grid("vel", self._cells, leaves, np.stack([part.pool[part.table[*leaves.T]] for part in parts], -1))
            )
        return tuple(grids)

    def light(self, fuel: SparseField, luminosity: Luminosity) -> list[VoxelGrid]:
        named = {"flame": luminosity.yellow} | ({} if luminosity.blue is None else {"blue": luminosity.blue})
        domain, bricks, cells = self._domain, fuel.live(), self._domain.field(len(named))
        for channel, values in zip(interior(cells), named.values(), strict=True):
            slabwise(lambda out, given: np.divide(given, domain.refine, out=out), channel, values)
        fill_ghosts(cells, False, domain.wraps, False)
        light = aligned_empty((len(named), len(bricks), BRICK, BRICK, BRICK))
        across_threads(
            _light_in_bricks, bricks, fuel.table, fuel.pool, domain.wraps, self._optics.emission, cells, self._splines,
            light, seconds=1.5e-6 * len(bricks), scratch=_new_scratch,
        )  # fmt: skip
        return [as_grid(name, fuel.lattice, bricks, values) for name, values in zip(named, light, strict=True)]

    def _cells_near(self, field: SparseField) -> np.ndarray:
        """Far enough round its live bricks that no renderer blends their values with the empty grid's."""
        bricks = (
            ((axis - start) / (BRICK * field.lattice.voxel)).astype(int)
            for axis, start in zip(self._domain.axes(), self._domain.corner, strict=True)
        )
        return grown(grown((field.table > 0)[np.ix_(*bricks)]))
