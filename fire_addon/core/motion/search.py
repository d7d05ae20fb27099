"""A first guess at the motion. Flames move too far for gradients to follow, so every shift is tried."""

import numpy as np

from ..jit import kernel

BLOCK = 4  # pixels a side that share one guess
_REACH = 9  # the largest shift, in pixels
_SHIFTS = 2 * _REACH + 1
_ROUNDS = 4
_STIFFNESS = 0.05  # what a pixel of disagreement with the neighbours costs


@kernel
def _block_costs(first: np.ndarray, second: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """The mismatch of each block and shift, when the two padded pictures meet halfway."""
    costs = np.empty((rows, columns, _SHIFTS * _SHIFTS), np.float32)
    line = np.empty(columns * BLOCK, np.float32)
    for shift in range(_SHIFTS * _SHIFTS):
        down, right = shift // _SHIFTS - _REACH, shift % _SHIFTS - _REACH
        top, left = _REACH - down // 2, _REACH - right // 2
        for row in range(rows):
            line[:] = 0
            for y in range(top + row * BLOCK, top + (row + 1) * BLOCK):
                now, later = first[y, left:], second[y + down, left + right :]
                for x in range(len(line)):
                    line[x] += abs(now[x] - later[x])
            for column in range(columns):
                x = column * BLOCK
                costs[row, column, shift] = line[x] + line[x + 1] + line[x + 2] + line[x + 3]
    return costs


@kernel
def _pool(costs: np.ndarray) -> np.ndarray:
    """Each block's costs with those of the eight around it."""
    rows, columns, shifts = costs.shape
    pooled = np.zeros(costs.shape, np.float32)
    for row in range(rows):
        for column in range(columns):
            total = pooled[row, column]
            for y in range(max(row - 1, 0), min(row + 2, rows)):
                for x in range(max(column - 1, 0), min(column + 2, columns)):
                    part, weight = costs[y, x], np.float32(0.5 ** (abs(y - row) + abs(x - column)) / 4)
                    for shift in range(shifts):
                        total[shift] += weight * part[shift]
    return pooled


@kernel
def _choose(costs: np.ndarray, shifts: np.ndarray, near: np.ndarray, stiffness: float) -> np.ndarray:
    """The cheapest shift of each block, given that it should stay `near` a vector."""
    chosen, totals = np.empty(near.shape, np.float32), np.empty(costs.shape[2], np.float32)
    for row in range(costs.shape[0]):
        for column in range(costs.shape[1]):
            cost, right, down = costs[row, column], near[0, row, column], near[1, row, column]
            for shift in range(len(totals)):
                apart = abs(shifts[0, shift] - right) + abs(shifts[1, shift] - down)
                totals[shift] = cost[shift] + np.float32(stiffness) * apart
            best, lowest = 0, totals[0]
            for shift in range(len(totals)):
                if totals[shift] < lowest:
                    best, lowest = shift, totals[shift]
            chosen[0, row, column], chosen[1, row, column] = shifts[0, best], shifts[1, best]
    return chosen


def _blur_matrix(length: int) -> np.ndarray:
    apart = np.subtract.outer(np.arange(length), np.arange(length))
    return (np.exp(-0.5 * (apart / 1.3) ** 2) + 0.01 / (1 + apart**2)).astype(np.float32)


def search(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The motion between two pictures of (height, width): right and down, in pixels, as (2, rows, columns) of blocks.

    Blocks with nothing to go by follow their neighbours.
    """
    rows, columns = (-(-side // BLOCK) for side in first.shape)
    first, second = (np.pad(picture, (_REACH, _REACH + BLOCK), "edge") for picture in (first, second))
    costs = _pool(_block_costs(first, second, rows, columns))
    shifts = (np.indices((_SHIFTS, _SHIFTS))[::-1].reshape(2, -1) - _REACH).astype(np.float32)
    trust = (costs.mean(2) - costs.min(2)) ** 2 + np.float32(1e-12)
    over_rows, over_columns = _blur_matrix(rows), _blur_matrix(columns)
    share = 1 / (over_rows @ trust @ over_columns)
    flow = np.zeros((2, rows, columns), np.float32)
    for turn in range(_ROUNDS):
        chosen = _choose(costs, shifts, flow, _STIFFNESS if turn else 0.2 * _STIFFNESS)
        flow = over_rows @ (chosen * trust) @ over_columns * share
    return flow
