"""Poisson's equation in an empty box, solved directly: eigenvectors along x and z, elimination along y."""

import numpy as np

from ..jit import inline, kernel
from ..lanes import WIDTH, backwards, broadcast, load, splat, store, total
from ..maths import aligned_empty
from ..slabwise import across_slabs, assign, share_of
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


def _folded(basis: np.ndarray) -> np.ndarray:
    """Between open ends, modes are in turn even and odd about the middle, which halves the work.

    The even ones need only the sums of mirrored cells, and the odd ones their differences.
    """
    half = (len(basis) + 1) // 2
    bases = np.zeros((2, half, half), np.float32)
    bases[0], bases[1, : len(basis) // 2] = basis[::2, :half], basis[1::2, :half]
    bases[..., len(basis) // 2 :] /= 2  # A middle cell is its own mirror image.
    return bases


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
def _transform_x(part: int, parts: int, values: np.ndarray, bases: np.ndarray, out: np.ndarray, ghosts: int) -> None:
    """`bases` holds one matrix, or the two of `_folded`.

    Slabs may lie so far apart that they share a few lines of the cache, so their vectors are first put together.
    """
    (count, rows, height), (folds, inner, _) = values.shape, bases.shape
    slab, vectors = out.shape[1] * out.shape[2], np.empty(inner * height, np.float32)
    for y in share_of(part, parts, 0, rows):
        for fold in range(folds):
            sign = splat((folds - 1) * (1 - 2 * fold))
            for x in range(inner):
                at, mirrored = (x * rows + y) * height, ((count - 1 - x) * rows + y) * height
                for z in range(0, height, WIDTH):
                    store(vectors, z * inner + x * WIDTH, load(values, at + z) + load(values, mirrored + z) * sign)
            start, made = (ghosts + fold) * slab + (y + ghosts) * out.shape[2] + ghosts, (count - fold - 1) // folds + 1
            _multiply(bases, fold * inner**2, made, inner, vectors, WIDTH, inner, height, out, start, folds * slab)


@kernel
def _solve_slabs(
    part: int, parts: int, values: np.ndarray, bases: np.ndarray, pivots: np.ndarray, dots: np.ndarray
) -> None:
    """For each mode along x: into the modes along z, a tridiagonal solve along y, and back.

    `dots` gets the sum of its values times their solution, which the elimination gives on the way.
    """
    (count, rows, height), (_, folds, width, _) = values.shape, bases.shape
    size = rows * width
    cells, modes = np.empty(folds * size, np.float32), np.empty(size, np.float32)
    for x in share_of(part, parts, 0, count):
        for y in range(rows):
            for z in range(0, width, WIDTH):
                at, low = y * width + z, load(values, (x * rows + y) * height + z)
                high = backwards(load(values, (x * rows + y + 1) * height - WIDTH - z)) if folds > 1 else splat(0)
                store(cells, (folds - 1) * size + at, low - high)
                store(cells, at, low + high)
        dot = splat(0)
        for fold in range(folds):
            _multiply(cells, fold * size, rows, width, bases[0, fold], width, 1, width, modes, 0, width)
            first = (x * folds + fold) * size
            for at in range(0, size, WIDTH):
                rest = load(modes, at) - load(modes, at - width) if at >= width else load(modes, at)
                store(modes, at, rest * load(pivots, first + at))
                dot += rest * load(modes, at)
            for at in range(size - width - WIDTH, -1, -WIDTH):
                store(modes, at, load(modes, at) - load(pivots, first + at) * load(modes, at + width))
            _multiply(modes, 0, rows, width, bases[1, fold], width, 1, width, cells, fold * size, width)
        dots[x] = total(dot)
        for y in range(rows):
            for z in range(0, width, WIDTH):
                even, odd = load(cells, y * width + z), load(cells, size + y * width + z) if folds > 1 else splat(0)
                if folds > 1:
                    store(values, (x * rows + y + 1) * height - WIDTH - z, backwards(even - odd))
                store(values, (x * rows + y) * height + z, even + odd)


def _along_z(height: int, floor: bool) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues as (folds, width), and the matrices there and back. Without a floor they fold, as along x."""
    values, basis = _modes(height, False, floor)
    folds = 1 if floor or height == WIDTH else 2
    half, width = height // folds, -(-height // folds // WIDTH) * WIDTH
    folded, bases = np.zeros((folds, width)), np.zeros((2, folds, width, width), np.float32)
    for fold in range(folds):
        folded[fold, :half], bases[1, fold, :half] = values[fold::folds], basis[fold::folds, :width]
        bases[0, fold, :half, :half] = basis[fold::folds, :half].T
    return folded, bases


class Poisson:
    def __init__(self, domain: Domain) -> None:
        self._domain, (count, rows, height) = domain, domain.shape
        (along_x, basis), (along_z, self._bases_z) = _modes(count, domain.wraps, False), _along_z(height, domain.ground)
        folds = not domain.wraps and count >= 2 * WIDTH
        self._bases_x = _folded(basis) if folds else basis[None].astype(np.float32)  # It is its own inverse.
        self._spectrum, diagonal = aligned_empty(domain.shape), along_x[:, None, None] + along_z - 2
        self._pivots = aligned_empty((count, len(along_z), rows, along_z.shape[1]))
        assign(self._pivots.reshape(count, rows, -1), 0)  # Threads share the wait for fresh pages.
        for y in range(rows):
            self._pivots[:, :, y] = 1 / (diagonal - self._pivots[:, :, y - 1] if y else diagonal)

    def solve(self, laplacian: np.ndarray, out: np.ndarray) -> float:
        """`laplacian` is float32 (x, y, z). `out` is a field with ghost layers, which are zero at the open sides.

        Returns the sum of the one times the other.
        """
        dots = np.empty(len(laplacian))
        along_x, along_z = _TERM_NANOSECONDS * self._bases_x.shape[1], _TERM_NANOSECONDS * 2 * self._bases_z.shape[2]
        across_slabs(_transform_x, laplacian, self._bases_x, self._spectrum, 0, nanoseconds=along_x)
        across_slabs(_solve_slabs, self._spectrum, self._bases_z, self._pivots, dots, nanoseconds=along_z)
        across_slabs(_transform_x, self._spectrum, self._bases_x, out, GHOSTS, nanoseconds=along_x)
        if self._domain.ground:
            out[:, :, GHOSTS - 1] = out[:, :, GHOSTS]
        if self._domain.wraps:
            out[GHOSTS - 1], out[-GHOSTS] = out[-GHOSTS - 1], out[GHOSTS]
        return float(dots.sum())
