"""Keeps the gas from compressing.

Hot gas is light, so the same pressure moves it further than the air around it. That is what makes a fire puff: with
one density for both, the plume only meanders. The direct solve knows neither density nor obstacles. In the open it
corrects the last step's pressure, and among obstacles it preconditions conjugate gradients.
"""

import numpy as np

from ..jit import kernel
from ..lanes import WIDTH, absolute, largest, load, maximum, minimum, splat, store
from ..maths import aligned_empty
from .domain import GHOSTS, Domain, interior
from .gas_kernels import HEAT, column, strides
from .poisson import Poisson
from .walls import Walls

_MOST_ITERATIONS = 200
_CORRECTIONS = 1
_MEAN_HEAT = 0.55  # The corrections take all gas to be this hot. They converge for anything above a half.


@kernel
def divergence(state: np.ndarray, expansion: np.ndarray, out: np.ndarray) -> None:
    """Each cell's outflow, less what its gas is meant to grow. `out` is (x, y, z), without ghosts."""
    channel, slab, row = strides(state)
    index = 0
    for x in range(GHOSTS, state.shape[1] - GHOSTS):
        for y in range(GHOSTS, state.shape[2] - GHOSTS):
            for u in column(state, x, y):
                v, w = u + channel, u + 2 * channel
                outflow = load(state, u + slab) - load(state, u) + load(state, v + row) - load(state, v)
                store(out, index, outflow + load(state, w + 1) - load(state, w) - load(expansion, u))
                index += WIDTH


@kernel
def _find_mobility(state: np.ndarray, lightness: float, out: np.ndarray) -> None:
    """One over the density, on each face."""
    channel, slab, row = strides(state)
    for c, back in enumerate((slab, row, 1)):
        for at in range(slab, channel, WIDTH):
            heat = load(state, at + HEAT * channel) + load(state, at + HEAT * channel - back)
            store(out, at + c * channel, minimum(heat * 0.5, 1) * lightness + 1)


@kernel
def _subtract_gradient(state: np.ndarray, mobility: np.ndarray, pressure: np.ndarray, rest: np.ndarray) -> None:
    """`rest` is a pressure that moves all gas alike."""
    channel, slab, row = strides(state)
    for c, back in enumerate((slab, row, 1)):
        for at in range(GHOSTS * slab + GHOSTS, channel - slab - row, WIDTH):
            slope = (load(pressure, at) - load(pressure, at - back)) * load(mobility, at + c * channel)
            store(
                state, at + c * channel, load(state, at + c * channel) - slope - load(rest, at) + load(rest, at - back)
            )


@kernel
def _laplacian(values: np.ndarray, mobility: np.ndarray, scale: float, keep: float, out: np.ndarray) -> None:
    """out = keep * out + scale * div(mobility * grad(values))."""
    channel, slab, row = strides(mobility)
    index = 0
    for x in range(GHOSTS, mobility.shape[1] - GHOSTS):
        for y in range(GHOSTS, mobility.shape[2] - GHOSTS):
            for at in column(mobility, x, y):
                here, result = load(values, at), splat(0)
                for c, step in enumerate((slab, row, 1)):
                    result += (load(values, at - step) - here) * load(mobility, at + c * channel)
                    result += (load(values, at + step) - here) * load(mobility, at + c * channel + step)
                store(out, index, load(out, index) * keep + result * scale)
                index += WIDTH


@kernel
def _add_scaled(values: np.ndarray, keep: float, other: np.ndarray, scale: float) -> float:
    """values = keep * values + scale * other. Returns the largest magnitude."""
    peak = splat(0)
    for at in range(0, values.size, WIDTH):
        result = load(values, at) * keep + load(other, at) * scale
        store(values, at, result)
        peak = maximum(absolute(result), peak)
    return largest(peak)


def _dot(field: np.ndarray, values: np.ndarray) -> float:
    return float(np.einsum("xyz,xyz->", interior(field), values))  # BLAS rounds differently at each thread count.


class Projection:
    """`lightness` is how much lighter gas at a heat of 1 is: the air's density over its own, less 1."""

    def __init__(
        self, domain: Domain, lightness: float, tolerance: float, most_iterations: int = _MOST_ITERATIONS
    ) -> None:
        self._most_iterations = most_iterations
        self._domain, self._poisson, self._lightness, self._tolerance = domain, Poisson(domain), lightness, tolerance
        self.pressure, self._correction, self._mobility = domain.field(), domain.field(), domain.field(3)
        self._residual, self.iterations = aligned_empty(domain.shape), 0

    def project(self, state: np.ndarray, expansion: np.ndarray, walls: Walls | None) -> None:
        """Make the velocity's divergence equal the gas's expansion, with no flow through a wall."""
        _find_mobility(state, float(self._lightness), self._mobility)
        if walls:
            walls.impose(state)
            self._mobility *= walls.is_open
        divergence(state, expansion, self._residual)
        _laplacian(self.pressure, self._mobility, -1.0, 1.0, self._residual)
        if walls:
            walls.balance(self._residual)
            self._conjugate_gradients()
            _subtract_gradient(state, self._mobility, self.pressure, self._correction)
        else:
            self._correct(state)

    def _correct(self, state: np.ndarray) -> None:
        """The last correction is applied as if all gas were air, so that exactly no divergence is left."""
        pressure, correction, share = self.pressure, self._correction, 1 / (1 + _MEAN_HEAT * self._lightness)
        for _ in range(_CORRECTIONS if self._lightness else 0):
            self._poisson.solve(self._residual, correction)
            _add_scaled(pressure, 1.0, correction, share)
            _laplacian(correction, self._mobility, -share, 1.0, self._residual)
        self._poisson.solve(self._residual, correction)
        _subtract_gradient(state, self._mobility, pressure, correction)
        _add_scaled(pressure, 1.0, correction, share)

    def _conjugate_gradients(self) -> None:
        residual, change, (guess, direction) = self._residual, np.zeros_like(self._residual), self._domain.field(2)
        error, last_fit, self.iterations = float(np.abs(residual).max()), np.inf, 0
        while error > self._tolerance and self.iterations < self._most_iterations:
            self._poisson.solve(residual, guess)
            fit = _dot(guess, residual)
            _add_scaled(direction, fit / last_fit, guess, 1.0)
            _laplacian(direction, self._mobility, 1.0, 0.0, change)
            if not (curvature := _dot(direction, change)) < 0:
                break
            _add_scaled(self.pressure, 1.0, direction, fit / curvature)
            error, last_fit = _add_scaled(residual, 1.0, change, -fit / curvature), fit
            self.iterations += 1
