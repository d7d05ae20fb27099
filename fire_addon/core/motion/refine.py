"""Improves a flow until it carries one picture onto the next, and stays smooth (after Horn and Schunck).

A player uses one vector for the whole blend, so the vector is fitted at its start, middle and end: it must pull
the second picture onto the first, let the two meet halfway, and push the first onto the second.
"""

import numpy as np

from ..jit import helper, kernel

_SMOOTHNESS = 0.15
_NOISE = 0.03  # Mismatches above this count by their size, not its square.
_SWEEPS = 8
_LONGEST_STEP = 1.5  # pixels; a gradient says nothing about places further off


@kernel
def with_slopes(picture: np.ndarray) -> np.ndarray:
    """From (height, width) to (height, width, 3): each value, and its slopes per pixel to the right and downward."""
    height, width = picture.shape
    out = np.zeros((height, width, 3), np.float32)
    for y in range(height):
        above, below = max(y - 1, 0), min(y + 1, height - 1)
        for x in range(width):
            out[y, x, 0] = picture[y, x]
            out[y, x, 1] = 0.5 * (picture[y, min(x + 1, width - 1)] - picture[y, max(x - 1, 0)])
            out[y, x, 2] = 0.5 * (picture[below, x] - picture[above, x])
    return out


@helper
def _sample(picture: np.ndarray, height: int, width: int, y: np.float32, x: np.float32) -> tuple[float, float, float]:
    """`picture` is flat. Indices are unsigned, which spares numba its test for negative ones."""
    one, zero = np.float32(1), np.float32(0)
    y, x = min(max(y, zero), np.float32(height - 1.001)), min(max(x, zero), np.float32(width - 1.001))
    row, column = np.int32(y), np.int32(x)
    down, right = y - np.float32(row), x - np.float32(column)
    a, b, c, d = (one - down) * (one - right), (one - down) * right, down * (one - right), down * right
    p = np.uint64(3 * (row * width + column))
    q, r, s = p + np.uint64(3), p + np.uint64(3 * width), p + np.uint64(3 * width + 3)
    i, j = np.uint64(1), np.uint64(2)
    return (
        a * picture[p] + b * picture[q] + c * picture[r] + d * picture[s],
        a * picture[p + i] + b * picture[q + i] + c * picture[r + i] + d * picture[s + i],
        a * picture[p + j] + b * picture[q + j] + c * picture[r + j] + d * picture[s + j],
    )


@kernel
def _linearise(first: np.ndarray, second: np.ndarray, flow: np.ndarray, near: np.ndarray) -> np.ndarray:
    """For each pixel, the matrix and offset that turn its neighbours' mean vector into its own best one."""
    _, height, width = flow.shape
    rule, flat_first, flat_second = np.zeros((5, height, width), np.float32), first.ravel(), second.ravel()
    half, floor, stiff = np.float32(0.5), np.float32(_NOISE**2), np.float32(_SMOOTHNESS)
    for y in range(height):
        for x in range(width):
            if not near[y, x]:
                rule[0, y, x] = rule[2, y, x] = 1
                continue
            u, v, row, column = flow[0, y, x], flow[1, y, x], np.float32(y), np.float32(x)
            xx, xy, yy, to_x, to_y = stiff, np.float32(0), stiff, np.float32(0), np.float32(0)
            pulled = _sample(flat_second, height, width, row + v, column + u)
            pushed = _sample(flat_first, height, width, row - v, column - u)
            half_pulled = _sample(flat_second, height, width, row + half * v, column + half * u)
            half_pushed = _sample(flat_first, height, width, row - half * v, column - half * u)
            for share, now, later in (
                (half, (first[y, x, 0], first[y, x, 1], first[y, x, 2]), pulled),
                (np.float32(1), half_pushed, half_pulled),
                (half, pushed, (second[y, x, 0], second[y, x, 1], second[y, x, 2])),
            ):
                miss, slope_x, slope_y = later[0] - now[0], half * (now[1] + later[1]), half * (now[2] + later[2])
                weight = share / np.sqrt(miss * miss + floor)
                by_x, by_y, aim = weight * slope_x, weight * slope_y, slope_x * u + slope_y * v - miss
                xx, xy, yy = xx + by_x * slope_x, xy + by_x * slope_y, yy + by_y * slope_y
                to_x, to_y = to_x + by_x * aim, to_y + by_y * aim
            scale = np.float32(1) / (xx * yy - xy * xy)
            rule[0, y, x], rule[1, y, x], rule[2, y, x] = stiff * yy * scale, -stiff * xy * scale, stiff * xx * scale
            rule[3, y, x], rule[4, y, x] = (yy * to_x - xy * to_y) * scale, (xx * to_y - xy * to_x) * scale
    return rule


@kernel
def _neighbours(layer: np.ndarray, y: int, out: np.ndarray) -> None:
    above, row, below = layer[max(y - 1, 0)], layer[y], layer[min(y + 1, len(layer) - 1)]
    quarter, last = np.float32(0.25), len(row) - 1
    inner, up, down, right = out[1:], above[1:], below[1:], row[2:]
    for x in range(last - 1):
        inner[x] = quarter * (up[x] + down[x] + row[x] + right[x])
    out[0] = quarter * (above[0] + below[0] + row[0] + row[1])
    out[last] = quarter * (above[last] + below[last] + row[last] + row[last - 1])


@kernel
def _relax(rule: np.ndarray, flow: np.ndarray, sweeps: int) -> None:
    _, height, width = flow.shape
    across, down = np.empty(width, np.float32), np.empty(width, np.float32)
    for sweep in range(sweeps):
        for step in range(height):
            y = height - 1 - step if sweep % 2 else step
            _neighbours(flow[0], y, across)
            _neighbours(flow[1], y, down)
            for axis in range(2):
                out, by_across, by_down, offset = flow[axis, y], rule[axis, y], rule[axis + 1, y], rule[axis + 3, y]
                for x in range(width):
                    out[x] = by_across[x] * across[x] + by_down[x] * down[x] + offset[x]


def refine(first: np.ndarray, second: np.ndarray, flow: np.ndarray, near: np.ndarray, warps: int) -> np.ndarray:
    """Improve a `flow` of (2, height, width): right and down, in pixels.

    The pictures come from `with_slopes`. Only pixels that are true in `near`, of (height, width), are fitted.
    """
    for _ in range(warps):
        better = flow.copy()
        _relax(_linearise(first, second, flow, near), better, _SWEEPS)
        flow = flow + (better - flow).clip(-_LONGEST_STEP, _LONGEST_STEP)
    return flow
