"""Smooth noise at the vertices of a mesh."""

import numpy as np

from ..jit import helper, kernel


@helper
def _corner(x: int, y: int, z: int, seed: int) -> float:
    mixed = (x * 374761393 + y * 668265263 + z * 1274126177 + seed * 1911520717) & 0xFFFFFFFF
    mixed = ((mixed ^ (mixed >> 15)) * 1103515245) & 0xFFFFFFFF
    mixed = ((mixed ^ (mixed >> 13)) * 1664525077) & 0xFFFFFFFF
    return (mixed >> 8) / 8388608.0 - 1.0


@kernel
def _add_octave(points: np.ndarray, frequency: float, weight: float, seed: int, total: np.ndarray) -> None:
    for index in range(len(points)):
        px, py, pz = points[index, 0] * frequency, points[index, 1] * frequency, points[index, 2] * frequency
        # Turned, so that the lattice does not line up with a box's faces.
        x, y, z = 0.8 * py + 0.6 * pz + 0.3, 0.36 * py - 0.8 * px - 0.48 * pz + 0.6, 0.64 * pz - 0.6 * px - 0.48 * py
        i, j, k = int(np.floor(x)), int(np.floor(y)), int(np.floor(z))
        u, v, w = x - i, y - j, z - k
        u, v, w = u * u * (3 - 2 * u), v * v * (3 - 2 * v), w * w * (3 - 2 * w)
        value = 0.0
        for corner in range(8):
            a, b, c = corner & 1, (corner >> 1) & 1, corner >> 2
            share = (u if a else 1 - u) * (v if b else 1 - v) * (w if c else 1 - w)
            value += share * _corner(i + a, j + b, k + c, seed)
        total[index] += weight * value


def noise(points: np.ndarray, wavelength: float, seed: int, octaves: int = 1) -> np.ndarray:
    """float32 from -1 to 1, one for each of (points, 3). `wavelength` is in their unit."""
    total = np.zeros(len(points), np.float32)
    weights = 0.6 ** np.arange(octaves)
    for octave, weight in enumerate(weights / np.linalg.norm(weights)):
        _add_octave(points, 2.3**octave / wavelength, weight, seed * 8 + octave, total)
    return np.clip(total, -1, 1, out=total)
