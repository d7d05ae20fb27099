"""Separable scaling and blurring of a layer."""

import math

import numpy as np

from ..jit import kernel

Taps = tuple[np.ndarray, np.ndarray]


def gaussian_taps(places: np.ndarray, length: int, sigma: float, wraps: bool = False) -> Taps:
    """Indices and weights around each place. Beyond the ends lies nothing, unless the layer wraps."""
    reach = math.ceil(2.6 * sigma)
    indices = np.floor(places).astype(np.int64)[:, None] + np.arange(1 - reach, reach + 1)
    weights = np.exp(-0.5 * ((indices - places[:, None]) / sigma) ** 2)
    weights = np.maximum(weights - math.exp(-0.5 * (reach / sigma) ** 2), 0)
    weights /= weights.sum(1, keepdims=True)
    return indices % length, (weights * (wraps | ((indices >= 0) & (indices < length)))).astype(np.float32)


def nearest_taps(places: np.ndarray, length: int, wraps: bool = False) -> Taps:
    indices = np.round(places).astype(np.int64)[:, None]
    return indices % length, (wraps | ((indices >= 0) & (indices < length))).astype(np.float32)


@kernel
def _blend_rows(layer: np.ndarray, indices: np.ndarray, weights: np.ndarray) -> np.ndarray:
    out = np.zeros((len(indices), layer.shape[1]), np.float32)
    for y in range(len(indices)):
        row = out[y]
        for tap in range(indices.shape[1]):
            source, weight = layer[indices[y, tap]], weights[y, tap]
            for x in range(len(row)):
                row[x] += source[x] * weight
    return out


def resample(layer: np.ndarray, rows: Taps, columns: Taps) -> np.ndarray:
    """Columns are blended as the rows of the transpose, which vectorises, and while the layer is at its smallest."""

    def across(values: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(_blend_rows(np.ascontiguousarray(values.T), *columns).T)

    layer = np.ascontiguousarray(layer, np.float32)
    if len(rows[0]) < len(layer):
        return across(_blend_rows(layer, *rows))
    return _blend_rows(across(layer), *rows)


def stretched(values: np.ndarray, length: int) -> np.ndarray:
    """A repeating row of values, spread linearly over `length` places."""
    places = np.arange(length) * (len(values) / length)
    return np.asarray(np.interp(places, np.arange(len(values) + 1), np.append(values, values[0])))
