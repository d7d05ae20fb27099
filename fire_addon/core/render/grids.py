"""A frame as the named grids that volume renderers and other programs expect."""

import numpy as np

from ..fluid.domain import Domain, interior
from ..fluid.gas_kernels import fill_ghosts
from ..fluid.simulate import VolumeFrame
from ..fluid.upsampling import SCRATCH, Splines, plan_splines, upsample
from ..jit import inline, lean_kernel
from ..lanes import WIDTH, Lanes, any_above, load, maximum, minimum, sliding, sqrt, store
from ..maths import aligned_empty
from ..slabwise import share_of, slabwise
from ..sparse import BRICK, BRICK_VOXELS, Index, Lattice, SparseField, grown, slot_of
from ..threads import across_threads
from ..voxel_grid import VoxelGrid
from .emission import SHEET_START, SHEET_WIDTH, Emission, light_between
from .renderer import Luminosity, Optics

_FAINTEST_SHEET = 0.004  # Less than this is not stored.
_FAINTEST_SOOT = 2e-3
_ONE_UP, _ONE_DOWN = sliding(1), sliding(WIDTH - 1)


def as_grid(name: str, lattice: Lattice, leaves: np.ndarray, values: np.ndarray) -> VoxelGrid:
    x, y, z = (start + 0.5 * lattice.voxel for start in lattice.corner)
    return VoxelGrid(name, lattice.voxel, (x, y, z), leaves.astype(np.int32), values)


@inline
def _either_side(table: np.ndarray, brick: Index, way: Index, wraps: bool) -> tuple[int, int]:
    """Where two of a brick's neighbours start in the pool."""
    x, y, z = brick[0] >> 3, brick[1] >> 3, brick[2] >> 3
    before = slot_of(table, x - way[0], y - way[1], z - way[2], wraps)
    return before * BRICK_VOXELS, slot_of(table, x + way[0], y + way[1], z + way[2], wraps) * BRICK_VOXELS


@inline
def _column(pool: np.ndarray, start: int, i: int, j: int) -> Lanes:
    return load(pool, start + ((i & 7) * BRICK + (j & 7)) * WIDTH)


@inline
def _light_in_brick(
    brick: Index, table: np.ndarray, pool: np.ndarray, wraps: bool, emission: Emission, luminosity: np.ndarray,
    splines: Splines, scratch: np.ndarray, bright: np.ndarray, out: np.ndarray, start: int,
) -> None:  # fmt: skip
    x, y, z = brick
    own = slot_of(table, x >> 3, y >> 3, z >> 3, wraps) * BRICK_VOXELS
    left, right = _either_side(table, brick, (1, 0, 0), wraps)
    front, back = _either_side(table, brick, (0, 1, 0), wraps)
    below, above = _either_side(table, brick, (0, 0, 1), wraps)
    for channel in range(len(out)):
        upsample(luminosity, channel, splines, x, y, z, scratch, bright)
    for row in range(BRICK * BRICK):
        i, j, at = row >> 3, row & 7, row * WIDTH
        fuel = load(pool, own + at)
        if not any_above(fuel, 0):
            for channel in range(len(out)):
                store(out, channel * out.shape[1] * BRICK_VOXELS + start + at, 0)
            continue
        along_x = _column(pool, own if i < 7 else right, i + 1, j) - _column(pool, own if i else left, i - 1, j)
        along_y = _column(pool, own if j < 7 else back, i, j + 1) - _column(pool, own if j else front, i, j - 1)
        along_z = _ONE_UP(fuel, load(pool, above + at)) - _ONE_DOWN(load(pool, below + at), fuel)
        # The mean across the voxel, or a sheet thinner than it would break up into specks.
        half = sqrt(along_x * along_x + along_y * along_y + along_z * along_z) * (0.25 / SHEET_WIDTH)
        middle = (fuel - SHEET_START) * (1 / SHEET_WIDTH)
        lights = light_between(middle - half, middle + half, emission)
        has_fuel = minimum(fuel * 1e6, 1)  # A solid's voxel has none, and may lie behind its surface.
        for channel in range(len(out)):
            kept = minimum(maximum(lights[channel] * (1 / _FAINTEST_SHEET) - 1, 0), has_fuel)
            value = lights[channel] * kept * load(bright, channel * BRICK_VOXELS + at)
            store(out, channel * out.shape[1] * BRICK_VOXELS + start + at, value)


@lean_kernel
def _light_in_bricks(
    part: int, parts: int, bricks: np.ndarray, table: np.ndarray, pool: np.ndarray, wraps: bool, emission: Emission,
    luminosity: np.ndarray, splines: Splines, out: np.ndarray, scratch: np.ndarray, bright: np.ndarray,
) -> None:  # fmt: skip
    for index in share_of(part, parts, 0, len(bricks)):
        brick = BRICK * bricks[index, 0], BRICK * bricks[index, 1], BRICK * bricks[index, 2]
        _light_in_brick(
            brick, table, pool, wraps, emission, luminosity, splines, scratch, bright, out, index * BRICK_VOXELS
        )


def _new_scratch() -> tuple[np.ndarray, ...]:
    return tuple(aligned_empty((size,)) for size in (SCRATCH, 2 * BRICK_VOXELS))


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
