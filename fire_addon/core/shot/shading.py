"""Lights each voxel of smoke. It is brighter where it thins towards the light, which is what makes it billow."""

import numpy as np

from ..cubic import WINDOW, sample_window
from ..jit import inline, lean_kernel
from ..lanes import WIDTH, Lanes, broadcast, iota, largest, load, maximum, splat, sqrt, store
from ..maths import aligned_empty
from ..sparse import BRICK
from ..threads import across_threads
from .leaves import Leaves, gather
from .lighting import Lighting
from .shadows import CELL
from .vectors import store_rgba, tent

_APRON = 6
_CHANNELS = 12
_NEAR, _FAR = 2.0, 4.4  # voxels towards the light
_RELIEF = 1.9  # the logarithm of the gain on a sharp edge that faces the light
_FLAT = 0.025  # Smoke whose voxels are thinner than this is shaded less and less.


@inline
def _blend(columns: np.ndarray, at: int, u: np.float32, v: np.float32) -> Lanes:
    near, far = load(columns, at), load(columns, at + 3 * _CHANNELS * WIDTH)
    near += (load(columns, at + _CHANNELS * WIDTH) - near) * v
    far += (load(columns, at + 4 * _CHANNELS * WIDTH) - far) * v
    return near + (far - near) * u


@lean_kernel
def _shade(
    part: int, parts: int, density: Leaves, leaves: np.ndarray, lighting: Lighting, gain: float, out: np.ndarray,
    window: np.ndarray, columns: np.ndarray,
) -> None:  # fmt: skip
    heights = iota(0.5) * (1 / CELL)
    for index in range(part, len(leaves), parts):
        leaf = leaves[index]
        place = density.places[leaf]
        low = place[0] * BRICK - _APRON, place[1] * BRICK - _APRON, place[2] * BRICK - _APRON
        gather(density, low, BRICK + 2 * _APRON, window)
        for column in range(9):
            rows = lighting.corners[leaf, column // 3, column % 3]
            for channel in range(_CHANNELS):
                value = splat(0)
                for k in range(3):
                    value += broadcast(lighting.light, rows[k] * _CHANNELS + channel) * tent(heights - k)
                store(columns, (column * _CHANNELS + channel) * WIDTH, value)
        for row in range(BRICK * BRICK):
            i, j, own = row >> 3, row & 7, maximum(load(density.values, (leaf * 64 + row) * WIDTH), 0) * gain
            here, level = ((i + _APRON) * WINDOW + j + _APRON) * WINDOW + BRICK, splat(0)
            for stride in 1, WINDOW, WINDOW * WINDOW:  # Its own value would show the steps of the voxels.
                level += maximum(load(window, here - stride) + load(window, here + stride), 0) * (gain / 6)
            red = green = blue = splat(0)
            u, v = np.float32((i % CELL + 0.5) / CELL), np.float32((j % CELL + 0.5) / CELL)
            for source in range(2 if largest(own) > 0 else 0):
                at = ((i // CELL * 3 + j // CELL) * _CHANNELS + 6 * source) * WIDTH
                x, y = _blend(columns, at + 3 * WIDTH, u, v), _blend(columns, at + 4 * WIDTH, u, v)
                z = _blend(columns, at + 5 * WIDTH, u, v)
                one_sided = sqrt(x * x + y * y + z * z) + 1e-6
                ahead, relief = 1 / one_sided, splat(0)
                for away in _NEAR, _FAR:
                    far = ahead * away
                    beyond = sample_window(
                        window, x * far + (i + _APRON), y * far + (j + _APRON), z * far + iota(BRICK)
                    )
                    beyond = maximum(beyond, 0) * gain
                    relief += (level - beyond) / (level + beyond + _FLAT) * 0.5
                relief *= one_sided * (0.25 * _RELIEF)
                lit = (1 + relief) / (1 - relief)  # squared, about exp(4 * relief)
                lit = lit * lit * own
                red += _blend(columns, at, u, v) * lit
                green += _blend(columns, at + WIDTH, u, v) * lit
                blue += _blend(columns, at + 2 * WIDTH, u, v) * lit
            store_rgba(out, (index * 64 + row) * 4 * WIDTH, red, green, blue, own)


def _scratch() -> tuple[np.ndarray, ...]:
    return aligned_empty((WINDOW**3,)), aligned_empty((9 * _CHANNELS * WIDTH,))


def shade_smoke(density: Leaves, leaves: np.ndarray, gain: float, lighting: Lighting) -> np.ndarray:
    """(leaves, 8, 8, 8, 4): the light that each voxel scatters, and its optical thickness."""
    out = np.empty((len(leaves), BRICK, BRICK, BRICK, 4), np.float32)
    across_threads(_shade, density, leaves, lighting, float(gain * density.voxel), out, scratch=_scratch)
    return out
