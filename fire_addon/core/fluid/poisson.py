"""Poisson's equation in an empty box, solved directly: eigenvectors along x and z, elimination along y."""

import numpy as np

from ..jit import inline, kernel
from ..lanes import WIDTH, broadcast, load, splat, store, total
from ..maths import aligned_empty
from ..slabwise import across_slabs, share_of
from .domain import GHOSTS, Domain

_TERM_NANOSECONDS = 0.03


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
    left: np.ndarray, left_start: int, rows: int, inner: int, right: np.ndarray, right_stride: int, right_step: int,
    columns: int, out: np.ndarray, out_start: int, out_stride: int,
) -> None:  # fmt: skip
    """A matrix product, eight rows at a time. There are at least eight, and the last block overlaps the one before."""
    for block in range(0, rows, 8):
        row = min(block, rows - 8)
        for column in range(0, columns, WIDTH):
            a = b = c = d = e = f = g = h = splat(0)
            for k in range(inner):
                values, at = load(right, k * right_stride + column * right_step), left_start + row * inner + k
                a, b = a + values * broadcast(left, at), b + values * broadcast(left, at + inner)
                c, d = c + values * broadcast(left, at + 2 * inner), d + values * broadcast(left, at + 3 * inner)
                e, f = e + values * broadcast(left, at + 4 * inner), f + values * broadcast(left, at + 5 * inner)
                g, h = g + values * broadcast(left, at + 6 * inner), h + values * broadcast(left, at + 7 * inner)
            for offset, result in enumerate((a, b, c, d, e, f, g, h)):
                store(out, out_start + (row + offset) * out_stride + column, result)


@kernel
def _transform_x(part: int, parts: int, values: np.ndarray, basis: np.ndarray, out: np.ndarray, ghosts: int) -> None:
    """Slabs may lie so far apart that they share a few lines of the cache, so their vectors are first put together."""
    count, rows, height = values.shape
    slab, vectors = out.shape[1] * out.shape[2], np.empty(count * height, np.float32)
    for y in share_of(part, parts, 0, rows):
        for x in range(count):
            for z in range(0, height, WIDTH):
                store(vectors, z * count + x * WIDTH, load(values, (x * rows + y) * height + z))
        start = ghosts * slab + (y + ghosts) * out.shape[2] + ghosts
        _multiply(basis, 0, count, count, vectors, WIDTH, count, height, out, start, slab)


@kernel
def _solve_slabs(
    part: int, parts: int, values: np.ndarray, bases: np.ndarray, pivots: np.ndarray, dots: np.ndarray
) -> None:
    """For each mode along x: into the modes along z, a tridiagonal solve along y, and back.

    `dots` gets the sum of its values times their solution, which the elimination gives on the way.
    """
    count, rows, height = values.shape
    slab, there, back = rows * height, bases[0], bases[1]
    modes = np.empty(slab, np.float32)
    for x in share_of(part, parts, 0, count):
        _multiply(values, x * slab, rows, height, there, height, 1, height, modes, 0, height)
        dot = splat(0)
        for at in range(0, slab, WIDTH):
            rest = load(modes, at) - load(modes, at - height) if at >= height else load(modes, at)
            store(modes, at, rest * load(pivots, x * slab + at))
            dot += rest * load(modes, at)
        dots[x] = total(dot)
        for at in range(slab - height - WIDTH, -1, -WIDTH):
            store(modes, at, load(modes, at) - load(pivots, x * slab + at) * load(modes, at + height))
        _multiply(modes, 0, rows, height, back, height, 1, height, values, x * slab, height)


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

    def solve(self, laplacian: np.ndarray, out: np.ndarray) -> float:
        """`laplacian` is float32 (x, y, z). `out` is a field with ghost layers, which are zero at the open sides.

        Returns the sum of the one times the other.
        """
        dots, (count, _, height) = np.empty(len(laplacian)), laplacian.shape
        along_x, along_z = _TERM_NANOSECONDS * count, _TERM_NANOSECONDS * 2 * height
        across_slabs(_transform_x, laplacian, self._bases_x[0], self._spectrum, 0, nanoseconds=along_x)
        across_slabs(_solve_slabs, self._spectrum, self._bases_z, self._pivots, dots, nanoseconds=along_z)
        across_slabs(_transform_x, self._spectrum, self._bases_x[1], out, GHOSTS, nanoseconds=along_x)
        if self._domain.ground:
            out[:, :, GHOSTS - 1] = out[:, :, GHOSTS]
        if self._domain.wraps:
            out[GHOSTS - 1], out[-GHOSTS] = out[-GHOSTS - 1], out[GHOSTS]
        return float(dots.sum())
