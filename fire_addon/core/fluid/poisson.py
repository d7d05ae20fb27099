"""Poisson's equation in an empty box, solved directly: eigenvectors along x and z, elimination along y."""

import numpy as np

from ..jit import inline, kernel
from ..lanes import WIDTH, broadcast, load, splat, store
from ..maths import aligned_empty
from ..threads import across_threads
from .domain import GHOSTS, Domain


def _modes(cells: int, wraps: bool, floor: bool) -> tuple[np.ndarray, np.ndarray]:
    """The second difference's eigenvalues, and its orthonormal eigenvectors as rows. Open ends have no pressure."""
    index = np.arange(cells)
    if wraps:
        angle = 2 * np.pi * index / cells
        vectors = np.cos(np.outer(angle, index)) + np.sin(np.outer(angle, index))
    elif floor:
        angle = np.pi * (index + 0.5) / (cells + 0.5)
        vectors = np.cos(np.outer(angle, index + 0.5))
    else:
        angle = np.pi * (index + 1) / (cells + 1)
        vectors = np.sin(np.outer(angle, index + 1))
    return 2 * np.cos(angle) - 2, vectors / np.sqrt((vectors**2).sum(1, keepdims=True))


@inline
def _multiply(
    left: np.ndarray, left_start: int, rows: int, inner: int, right: np.ndarray, right_start: int, right_stride: int,
    columns: int, out: np.ndarray, out_start: int, out_stride: int,
) -> None:  # fmt: skip
    """A matrix product, eight rows at a time. There are at least eight, and the last block overlaps the one before."""
    for block in range(0, rows, 8):
        row = min(block, rows - 8)
        for column in range(0, columns, WIDTH):
            a = b = c = d = e = f = g = h = splat(0)
            for k in range(inner):
                values, at = load(right, right_start + k * right_stride + column), left_start + row * inner + k
                a, b = a + values * broadcast(left, at), b + values * broadcast(left, at + inner)
                c, d = c + values * broadcast(left, at + 2 * inner), d + values * broadcast(left, at + 3 * inner)
                e, f = e + values * broadcast(left, at + 4 * inner), f + values * broadcast(left, at + 5 * inner)
                g, h = g + values * broadcast(left, at + 6 * inner), h + values * broadcast(left, at + 7 * inner)
            for offset, result in enumerate((a, b, c, d, e, f, g, h)):
                store(out, out_start + (row + offset) * out_stride + column, result)


@kernel
def _transform_x(part: int, parts: int, basis: np.ndarray, values: np.ndarray, out: np.ndarray, ghosts: int) -> None:
    count, rows, height = values.shape
    slab = out.shape[1] * out.shape[2]
    for y in range(part * rows // parts, (part + 1) * rows // parts):
        start = ghosts * slab + (y + ghosts) * out.shape[2] + ghosts
        _multiply(basis, 0, count, count, values, y * height, rows * height, height, out, start, slab)


@kernel
def _solve_slabs(part: int, parts: int, values: np.ndarray, bases: np.ndarray, pivots: np.ndarray) -> None:
    """For each mode along x: into the modes along z, a tridiagonal solve along y, and back."""
    count, rows, height = values.shape
    slab, there, back = rows * height, bases[0], bases[1]
    modes = np.empty(slab, np.float32)
    for x in range(part * count // parts, (part + 1) * count // parts):
        _multiply(values, x * slab, rows, height, there, 0, height, height, modes, 0, height)
        for at in range(0, slab, WIDTH):
            before = load(modes, at - height) if at >= height else splat(0)
            store(modes, at, (load(modes, at) - before) * load(pivots, x * slab + at))
        for at in range(slab - height - WIDTH, -1, -WIDTH):
            store(modes, at, load(modes, at) - load(pivots, x * slab + at) * load(modes, at + height))
        _multiply(modes, 0, rows, height, back, 0, height, height, values, x * slab, height)


class Poisson:
    def __init__(self, domain: Domain) -> None:
        self._domain, (count, rows, height) = domain, domain.shape
        (along_x, basis_x), (along_z, basis_z) = (
            _modes(count, domain.wraps, False),
            _modes(height, False, domain.ground),
        )
        self._bases_x = np.array([basis_x, basis_x.T], np.float32)
        self._bases_z = np.array([basis_z.T, basis_z], np.float32)
        self._pivots, self._spectrum = aligned_empty(domain.shape), aligned_empty(domain.shape)
        diagonal = along_x[:, None] + along_z - 2
        for y in range(rows):
            self._pivots[:, y] = 1 / (diagonal - self._pivots[:, y - 1] if y else diagonal)

    def solve(self, laplacian: np.ndarray, out: np.ndarray) -> None:
        """`laplacian` is float32 (x, y, z). `out` is a field with ghost layers, which are zero at the open sides."""
        across_threads(_transform_x, self._bases_x[0], laplacian, self._spectrum, 0, share=0.5)
        across_threads(_solve_slabs, self._spectrum, self._bases_z, self._pivots, share=0.5)
        across_threads(_transform_x, self._bases_x[1], self._spectrum, out, GHOSTS, share=0.5)
        if self._domain.ground:
            out[:, :, GHOSTS - 1] = out[:, :, GHOSTS]
        if self._domain.wraps:
            out[GHOSTS - 1], out[-GHOSTS] = out[-GHOSTS - 1], out[GHOSTS]
