"""Small formulas that several solvers share."""

import ctypes
import dataclasses
import math

import numpy as np
from numpy.typing import ArrayLike

from .recycling import empty_bytes

GRAVITY = 9.81  # m/s2
Vector = tuple[float, float, float]  # x to the right, y away from the viewer, z up


def smoothstep(start: float, end: float, values: np.ndarray | float) -> np.ndarray:
    """0 at `start` and 1 at `end`, level at both. float32, in the shape of `values`."""
    t = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(t * t * (3 - 2 * t), np.float32)


@dataclasses.dataclass(frozen=True)
class Bounds:
    """A box along the axes, in metres."""

    low: Vector
    high: Vector

    @property
    def size(self) -> np.ndarray:
        return np.subtract(self.high, self.low)

    @property
    def centre(self) -> np.ndarray:
        return 0.5 * np.add(self.high, self.low)

    def grown(self, below: ArrayLike, above: ArrayLike) -> "Bounds":
        return Bounds(vector(np.subtract(self.low, below)), vector(np.add(self.high, above)))

    def union(self, other: "Bounds") -> "Bounds":
        return Bounds(vector(np.minimum(self.low, other.low)), vector(np.maximum(self.high, other.high)))


def vector(values: ArrayLike) -> Vector:
    x, y, z = np.asarray(values, float).tolist()
    return x, y, z


def aligned_empty(shape: tuple[int, ...], first: int = 0) -> np.ndarray:
    """float32 whose element number `first` starts a cache line, so that no vector load straddles two."""
    spare = empty_bytes(4 * (math.prod(shape) + 32))
    start = (-ctypes.addressof(ctypes.c_char.from_buffer(spare.data)) - 4 * first) % 64  # `spare.ctypes` is slow.
    return spare[start : start + 4 * math.prod(shape)].view(np.float32).reshape(shape)
