"""Keeps the gas from compressing: a direct Poisson solve, by eigenvectors across and along the view."""

import numpy as np

from ...jit import helper, kernel
from ...lanes import WIDTH, load, splat, store
from ...threads import across_threads
from .grid import GHOSTS, Grid


def _modes(cells: int, wraps: bool) -> tuple[np.ndarray, np.ndarray]:
    """The second difference's eigenvalues, and its orthonormal eigenvectors as rows."""
    index = np.arange(cells)
    if wraps:
        angle = 2 * np.pi * np.outer(index, index) / cells
        return 2 * np.cos(angle[1]) - 2, (np.cos(angle) + np.sin(angle)) / np.sqrt(cells)
    angle = np.pi * (index + 1) / (cells + 1)
    return 2 * np.cos(angle) - 2, np.sin(np.outer(index + 1, angle)) * np.sqrt(2 / (cells + 1))


@helper
def _multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray, start: int, stride: int) -> None:
    """left @ right into `out`, four rows at a time. Spare rows repeat the last."""
    rows, inner, columns = left.shape[0], right.shape[0], right.shape[1]
    for row in range(0, rows, 4):
        second, third, fourth = min(row + 1, rows - 1), min(row + 2, rows - 1), min(row + 3, rows - 1)
        for column in range(0, columns, WIDTH):
            a = b = c = d = splat(0)
            for k in range(np.uint64(inner)):
                values = load(right, k * np.uint64(columns) + np.uint64(column))
                a += values * left[np.uint64(row), k]
                b += values * left[np.uint64(second), k]
                c += values * left[np.uint64(third), k]
                d += values * left[np.uint64(fourth), k]
            store(out, start + row * stride + column, a)
            store(out, start + second * stride + column, b)
            store(out, start + third * stride + column, c)
            store(out, start + fourth * stride + column, d)


@kernel
def _transform(
    part: int, parts: int, slabs: np.ndarray, across: np.ndarray, along: np.ndarray, out: np.ndarray, ghosts: int
) -> None:
    """Both bases are symmetric, so the same product leads there and back."""
    rows, columns, depth = slabs.shape
    half_way = np.empty((columns, depth), np.float32)
    for y in range(part * rows // parts, (part + 1) * rows // parts):
        _multiply(slabs[y], along, half_way, 0, depth)
        start = ((y + ghosts) * out.shape[1] + ghosts + 1) * out.shape[2] - depth
        _multiply(across, half_way, out, start, out.shape[2])


@kernel
def _solve_upward(spectrum: np.ndarray, pivots: np.ndarray) -> None:
    """Each mode is a tridiagonal system along y."""
    slab = spectrum.shape[1] * spectrum.shape[2]
    for at in range(0, spectrum.size, WIDTH):
        below = load(spectrum, at - slab) if at >= slab else splat(0)
        store(spectrum, at, (load(spectrum, at) - below) * load(pivots, at))
    for at in range(spectrum.size - slab - WIDTH, -1, -WIDTH):
        store(spectrum, at, load(spectrum, at) - load(pivots, at) * load(spectrum, at + slab))


class Pressure:
    """The sides and the top are open air. The bottom is too, unless it is the ground."""

    def __init__(self, grid: Grid, ground: bool) -> None:
        rows, columns, depth = grid.shape
        (across, basis_across), (along, basis_along) = _modes(columns, grid.tile), _modes(depth, False)
        self._bases = basis_across.astype(np.float32), basis_along.astype(np.float32)
        self._pivots = np.empty(grid.shape, np.float32)
        diagonal = across[:, None] + along - 2
        for y in range(rows):
            self._pivots[y] = 1 / (diagonal - self._pivots[y - 1] if y else diagonal + ground)
        self._spectrum, self._pressure = np.empty(grid.shape, np.float32), grid.field()
        self._ground, self._tile = ground, grid.tile

    def solve(self, divergence: np.ndarray) -> np.ndarray:
        pressure = self._pressure
        across_threads(_transform, divergence, *self._bases, self._spectrum, 0, share=0.5)
        _solve_upward(self._spectrum, self._pivots)
        across_threads(_transform, self._spectrum, *self._bases, pressure, GHOSTS, share=0.5)
        if self._ground:
            pressure[GHOSTS - 1] = pressure[GHOSTS]
        if self._tile:
            pressure[:, GHOSTS - 1], pressure[:, -GHOSTS] = pressure[:, -GHOSTS - 1], pressure[:, GHOSTS]
        return pressure
