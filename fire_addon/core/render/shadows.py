"""How much soot lies between each voxel and one far light."""

import math

import numpy as np

from ..jit import kernel
from ..lanes import WIDTH, load, maximum, store
from ..sparse import BRICK, BRICK_VOXELS, SparseField, grown, slot_of

_SPREAD = 0.98  # Each slice forgets a little of the shadow, as scattered light fills it in.
_FAINTEST = 1e-4


@kernel
def _sweep(
    table: np.ndarray, pool: np.ndarray, along: int, backward: bool, drift: tuple[float, float], extinction: float,
    wraps: bool, out_table: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    """Slice by slice along x or y. In each, the light has come `drift` voxels sideways and upward."""
    slices, lines, height = BRICK * table.shape[along], BRICK * table.shape[1 - along], BRICK * table.shape[2]
    row = height + 2 * WIDTH
    depth = np.zeros((2, lines + 4, row), np.float32)
    side, rise = math.floor(-drift[0]), math.floor(-drift[1])
    u, v = np.float32(-drift[0] - side), np.float32(-drift[1] - rise)
    for step in range(-slices * (wraps and along == 0), slices):
        at, before, now = (slices - 1 - step if backward else step) % slices, depth[step & 1], depth[~step & 1]
        if wraps and along == 1:
            before[:2], before[-2:] = before[-4:-2], before[2:4]
        for line in range(lines):
            x, y = (line, at) if along else (at, line)
            for z in range(0, height, BRICK):
                source, column = (line + 2 + side) * row + WIDTH + z + rise, ((x & 7) * BRICK + (y & 7)) * BRICK
                near = load(before, source) * (1 - v) + load(before, source + 1) * v
                far = load(before, source + row) * (1 - v) + load(before, source + row + 1) * v
                soot = load(pool, slot_of(table, x >> 3, y >> 3, z >> 3, False) * BRICK_VOXELS + column)
                value = maximum((near + (far - near) * u) * _SPREAD + soot * extinction - _FAINTEST, 0)
                store(now, (line + 2) * row + WIDTH + z, value)
                slot = slot_of(out_table, x >> 3, y >> 3, z >> 3, False)
                if slot:
                    store(out, slot * BRICK_VOXELS + column, value)


def shadow_depth(soot: SparseField, light: np.ndarray, extinction: float) -> SparseField:
    """The optical depth, in and beside the soot. `light` is the way that it shines, at most 75 degrees from level."""
    along, shadow = int(abs(light[1]) > abs(light[0])), SparseField.allocate(soot.lattice, grown(soot.table > 0))
    step = light / abs(light[along])
    _sweep(
        soot.table, soot.pool, along, bool(light[along] < 0), (float(step[1 - along]), float(step[2])),
        extinction * soot.lattice.voxel * float(np.linalg.norm(step)), soot.lattice.wraps, shadow.table, shadow.pool,
    )  # fmt: skip
    return shadow
