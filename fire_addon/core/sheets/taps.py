"""Weights that fit a stretch of pixels into another count."""

import functools
import math
from typing import Literal

import numpy as np

from ..image.resample import Taps

Beyond = Literal["clear", "edge", "wrap"]


def _places(start: float, span: float, count: int) -> np.ndarray:
    return start + (np.arange(count) + 0.5) * span / count - 0.5


def _within(indices: np.ndarray, weights: np.ndarray, length: int, beyond: Beyond) -> Taps:
    weights = weights / weights.sum(1, keepdims=True)
    if beyond == "clear":
        weights = weights * ((indices >= 0) & (indices < length))
    return indices % length if beyond == "wrap" else indices.clip(0, length - 1), weights.astype(np.float32)


@functools.lru_cache(64)
def linear_taps(start: float, span: float, count: int, length: int, beyond: Beyond, widens: bool = True) -> Taps:
    """`count` samples of `span` pixels from `start`, out of `length`. Unless it `widens`, there are two taps each."""
    places, reach = _places(start, span, count), max(1, span / count) if widens else 1
    indices = np.floor(places).astype(np.int64)[:, None] + np.arange(1 - math.ceil(reach), math.ceil(reach) + 1)
    return _within(indices, (1 - np.abs(indices - places[:, None]) / reach).clip(0), length, beyond)


@functools.lru_cache(64)
def sharp_taps(start: float, span: float, count: int, length: int, beyond: Beyond, hard: bool) -> Taps:
    """Catmull-Rom weights. Whole pixels are copied, and `hard` pixels are never blended."""
    places, stretch = _places(start, span, count), max(1, span / count)
    if hard or (np.abs(places - places.round()).max() < 1e-4 and stretch < 1.001):
        return _within(np.floor(places + 0.5).astype(np.int64)[:, None], np.ones((count, 1)), length, beyond)
    reach = math.ceil(2 * stretch)
    indices = np.floor(places).astype(np.int64)[:, None] + np.arange(1 - reach, reach + 1)
    apart = (np.abs(indices - places[:, None]) / stretch).clip(0, 2)
    weights = np.where(apart < 1, (1.5 * apart - 2.5) * apart**2 + 1, ((2.5 - 0.5 * apart) * apart - 4) * apart + 2)
    return _within(indices, weights, length, beyond)
