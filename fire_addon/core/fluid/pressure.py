"""Keeps the gas from compressing.

Hot gas is light, so the same pressure moves it further than the air around it. That is what makes a fire puff: with
one density for both, the plume only meanders. The direct solve knows neither density nor obstacles. In the open it
corrects the last step's pressure, and among obstacles it preconditions conjugate gradients.
"""

import functools

import numpy as np

from ..jit import inline, kernel
from ..lanes import WIDTH, Lanes, absolute, largest, load, maximum, minimum, splat, store, total
from ..maths import aligned_empty
from ..slabwise import across_slabs, share_of
from .domain import GHOSTS, Domain
from .gas_kernels import HEAT, column, my_slabs, strides
from .poisson import Poisson
from .walls import Walls

_MOST_ITERATIONS = 200
_CORRECTIONS = 1
_MEAN_HEAT = 0.55  # The corrections take all gas to be this hot. They converge for anything above a half.


@inline
def _without_ghosts(field: np.ndarray, x: int) -> int:
    """The flat index at which a slab of the field starts in an array of (x, y, z)."""
    return int((x - GHOSTS) * (field.shape[2] - 2 * GHOSTS) * (field.shape[3] - WIDTH))


@inline
def _spread(values: np.ndarray, mobility: np.ndarray, at: int) -> Lanes:
    """div(mobility * grad(values))."""
    channel, slab, row = strides(mobility)
    here, result = load(values, at), splat(0)
    for c, step in enumerate((slab, row, 1)):
        result += (load(values, at - step) - here) * load(mobility, at + c * channel)
        result += (load(values, at + step) - here) * load(mobility, at + c * channel + step)
    return result


@kernel
def _find_residual(
    part: int, parts: int, state: np.ndarray, expansion: np.ndarray, pressure: np.ndarray, mobility: np.ndarray,
    out: np.ndarray,
) -> None:  # fmt: skip
    """Each cell's outflow under this pressure, less what its gas is meant to grow. `out` is (x, y, z)."""
    channel, slab, row = strides(state)
    for x in my_slabs(part, parts, state):
        index = _without_ghosts(state, x)
        for y in range(GHOSTS, state.shape[2] - GHOSTS):
            for u in column(state, x, y):
                v, w = u + channel, u + 2 * channel
                outflow = load(state, u + slab) - load(state, u) + load(state, v + row) - load(state, v)
                outflow = outflow + load(state, w + 1) - load(state, w) - load(expansion, u)
                store(out, index, outflow - _spread(pressure, mobility, u))
                index += WIDTH


@kernel
def _find_mobility(part: int, parts: int, state: np.ndarray, lightness: float, out: np.ndarray) -> None:
    """One over the density, on each face."""
    channel, slab, row = strides(state)
    for x in share_of(part, parts, 1, state.shape[1]):
        for c, back in enumerate((slab, row, 1)):
            for at in range(x * slab, (x + 1) * slab, WIDTH):
                heat = load(state, at + HEAT * channel) + load(state, at + HEAT * channel - back)
                store(out, at + c * channel, minimum(heat * 0.5, 1) * lightness + 1)


@kernel
def _subtract_gradient(
    part: int, parts: int, state: np.ndarray, mobility: np.ndarray, pressure: np.ndarray, rest: np.ndarray
) -> None:
    """`rest` is a pressure that moves all gas alike, or empty."""
    channel, slab, row = strides(state)
    for x in share_of(part, parts, GHOSTS, state.shape[1] - 1):
        for c, back in enumerate((slab, row, 1)):
            for at in range(x * slab + GHOSTS, (x + 1) * slab - row, WIDTH):
                slope = (load(pressure, at) - load(pressure, at - back)) * load(mobility, at + c * channel)
                value = load(state, at + c * channel) - slope
                store(state, at + c * channel, value - load(rest, at) + load(rest, at - back) if len(rest) else value)


@kernel
def _laplacian(
    part: int, parts: int, mobility: np.ndarray, values: np.ndarray, scale: float, keep: float, out: np.ndarray,
    dots: np.ndarray,
) -> None:  # fmt: skip
    """out = keep * out + scale * div(mobility * grad(values)). `dots` gets each slab's sum of that times `values`."""
    for x in my_slabs(part, parts, mobility):
        index, dot = _without_ghosts(mobility, x), splat(0)
        for y in range(GHOSTS, mobility.shape[2] - GHOSTS):
            for at in column(mobility, x, y):
                result = _spread(values, mobility, at) * scale
                result = load(out, index) * keep + result if keep else result
                store(out, index, result)
                index, dot = index + WIDTH, dot + result * load(values, at)
        dots[x - GHOSTS] = total(dot)


@kernel
def _add_scaled(
    part: int, parts: int, values: np.ndarray, keep: float, other: np.ndarray, scale: float, peaks: np.ndarray
) -> None:
    """values = keep * values + scale * other. `peaks` gets each slab's largest magnitude."""
    slab = values.size // len(values)
    for x in share_of(part, parts, 0, len(values)):
        peak = splat(0)
        for at in range(x * slab, (x + 1) * slab, WIDTH):
            result = load(values, at) * keep + load(other, at) * scale
            store(values, at, result)
            peak = maximum(absolute(result), peak)
        peaks[x] = largest(peak)


def _add(values: np.ndarray, keep: float, other: np.ndarray, scale: float) -> float:
    """Returns the largest magnitude of the result."""
    across_slabs(_add_scaled, values, keep, other, scale, peaks := np.empty(len(values)), nanoseconds=0.2)
    return float(peaks.max())


class Projection:
    """`lightness` is how much lighter gas at a heat of 1 is: the air's density over its own, less 1.

    Sums are taken slab by slab, so they round alike on any number of threads.
    """

    def __init__(
        self, domain: Domain, lightness: float, tolerance: float, most_iterations: int = _MOST_ITERATIONS
    ) -> None:
        self._most_iterations = most_iterations
        self._domain, self._poisson, self._lightness, self._tolerance = domain, Poisson(domain), lightness, tolerance
        self.pressure, self._correction, self._mobility = domain.field(), domain.field(), domain.field(3)
        self._residual, self._dots, self.iterations = aligned_empty(domain.shape), np.empty(domain.shape[0]), 0

    def project(self, state: np.ndarray, expansion: np.ndarray, walls: Walls | None) -> None:
        """Make the velocity's divergence equal the gas's expansion, with no flow through a wall."""
        across_slabs(_find_mobility, state, float(self._lightness), self._mobility, nanoseconds=0.15)
        if walls:
            walls.impose(state, self._mobility)
        across_slabs(_find_residual, state, expansion, self.pressure, self._mobility, self._residual, nanoseconds=0.3)
        if walls:
            walls.balance(self._residual)
            self._conjugate_gradients()
            across_slabs(_subtract_gradient, state, self._mobility, self.pressure, self._correction[:0])
        else:
            self._correct(state)

    def _correct(self, state: np.ndarray) -> None:
        """The last correction is applied as if all gas were air, so that exactly no divergence is left."""
        pressure, correction, share = self.pressure, self._correction, 1 / (1 + _MEAN_HEAT * self._lightness)
        for _ in range(_CORRECTIONS if self._lightness else 0):
            self._poisson.solve(self._residual, correction)
            _add(pressure, 1.0, correction, share)
            across_slabs(_laplacian, self._mobility, correction, -share, 1.0, self._residual, self._dots)
        self._poisson.solve(self._residual, correction)
        across_slabs(_subtract_gradient, state, self._mobility, pressure, correction)
        _add(pressure, 1.0, correction, share)

    @functools.cached_property
    def _spares(self) -> tuple[np.ndarray, np.ndarray]:
        return self._domain.field(), aligned_empty(self._domain.shape)

    def _conjugate_gradients(self) -> None:
        residual, direction, (guess, change) = self._residual, self._correction, self._spares
        error, last_fit, self.iterations = _add(residual, 1.0, residual, 0.0), 0.0, 0
        while error > self._tolerance and self.iterations < self._most_iterations:
            fit = self._poisson.solve(residual, guess if self.iterations else direction)
            if self.iterations:
                _add(direction, fit / last_fit, guess, 1.0)
            across_slabs(_laplacian, self._mobility, direction, 1.0, 0.0, change, self._dots)
            if not (curvature := float(self._dots.sum())) < 0 or not fit:
                break
            _add(self.pressure, 1.0, direction, fit / curvature)
            error, last_fit = _add(residual, 1.0, change, -fit / curvature), fit
            self.iterations += 1
