"""One step of the gas. Its state is four fields: velocity along y, x and z in cells per step, and heat."""

import numpy as np

from ...cubic import sample
from ...jit import helper, kernel
from ...lanes import WIDTH, iota, load, maximum, minimum, root, splat, store
from ..effects import FUEL, RADIUS, SPEED_Y, SWELLING, X, Y, Z
from .grid import GHOSTS, wrap

HEAT = 3
_FASTEST = 12.0  # cells per step


@helper
def _my_rows(part: int, parts: int, field: np.ndarray) -> tuple[int, int]:
    rows = field.shape[1] - 2 * GHOSTS
    return GHOSTS + part * rows // parts, GHOSTS + (part + 1) * rows // parts


@helper
def _strides(field: np.ndarray) -> tuple[int, int, int]:
    """From one channel, row and column to the next."""
    return field.size // field.shape[0], field.shape[2] * field.shape[3], field.shape[3]


@kernel
def fill_ghosts(state: np.ndarray, ground: bool, tile: bool) -> None:
    """The air outside moves like the air just inside. The ground mirrors it, and a tile wraps it round."""
    channel, row, column = _strides(state)
    rows, columns = state.shape[1] - GHOSTS, state.shape[2] - GHOSTS
    for c in range(state.shape[0]):
        for y in range(GHOSTS, rows):
            for x in range(GHOSTS, columns):
                state[c, y, x, WIDTH - 1] = state[c, y, x, WIDTH]
                state[c, y, x + 1, 0] = state[c, y, x, column - 1]
            start = c * channel + y * row
            for ghost in range(GHOSTS):
                left, right = (columns - GHOSTS + ghost, GHOSTS + ghost) if tile else (GHOSTS, columns - 1)
                for z in range(WIDTH, column, WIDTH):
                    store(state, start + ghost * column + z, load(state, start + left * column + z))
                    store(state, start + (columns + ghost) * column + z, load(state, start + right * column + z))
        below = 0.0 if c == HEAT else -1.0 if ground and c == Y else 1.0
        for ghost in range(GHOSTS):
            for at in range(c * channel, c * channel + row, WIDTH):
                store(state, at + ghost * row, load(state, at + GHOSTS * row) * below)
                store(state, at + (rows + ghost) * row, load(state, at + (rows - 1) * row))


@kernel
def measure_spin(part: int, parts: int, state: np.ndarray, spin: np.ndarray) -> None:
    """Twice the curl, and its length."""
    channel, row, column = _strides(state)
    first, last = _my_rows(part, parts, state)
    for y in range(first, last):
        for x in range(GHOSTS - 1, state.shape[2] - GHOSTS + 1):
            for v in range(y * row + x * column + WIDTH, y * row + (x + 1) * column, WIDTH):
                u, w = v + channel, v + 2 * channel
                about_y = load(state, w + column) - load(state, w - column) - load(state, u + 1) + load(state, u - 1)
                about_x = load(state, v + 1) - load(state, v - 1) - load(state, w + row) + load(state, w - row)
                about_z = (
                    load(state, u + row) - load(state, u - row) - load(state, v + column) + load(state, v - column)
                )
                store(spin, v, about_y)
                store(spin, u, about_x)
                store(spin, w, about_z)
                store(spin, w + channel, root(about_y * about_y + about_x * about_x + about_z * about_z))


@kernel
def push(
    part: int, parts: int, state: np.ndarray, spin: np.ndarray, out: np.ndarray,
    lift: float, confinement: float, viscosity: float, cooling: float,
) -> None:  # fmt: skip
    """Buoyancy, vorticity confinement where it is hot, viscosity and cooling."""
    channel, row, column = _strides(state)
    first, last = _my_rows(part, parts, state)
    for y in range(first, last):
        for x in range(GHOSTS, state.shape[2] - GHOSTS):
            for at in range(y * row + x * column + WIDTH, y * row + (x + 1) * column, WIDTH):
                size = at + HEAT * channel
                heat = load(state, size)
                to_y, to_x = (
                    load(spin, size + row) - load(spin, size - row),
                    load(spin, size + column) - load(spin, size - column),
                )
                to_z = load(spin, size + 1) - load(spin, size - 1)
                gain = minimum(heat * 4, 1) * (0.5 * confinement) / root(to_y * to_y + to_x * to_x + to_z * to_z + 1e-8)
                about_y, about_x, about_z = load(spin, at), load(spin, at + channel), load(spin, at + 2 * channel)
                changes = (
                    gain * (to_x * about_z - to_z * about_x) + heat * lift,
                    gain * (to_z * about_y - to_y * about_z),
                    gain * (to_y * about_x - to_x * about_y),
                    heat * -cooling,
                )
                for c in range(4):
                    here = at + c * channel
                    around = load(state, here + row) + load(state, here - row) + load(state, here + column)
                    around += load(state, here - column) + load(state, here + 1) + load(state, here - 1)
                    store(out, here, load(state, here) * (1 - 6 * viscosity) + around * viscosity + changes[c])


@kernel
def carry(part: int, parts: int, state: np.ndarray, out: np.ndarray, drag: np.ndarray, wind: float, tile: bool) -> None:
    """Move the gas along itself. `drag` is the share of its speed that each cell keeps."""
    channel, row, column = _strides(state)
    first, last = _my_rows(part, parts, state)
    columns = state.shape[2] - 2 * GHOSTS
    for c in range(4):
        field = state[c]
        low, high = (0.0, 2.0) if c == HEAT else (-_FASTEST, _FASTEST)
        for y in range(first, last):
            for x in range(GHOSTS, GHOSTS + columns):
                for z in range(WIDTH, column, WIDTH):
                    at = y * row + x * column + z
                    from_x = (x - wind) - load(state, at + channel)
                    if tile:
                        from_x = wrap(from_x, columns)
                    value = sample(field, y - load(state, at), from_x, iota(z) - load(state, at + 2 * channel))
                    store(out, at + c * channel, minimum(maximum(value * load(drag, at), low), high))


@kernel
def measure_divergence(state: np.ndarray, swelling: np.ndarray, expansion: float, out: np.ndarray) -> None:
    """What the pressure must undo, less what the gas grows as it burns. Uses `swelling` up."""
    channel, row, column = _strides(state)
    index = 0
    for y in range(GHOSTS, state.shape[1] - GHOSTS):
        for x in range(GHOSTS, state.shape[2] - GHOSTS):
            for v in range(y * row + x * column + WIDTH, y * row + (x + 1) * column, WIDTH):
                u, w = v + channel, v + 2 * channel
                outflow = (
                    load(state, v + row) - load(state, v - row) + load(state, u + column) - load(state, u - column)
                )
                growth = load(swelling, v) + load(state, v + HEAT * channel) * expansion
                store(out, index, (outflow + load(state, w + 1) - load(state, w - 1)) * 0.5 - growth)
                store(swelling, v, 0)
                index += WIDTH


@kernel
def release_pressure(state: np.ndarray, pressure: np.ndarray) -> None:
    channel, row, column = _strides(state)
    for y in range(GHOSTS, state.shape[1] - GHOSTS):
        for x in range(GHOSTS, state.shape[2] - GHOSTS):
            for at in range(y * row + x * column + WIDTH, y * row + (x + 1) * column, WIDTH):
                for c in range(3):
                    step = row if c == Y else column if c == X else 1
                    slope = (load(pressure, at + step) - load(pressure, at - step)) * 0.5
                    store(state, at + c * channel, load(state, at + c * channel) - slope)


@kernel
def stamp_clumps(state: np.ndarray, swelling: np.ndarray, clumps: np.ndarray) -> None:
    """Clumps, in cells and steps, heat the gas and drag it along."""
    channel, row, column = _strides(state)
    for clump in clumps:
        centre_y, centre_x, radius = clump[Y] + GHOSTS, clump[X] + GHOSTS, max(clump[RADIUS], 1.2)
        for y in range(max(GHOSTS, int(centre_y - radius)), min(state.shape[1] - GHOSTS, int(centre_y + radius) + 2)):
            for x in range(
                max(GHOSTS, int(centre_x - radius)), min(state.shape[2] - GHOSTS, int(centre_x + radius) + 2)
            ):
                for z in range(WIDTH, column, WIDTH):
                    at, depth = y * row + x * column + z, iota(z - WIDTH) - clump[Z]
                    distance = (depth * depth + ((y - centre_y) ** 2 + (x - centre_x) ** 2)) / radius**2
                    inside = minimum(maximum(2 - distance * 2, 0), 1)
                    for c in range(3):
                        speed = load(state, at + c * channel)
                        store(state, at + c * channel, speed + (splat(clump[SPEED_Y + c]) - speed) * inside * 0.5)
                    store(state, at + HEAT * channel, maximum(load(state, at + HEAT * channel), inside * clump[FUEL]))
                    store(swelling, at, maximum(load(swelling, at), inside * clump[SWELLING]))
