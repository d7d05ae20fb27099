"""Carries fuel and soot on the fine grid. A block is one cell across and up, and one vector deep."""

from typing import Any, NamedTuple

import numpy as np

from ...cubic import sample
from ...jit import helper, kernel
from ...lanes import WIDTH, iota, largest, load, maximum, minimum, splat, store
from ..effects import FUEL, RADIUS, X, Y, Z
from .eddies import PATCHES
from .grid import GHOSTS, wrap

TAPS = 7  # cells along z that one vector of voxels can touch


class Rates(NamedTuple):
    keep: float  # share of the fuel that a step leaves
    keep_soot: float
    per_climb: float  # fuel burnt per voxel of height gained
    flicker: float


@helper
def _grown(live: np.ndarray, tile: bool) -> np.ndarray:
    """Live blocks and their 26 neighbours, with a spare layer all round."""
    rows, columns, chunks = live.shape
    near = np.zeros((rows + 2, columns + 2, chunks + 2), np.bool_)
    for y in range(rows):
        for x in range(columns):
            for chunk in range(chunks):
                if live[y, x, chunk]:
                    for j in range(y, y + 3):
                        for i in range(x - 1, x + 2):
                            at = 1 + (i % columns if tile else i)
                            near[j, at, chunk] = near[j, at, chunk + 1] = near[j, at, chunk + 2] = True
    return near


@kernel
def find_blocks(
    velocity: np.ndarray, live: np.ndarray, fed: np.ndarray, refine: int, tile: bool, blocks: np.ndarray
) -> int:
    """List the blocks that are fed, or whose gas comes from beside a live one. Returns their number."""
    rows, columns, chunks = live.shape
    near, count = _grown(live, tile), 0
    cells = WIDTH + (np.arange(chunks) * WIDTH + WIDTH // 2) // refine
    for y in range(rows):
        for x in range(columns):
            for chunk in range(chunks):
                j, i, k = np.uint32(y + GHOSTS), np.uint32(x + GHOSTS), np.uint32(cells[chunk])
                from_y, from_x = y + 1.5 - velocity[Y, j, i, k], x + 1.5 - velocity[X, j, i, k]
                from_z = chunk + 1.5 - velocity[Z, j, i, k] * (refine / WIDTH)
                from_x = (from_x - 1) % columns + 1 if tile else from_x
                if fed[y, x, chunk] or near[_within(from_y, rows), _within(from_x, columns), _within(from_z, chunks)]:
                    blocks[count, 0], blocks[count, 1], blocks[count, 2] = y, x, chunk
                    count += 1
    return count


@helper
def _within(place: float, count: int) -> Any:
    return np.uint32(min(place, count + 1) if place > 0 else 0)


@kernel
def clear_blocks(fields: np.ndarray, live: np.ndarray, spared: np.ndarray, refine: int) -> None:
    """Empty every live block, but for those that are about to be overwritten."""
    row, column = fields.shape[2] * fields.shape[3], fields.shape[3]
    for block in range(len(spared)):
        live[spared[block, 0], spared[block, 1], spared[block, 2]] = False
    for y in range(live.shape[0]):
        for x in range(live.shape[1]):
            for chunk in range(live.shape[2]):
                if live[y, x, chunk]:
                    live[y, x, chunk] = False
                    for c in range(fields.shape[0]):
                        start = (c * fields.shape[1] + y * refine + GHOSTS) * row + (x * refine + GHOSTS) * column
                        for j in range(refine):
                            for i in range(refine):
                                store(fields, start + j * row + i * column + (chunk + 1) * WIDTH, 0)


@helper
def _blend_three(values: np.ndarray, at: int, stride: int, weights: np.ndarray, which: int) -> Any:
    first, second, third = load(values, at), load(values, at + stride), load(values, at + 2 * stride)
    return first * weights[which, 0] + second * weights[which, 1] + third * weights[which, 2]


@kernel
def carry_and_burn(
    part: int, parts: int, blocks: np.ndarray, fields: np.ndarray, out: np.ndarray, live: np.ndarray,
    velocity: np.ndarray, across: np.ndarray, along: np.ndarray, first_taps: np.ndarray,
    eddies: np.ndarray, shifts: np.ndarray, weights: np.ndarray, maps: np.ndarray,
    burner: np.ndarray, fed: np.ndarray, feed: np.ndarray, rates: Rates, tile: bool,
) -> None:  # fmt: skip
    """`fields` is fuel, then soot if there is smoke. `maps` holds the eddies' gain and the loss of each per step."""
    refine, side = len(across), eddies.shape[1]
    keep, keep_soot, per_climb, flicker = rates
    row, column = fields.shape[2] * fields.shape[3], fields.shape[3]
    fuel, soot, smoky = fields[0], fields[-1], len(fields) > 1
    noise = eddies.size // 4
    corners, strip = np.empty((3, 3, 3, WIDTH), np.float32), np.empty((3, 3, WIDTH), np.float32)
    for block in range(part * len(blocks) // parts, (part + 1) * len(blocks) // parts):
        cell_y, cell_x, chunk = blocks[block, 0], blocks[block, 1], blocks[block, 2]
        # A quadratic spline through the cells: linear interpolation would crease the flame along the grid.
        for c in range(3):
            for j in range(3):
                for i in range(3):
                    cell = (
                        (c * velocity.shape[1] + cell_y + j + GHOSTS - 1) * velocity.shape[2] + cell_x + i + GHOSTS - 1
                    )
                    cell = cell * velocity.shape[3] + first_taps[chunk]
                    speed = splat(0)
                    for tap in range(TAPS):
                        speed += load(along, (chunk * TAPS + tap) * WIDTH) * velocity.flat[np.uint64(cell + tap)]
                    store(corners, ((c * 3 + j) * 3 + i) * WIDTH, speed)
        z, is_fed, peak = chunk * WIDTH, fed[cell_y, cell_x, chunk], splat(0)
        depth_a, depth_b = (z + shifts[0, Z]) % side, (z + shifts[1, Z]) % side
        left_a, left_b = (cell_x * refine + shifts[0, X]) % side, (cell_x * refine + shifts[1, X]) % side
        for j in range(refine):
            y = cell_y * refine + j
            for c in range(3):
                for i in range(3):
                    store(strip, (c * 3 + i) * WIDTH, _blend_three(corners, (c * 9 + i) * WIDTH, 3 * WIDTH, across, j))
            row_a, row_b = (y + shifts[0, Y]) % side * side + left_a, (y + shifts[1, Y]) % side * side + left_b
            for i in range(refine):
                x = cell_x * refine + i
                a, b = (row_a + i) * (side + WIDTH) + depth_a, (row_b + i) * (side + WIDTH) + depth_b
                gain_a, gain_b = maps[y, x, 0] * weights[0], maps[y, x, 0] * weights[1]
                climb = _blend_three(strip, 0, WIDTH, across, i)
                from_y = (y + GHOSTS) - climb
                from_y += load(eddies, a) * gain_a + load(eddies, b) * gain_b
                from_x = (x + GHOSTS) - _blend_three(strip, 3 * WIDTH, WIDTH, across, i)
                from_x += load(eddies, a + noise) * gain_a + load(eddies, b + noise) * gain_b
                from_z = iota(z + WIDTH) - _blend_three(strip, 6 * WIDTH, WIDTH, across, i)
                from_z += load(eddies, a + 2 * noise) * gain_a + load(eddies, b + 2 * noise) * gain_b
                if tile:
                    from_x = wrap(from_x, maps.shape[1])
                at = (y + GHOSTS) * row + (x + GHOSTS) * column + z + WIDTH
                carried = maximum(sample(fuel, from_y, from_x, from_z), 0)
                # Part of the fuel goes by the height gained, so that fast gas makes no taller a flame than slow gas.
                left = maximum(minimum(carried, 1.5) * keep - maps[y, x, 1] - maximum(climb, 0) * per_climb, 0)
                if is_fed:
                    patch = (
                        load(eddies, a + PATCHES * noise) * weights[0] + load(eddies, b + PATCHES * noise) * weights[1]
                    )
                    supply = minimum(maximum(patch * flicker + (0.7 - 0.6 * flicker), 0), 1) * feed[x]
                    left = maximum(left, load(burner, at) * supply)
                store(out, at, left)
                peak = maximum(peak, left)
                if smoky:
                    made = minimum(carried * 8, 1) * maximum(0.45 - carried, 0.05) * maps[y, x, 3]
                    left = maximum(
                        minimum(sample(soot, from_y, from_x, from_z), 1.5) * keep_soot + made - maps[y, x, 2], 0
                    )
                    store(out, at + fuel.size, left)
                    peak = maximum(peak, left)
        live[cell_y, cell_x, chunk] = largest(peak) > 0


@kernel
def stamp_fuel(
    fuel: np.ndarray, live: np.ndarray, clumps: np.ndarray, eddies: np.ndarray, shift: np.ndarray, refine: int
) -> None:
    """Clumps, in voxels. They are lumpy throughout, or all their fuel would run out in one white flash."""
    side, rows, columns = eddies.shape[1], fuel.shape[0] - 2 * GHOSTS, fuel.shape[1] - 2 * GHOSTS
    for clump in clumps:
        radius = max(clump[RADIUS], 0.6 * refine)
        for y in range(max(0, int(clump[Y] - radius)), min(rows, int(clump[Y] + radius) + 2)):
            for x in range(max(0, int(clump[X] - radius)), min(columns, int(clump[X] + radius) + 2)):
                room = radius**2 - (y - clump[Y]) ** 2 - (x - clump[X]) ** 2
                if room <= 0:
                    continue
                noise = ((PATCHES * side + (y + shift[Y]) % side) * side + (x + shift[X]) % side) * (side + WIDTH)
                near, far = int(clump[Z] - room**0.5) // WIDTH, int(clump[Z] + room**0.5) // WIDTH + 1
                for chunk in range(max(0, near), min(live.shape[2], far)):
                    depth, patch = iota(chunk * WIDTH) - clump[Z], load(eddies, noise + chunk * WIDTH % side)
                    inside = (room - depth * depth) * (1 / radius**2)
                    supply = minimum(maximum(inside, 0) * (patch * 0.42 + 0.5), 0.8) * clump[FUEL]
                    at = ((y + GHOSTS) * fuel.shape[1] + x + GHOSTS) * fuel.shape[2] + (chunk + 1) * WIDTH
                    store(fuel, at, maximum(load(fuel, at), supply))
                    live[y // refine, x // refine, chunk] = True
