"""One step of the gas, on a staggered grid.

The state is four fields: velocity along x, y and z in cells per step, each on the low face of its cell, and heat.
The faces on the domain's high sides lie in the first ghost layer.
"""

import numpy as np

from ..cubic import sample
from ..jit import inline, kernel
from ..lanes import WIDTH, Lanes, any_above, floor, iota, load, maximum, minimum, splat, sqrt, store
from ..slabwise import across_slabs, share_of
from .domain import GHOSTS
from .inputs import EXPANSION, FUEL, RADIUS, SPEED, WARMTH, X, Y, Z

HEAT = 3
_FASTEST = 12.0  # cells per step
_HOTTEST = 2.0
_STRAIGHT = 0.3  # cells: a shorter way has no bend to speak of
_TRACE = 1e-6  # Heat loses this in each step. Fading for ever, it would become subnormal, which is slow.
_PARCEL_GRIP = 0.5  # share of the difference in velocity that a parcel gives the gas in a step


@inline
def strides(field: np.ndarray) -> tuple[int, int, int]:
    """From one channel, x and y to the next."""
    return field.size // field.shape[0], field.shape[2] * field.shape[3], field.shape[3]


@inline
def my_slabs(part: int, parts: int, field: np.ndarray) -> range:
    return share_of(part, parts, GHOSTS, field.shape[1] - GHOSTS)


@inline
def column(field: np.ndarray, x: int, y: int) -> range:
    """The flat index of each vector of cells along z."""
    start = (x * field.shape[2] + y) * field.shape[3] + GHOSTS
    return range(start, start + field.shape[3] - WIDTH, WIDTH)


@inline
def _wrapped(x: Lanes, field: np.ndarray, wraps: bool) -> Lanes:
    cells = field.shape[1] - 2 * GHOSTS
    return x - floor((x - GHOSTS) / cells) * cells if wraps else x


@kernel
def _fill_ghosts(part: int, parts: int, state: np.ndarray, ground: bool, wraps: bool, projected: bool) -> None:
    channel, slab, row = strides(state)
    for c in range(state.shape[0]):
        last_x = state.shape[1] - GHOSTS - (not (projected and c == X and not wraps))
        last_y = state.shape[2] - GHOSTS - (not (projected and c == Y))
        last_z = row - WIDTH + GHOSTS - (not (projected and c == Z))
        own = share_of(part, parts, GHOSTS, last_x + 1)
        for x in own:
            for y in range(GHOSTS, last_y + 1):
                if ground and c == Z:
                    state[c, x, y, GHOSTS] = 0
                below = state[c, x, y, GHOSTS] if ground or c != HEAT else np.float32(0)
                state[c, x, y, 0] = state[c, x, y, 1] = below
                # The last two of these eight are the next column's first, which come next.
                store(state, c * channel + x * slab + (y + 1) * row - WIDTH + GHOSTS, state[c, x, y, last_z])
            start = c * channel + x * slab
            for y in range(state.shape[2]):
                if not GHOSTS <= y <= last_y:
                    for z in range(0, row, WIDTH):
                        store(state, start + y * row + z, load(state, start + min(max(y, GHOSTS), last_y) * row + z))
        for x in range(state.shape[1]):
            inside = (x - GHOSTS) % (last_x + 1 - GHOSTS) + GHOSTS if wraps else min(max(x, GHOSTS), last_x)
            if inside != x and own.start <= inside < own.stop:
                for at in range(c * channel, c * channel + slab, WIDTH):
                    store(state, at + x * slab, load(state, at + inside * slab))


def fill_ghosts(state: np.ndarray, ground: bool, wraps: bool, projected: bool) -> None:
    """The air outside is like the air just inside. The high faces are kept only once they are `projected`."""
    across_slabs(_fill_ghosts, state, ground, wraps, projected, nanoseconds=0.2)


@kernel
def advect(part: int, parts: int, state: np.ndarray, out: np.ndarray, wraps: bool) -> None:
    """Move the gas along itself."""
    channel, slab, row = strides(state)
    for x in my_slabs(part, parts, state):
        for c in range(4):
            field, back = state[c], (slab, row, 1, 0)[c]
            low, high, loss = (0.0, _HOTTEST, _TRACE) if c == HEAT else (-_FASTEST, _FASTEST, 0.0)
            for y in range(GHOSTS, state.shape[2] - GHOSTS):
                z = iota(GHOSTS)
                for at in column(state, x, y):
                    u = _across_face(state, at, slab, back, c == X)
                    v = _across_face(state, at + channel, row, back, c == Y)
                    w = _across_face(state, at + 2 * channel, 1, back, c == Z)
                    value = sample(field, _wrapped(x - u, state, wraps), y - v, z - w)
                    store(out, at + c * channel, minimum(maximum(value - loss, low), high))
                    z += WIDTH


@inline
def _across_face(state: np.ndarray, at: int, forward: int, back: int, is_own: bool) -> Lanes:
    """One component, midway between a cell and the one `back` from it."""
    if is_own:
        return load(state, at)
    here = load(state, at) + load(state, at + forward)
    return (here + load(state, at - back) + load(state, at - back + forward)) * 0.25


@inline
def _slope(state: np.ndarray, at: int, forward: int, step: int) -> Lanes:
    """Four times a component's derivative at a cell's centre."""
    ahead = load(state, at + step) + load(state, at + step + forward)
    return ahead - load(state, at - step) - load(state, at - step + forward)


@kernel
def vorticity(part: int, parts: int, state: np.ndarray, curl: np.ndarray) -> None:
    """Four times the curl at the cells' centres, and its length."""
    channel, slab, row = strides(state)
    for x in my_slabs(part, parts, state):
        for y in range(GHOSTS, state.shape[2] - GHOSTS):
            for u in column(state, x, y):
                v, w = u + channel, u + 2 * channel
                about_x = _slope(state, w, 1, row) - _slope(state, v, row, 1)
                about_y = _slope(state, u, slab, 1) - _slope(state, w, 1, slab)
                about_z = _slope(state, v, row, slab) - _slope(state, u, slab, row)
                store(curl, u, about_x)
                store(curl, v, about_y)
                store(curl, w, about_z)
                store(curl, w + channel, sqrt(about_x * about_x + about_y * about_y + about_z * about_z))


@kernel
def body_forces(part: int, parts: int, state: np.ndarray, curl: np.ndarray, lift: float, confinement: float) -> None:
    """Buoyancy, and vorticity confinement where it is hot. They take the place of the curl's three components."""
    channel, slab, row = strides(state)
    for x in my_slabs(part, parts, state):
        for y in range(GHOSTS, state.shape[2] - GHOSTS):
            for at in column(state, x, y):
                size = at + HEAT * channel
                to_x, to_y = load(curl, size + slab) - load(curl, size - slab), load(curl, size + row)
                to_y, to_z = to_y - load(curl, size - row), load(curl, size + 1) - load(curl, size - 1)
                heat = load(state, size)
                gain = minimum(heat * 4, 1) * (0.25 * confinement)
                gain /= sqrt(to_x * to_x + to_y * to_y + to_z * to_z + 1e-8)
                about_x, about_y, about_z = load(curl, at), load(curl, at + channel), load(curl, at + 2 * channel)
                store(curl, at, gain * (to_y * about_z - to_z * about_y))
                store(curl, at + channel, gain * (to_z * about_x - to_x * about_z))
                store(curl, at + 2 * channel, gain * (to_x * about_y - to_y * about_x) + minimum(heat, 1) * lift)


@kernel
def apply_forces(
    part: int, parts: int, state: np.ndarray, forces: np.ndarray, wind: np.ndarray, last_wind: np.ndarray,
    keep: np.ndarray, viscosity: float, keep_heat: float, out: np.ndarray,
) -> None:  # fmt: skip
    """Also viscosity and cooling. The gas follows each change of the wind, and keeps a share of its own motion."""
    channel, slab, row = strides(state)
    for x in my_slabs(part, parts, state):
        for c in range(4):
            back = (slab, row, 1, 0)[c]
            for y in range(GHOSTS, state.shape[2] - GHOSTS):
                for cell in column(state, x, y):
                    at = cell + c * channel
                    around = load(state, at + slab) + load(state, at - slab) + load(state, at + row)
                    around += load(state, at - row) + load(state, at + 1) + load(state, at - 1)
                    value = load(state, at) * (1 - 6 * viscosity) + around * viscosity
                    if c == HEAT:
                        value *= keep_heat
                    else:
                        value += (load(forces, at) + load(forces, at - back)) * 0.5 - load(last_wind, at)
                        value = value * (load(keep, cell) + load(keep, cell - back)) * 0.5 + load(wind, at)
                    store(out, at, value)


@kernel
def add_centred(part: int, parts: int, state: np.ndarray, share: float, total: np.ndarray, is_first: bool) -> None:
    """Add the velocity at the cells' centres to `total`, and put the heat there."""
    channel, slab, row = strides(state)
    for c in range(4):
        forward = (slab, row, 1, 0)[c]
        for x in my_slabs(part, parts, state):
            for y in range(GHOSTS, state.shape[2] - GHOSTS):
                for cell in column(state, x, y):
                    at = cell + c * channel
                    value = (load(state, at) + load(state, at + forward)) * (0.5 if c == HEAT else 0.5 * share)
                    store(total, at, value if is_first or c == HEAT else value + load(total, at))


@kernel
def trace_back(part: int, parts: int, velocity: np.ndarray, out: np.ndarray, wraps: bool) -> None:
    """How far the gas at each centre has come, by the midpoint rule. A straight line would unwind every swirl."""
    channel = strides(velocity)[0]
    for x in my_slabs(part, parts, velocity):
        for c in range(3):
            field = velocity[c]
            for y in range(GHOSTS, velocity.shape[2] - GHOSTS):
                z = iota(GHOSTS)
                for at in column(velocity, x, y):
                    u, v, w = load(velocity, at), load(velocity, at + channel), load(velocity, at + 2 * channel)
                    value = load(velocity, at + c * channel)
                    if any_above(u * u + v * v + w * w, _STRAIGHT**2):
                        value = sample(field, _wrapped(x - u * 0.5, velocity, wraps), y - v * 0.5, z - w * 0.5)
                    store(out, at + c * channel, value)
                    z += WIDTH


@kernel
def stamp_parcels(state: np.ndarray, expansion: np.ndarray, parcels: np.ndarray) -> None:
    """Parcels, in cells and steps, heat the gas and drag it along."""
    channel = strides(state)[0]
    for parcel in parcels:
        at_x, at_y, radius = parcel[X] + GHOSTS, parcel[Y] + GHOSTS, max(parcel[RADIUS], 1.2)
        for x in range(max(GHOSTS, int(at_x - radius)), min(state.shape[1] - GHOSTS, int(at_x + radius) + 2)):
            for y in range(max(GHOSTS, int(at_y - radius)), min(state.shape[2] - GHOSTS, int(at_y + radius) + 2)):
                z = -parcel[Z] - WIDTH
                for at in column(state, x, y):
                    z += WIDTH
                    if -radius - WIDTH < z < radius:
                        distance = (iota(z) * iota(z) + ((x - at_x) ** 2 + (y - at_y) ** 2)) / radius**2
                        inside = minimum(maximum(2 - distance * 2, 0), 1)
                        for c in range(3):
                            speed = load(state, at + c * channel)
                            pull = (splat(parcel[SPEED + c]) - speed) * inside * _PARCEL_GRIP
                            store(state, at + c * channel, speed + pull)
                        heat = at + HEAT * channel
                        store(state, heat, maximum(load(state, heat), inside * max(parcel[FUEL], parcel[WARMTH])))
                        store(expansion, at, maximum(load(expansion, at), inside * parcel[EXPANSION]))
