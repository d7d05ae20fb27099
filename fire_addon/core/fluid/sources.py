"""What adds to the fine fields: beds and parcels give fuel, and fuel gives soot."""

import numpy as np

from ..jit import inline, kernel
from ..lanes import WIDTH, broadcast, iota, largest, load, load_bytes, maximum, minimum, splat, store
from ..slabwise import share_of
from ..sparse import BRICK, BRICK_VOXELS, Bricks, Lattice, SparseField, holds_any
from .eddies import PATCHES, EddyLayers, noise_column, noise_corner
from .inputs import FLIGHT, FUEL, PLACE, RADIUS
from .solids import free_share

_EVEN_SUPPLY, _PATCH_LOSS = (
    0.7,
    0.6,
)  # the share of its fuel that a source gives, and how much less if it is all patches
_SOOTIEST, _TOO_RICH, _IN_RICH_FUEL = (
    0.125,
    0.45,
    0.05,
)  # the fuel at which most soot forms, at which little does, and that
_SMALLEST_PARCEL = 1.5  # voxels of radius: less would show as grain


@kernel
def _free_shares(solids: Bricks, starts: np.ndarray, ways: np.ndarray, wraps: bool) -> np.ndarray:
    shares = np.empty(len(starts))
    for at in range(len(starts)):
        start, way = (starts[at, 0], starts[at, 1], starts[at, 2]), (ways[at, 0], ways[at, 1], ways[at, 2])
        shares[at] = free_share(solids.table, solids.pool, start, way, wraps)
    return shares


def arrived(parcels: np.ndarray, solids: SparseField) -> np.ndarray:
    """The parcels whose flight met no obstacle."""
    lattice, flights = solids.lattice, parcels[:, FLIGHT]
    if not flights.any():
        return parcels
    starts = lattice.places(parcels[:, PLACE] - flights)
    shares = _free_shares(Bricks(solids.table, solids.pool), starts, flights / lattice.voxel, lattice.wraps)
    return parcels[(shares == 1) | ~flights.any(1)]


@inline
def _voxels(centre: float, radius: float, bricks: int) -> tuple[int, int]:
    end = float(bricks * BRICK)
    return int(min(max(centre - radius + 1, 0.0), end)), int(min(max(centre + radius + 1, 0.0), end))


@kernel
def _splat(balls: np.ndarray, solids: Bricks, table: np.ndarray, pool: np.ndarray) -> None:
    """Rows of x, y, z, radius, a parabola's peak, and its cap. With an empty pool, only their bricks are marked."""
    row = np.empty(WIDTH, np.float32)
    for ball in range(len(balls)):
        centre, radius = (balls[ball, 0], balls[ball, 1], balls[ball, 2]), balls[ball, 3]
        (x0, x1), (y0, y1) = _voxels(centre[0], radius, table.shape[0]), _voxels(centre[1], radius, table.shape[1])
        z0, z1 = _voxels(centre[2], radius, table.shape[2])
        is_hemmed = len(pool) > 0 and holds_any(solids.table, (x0, y0, z0), (x1, y1, z1), False)
        for x in range(x0, x1):
            for y in range(y0, y1):
                room = radius**2 - (x - centre[0]) ** 2 - (y - centre[1]) ** 2
                if room <= 0:
                    continue
                near, far = _voxels(centre[2], room**0.5, table.shape[2])
                for z in range(near >> 3, (far + 7) >> 3):
                    if not len(pool):
                        table[x >> 3, y >> 3, z] = 1
                        continue
                    up = iota(z * BRICK - centre[2])
                    store(row, 0, minimum((room - up * up) * (balls[ball, 4] / radius**2), balls[ball, 5]))
                    for k in range(BRICK * is_hemmed):  # A ball beside a sheet gives nothing to its far side.
                        way = x - centre[0], y - centre[1], z * BRICK + k - centre[2]
                        if row[k] > 0 and free_share(solids.table, solids.pool, centre, way, False) < 1:
                            row[k] = 0
                    at = table[x >> 3, y >> 3, z] * BRICK_VOXELS + ((x & 7) * BRICK + (y & 7)) * BRICK
                    store(pool, at, maximum(load(pool, at), load(row, 0)))


def bricks_under(balls: np.ndarray, lattice: Lattice, solids: SparseField) -> np.ndarray:
    """True for each brick that these rows of `_splat` touch."""
    marks = np.zeros(lattice.bricks, np.int32)
    _splat(balls, Bricks(solids.table, solids.pool), marks, solids.pool[:0])
    return marks > 0


def splat_balls(balls: np.ndarray, field: SparseField, solids: SparseField) -> None:
    """The field must have the bricks under them."""
    _splat(balls, Bricks(solids.table, solids.pool), field.table, field.pool)


def splat_parcels(parcels: np.ndarray, lattice: Lattice, solids: SparseField, column: int = FUEL) -> SparseField:
    """Where parcels overlap, the richest counts. So the result does not depend on how many there are."""
    radii = np.maximum(parcels[:, RADIUS] / lattice.voxel, _SMALLEST_PARCEL)
    balls = np.column_stack([lattice.places(parcels[:, PLACE]), radii, parcels[:, column], parcels[:, column]])
    field = SparseField.allocate(lattice, bricks_under(balls, lattice, solids))
    field.pool.fill(0)
    splat_balls(balls, field, solids)
    return field


@kernel
def feed(
    part: int, parts: int, bricks: np.ndarray, source: Bricks, supply: np.ndarray, patchiness: float,
    eddies: EddyLayers, solids: Bricks, fuel: Bricks,
) -> None:  # fmt: skip
    """Top the fuel up to the source's, times `supply` (x, y) and patches of noise."""
    noise, patches = eddies.noise, PATCHES * (eddies.noise.size // 4)
    gain_a, gain_b = splat(eddies.weights[0] * patchiness), splat(eddies.weights[1] * patchiness)
    for index in share_of(part, parts, 0, len(bricks)):
        x, y, z = bricks[index, 0], bricks[index, 1], bricks[index, 2]
        given, solid, slot = source.table[x, y, z], solids.table[x, y, z], fuel.table[x, y, z]
        voxel = x * BRICK, y * BRICK, z * BRICK
        first, second = noise_corner(eddies, 0, voxel), noise_corner(eddies, 1, voxel)
        for row in range(BRICK * BRICK):
            i, j, at = row >> 3, row & 7, row * WIDTH
            patch = load_bytes(noise, patches + noise_column(noise, first, i, j)) * gain_a
            patch += load_bytes(noise, patches + noise_column(noise, second, i, j)) * gain_b
            patch = minimum(maximum(patch + (_EVEN_SUPPLY - _PATCH_LOSS * patchiness), 0), 1)
            patch *= broadcast(supply, (voxel[0] + i) * supply.shape[1] + voxel[1] + j)
            value = load(source.pool, given * BRICK_VOXELS + at) * patch + load(solids.pool, solid * BRICK_VOXELS + at)
            at += slot * BRICK_VOXELS
            store(fuel.pool, at, maximum(value, load(fuel.pool, at)))  # which drops a solid's NaN


@kernel
def make_soot(
    bricks: np.ndarray, fuel: Bricks, yields: np.ndarray, coarsening: int, solids: Bricks, soot: Bricks
) -> None:
    """Soot forms where the fuel is running out. `yields` is per voxel of fuel along z."""
    shift, row = coarsening - 1, np.empty(WIDTH, np.float32)
    for index in range(len(bricks)):
        x, y, z = bricks[index, 0], bricks[index, 1], bricks[index, 2]
        slot, solid = soot.table[x >> shift, y >> shift, z >> shift], solids.table[x >> shift, y >> shift, z >> shift]
        start, rate = fuel.table[x, y, z] * BRICK_VOXELS, load(yields, z * BRICK) * (1 / coarsening**3)
        for at in range(BRICK * BRICK):
            left = load(fuel.pool, start + at * WIDTH)
            made = minimum(left * (1 / _SOOTIEST), 1) * maximum(_TOO_RICH - left, _IN_RICH_FUEL) * rate
            store(row, 0, made)
            if largest(made) > 0:
                i, j = (x * BRICK + (at >> 3)) >> shift & 7, (y * BRICK + (at & 7)) >> shift & 7
                for lane in range(BRICK):
                    k = (z * BRICK + lane) >> shift & 7
                    if solids.pool[solid, i, j, k] == 0:
                        soot.pool[slot, i, j, k] += row[lane]
